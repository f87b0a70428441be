//! The options of an install, from what is given now, what was given before, and the cluster.

use super::{
    existing,
    manifests::options::{Options, Surroundings},
    record::Record,
    session::{InstallError, Step},
    values::overlay,
};
use crate::{
    cluster::{Client, discovery},
    json::Json,
    object::Kind,
};
use serde_json::{Value, json};

const DEFAULT_CLASS: &str = "ingressclass.kubernetes.io/is-default-class";

/// The values of the existing install.
pub struct Earlier {
    pub given: Value,
    /// Two sets of values read from usher's Deployment, if it exists: the image, and the replicas
    /// and resources that other field managers have set.
    running: Option<[Value; 2]>,
}

impl Earlier {
    pub async fn read(client: &Client, home: &str) -> Result<Earlier, InstallError> {
        let record = Record::of(client, home).await?;
        Ok(Earlier {
            given: if record.removed {
                Value::Null
            } else {
                record.values
            },
            running: existing::running(client, home).await?,
        })
    }

    /// Returns the values for a new install to start from. The Deployment's image wins, since that
    /// is the one that runs.
    pub fn values(&self) -> Value {
        let [image, mut all] = self.running.clone().unwrap_or([json!({}), json!({})]);
        overlay(&mut all, &self.given);
        overlay(&mut all, &image);
        all
    }

    /// Returns the values to record: `all` without the image, and without what was only found in
    /// the Deployment.
    pub fn given_among(&self, all: &Value) -> Value {
        let tuned = self
            .running
            .as_ref()
            .map_or(&Value::Null, |[_, tuned]| tuned);
        let is_found =
            |key: &str, value| self.given.get(key).is_none() && tuned.get(key) == Some(value);
        let given = all
            .entries()
            .filter(|(key, value)| *key != "image" && !is_found(key, value));
        given.map(|(key, value)| (key, value.clone())).collect()
    }
}

pub async fn look_around(client: &Client, options: &mut Options) -> Result<(), InstallError> {
    let served = discovery::served(client, &[Kind::KnativeService]).await;
    let classes = client
        .all(Kind::IngressClass, "", "")
        .await
        .unwrap_or_default();
    let default = classes
        .iter()
        .find(|class| class.annotation(DEFAULT_CLASS) == Some("true"));
    let only = if classes.len() == 1 {
        classes.first()
    } else {
        None
    };
    options.surroundings = Surroundings {
        has_knative: served.to("reach the cluster")?.get(&Kind::KnativeService) == Some(&true),
        is_open_shift: client.read("/apis/security.openshift.io/v1").await.is_ok(),
        ingress_class: default.or(only).map(|class| class.name().to_owned()),
    };
    Ok(())
}
