//! Keeps a copy of Knative's ConfigMaps for the hooks that must not call the API server. KServe's
//! role allows no watch on these ConfigMaps, so they are polled.

use super::{
    cache::{Cluster, KnativeSettings},
    client::Client,
    fetch::Need,
    target::Target,
};
use crate::{
    json::Json,
    object::{Kind, keys},
};
use futures::future::join_all;
use std::{sync::Arc, time::Duration};

pub const PERIOD: Duration = Duration::from_secs(15);

impl Cluster {
    /// Refreshes the copies of Knative's ConfigMaps. A failed read leaves the last copy in place.
    pub(super) async fn read_knative_settings(&self, client: &Client) {
        let wanted = [
            (&self.site.knative_namespace, keys::KNATIVE_FEATURES_MAP),
            (&self.site.knative_namespace, keys::KNATIVE_DEFAULTS_MAP),
            (
                &self.site.autoscaler_namespace,
                keys::KNATIVE_AUTOSCALER_MAP,
            ),
        ];
        let reads = wanted
            .into_iter()
            .filter(|(namespace, _)| self.watches(namespace));
        let reads = reads.map(async |(namespace, name)| {
            let kind = Kind::ConfigMap;
            let mut found = client.get(Target::new(kind, namespace, name)).await.ok()?;
            if let Some(map) = &mut found {
                // Most of each ConfigMap is the documentation in `_example`.
                map.unset("metadata");
                map.at("data").unset("_example");
            }
            let need = Need {
                kind,
                namespace: namespace.clone(),
                name: name.to_owned(),
            };
            Some((need, found.map(Arc::new).into()))
        });
        let answers = join_all(Vec::from_iter(reads)).await;
        let mut settings = KnativeSettings::clone(&self.knative_settings.load());
        settings.extend(answers.into_iter().flatten());
        self.knative_settings.store(Arc::new(settings));
    }
}
