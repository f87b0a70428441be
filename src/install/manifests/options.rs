//! The choices that shape an install.

use crate::{
    config::features::{Features, Reach},
    install::{
        session::MARK,
        values::{self, Values},
    },
    json::Json,
    object::{Kind, Mode},
};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// What was found in the cluster, which stands in for values that were not given.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub has_knative: bool,
    pub is_open_shift: bool,
    pub ingress_class: Option<String>,
}

#[derive(Clone)]
pub struct Options {
    pub home: String,
    /// The namespaces to serve. The list is empty in cluster scope.
    pub namespaces: Vec<String>,
    pub kubeflow: bool,
    pub features: Features,
    pub cert_manager: bool,
    pub monitoring: bool,
    pub network_policy: bool,
    /// Where a manager outside the cluster listens.
    pub webhook_url: Option<http::Uri>,
    pub surroundings: Surroundings,
    /// All the values, with their defaults. The namespaces and the switches are read from them.
    values: Value,
}

impl Default for Options {
    fn default() -> Options {
        Options::new("kserve", &Value::Null)
    }
}

impl Options {
    pub fn new(home: &str, given: &Value) -> Options {
        let all = values::complete(given);
        let values = Values::of(&all);
        let namespaces = BTreeSet::from_iter(values.watch_namespaces().texts());
        Options {
            home: home.to_owned(),
            namespaces: namespaces.into_iter().map(str::to_owned).collect(),
            kubeflow: values.kubeflow().is_on(),
            features: Features::with_mesh(values.model_mesh().is_on()),
            cert_manager: values.cert_manager().is_on(),
            monitoring: values.monitoring().is_on(),
            network_policy: values.network_policy().is_on(),
            webhook_url: None,
            surroundings: Surroundings::default(),
            values: all,
        }
    }

    pub fn values(&self) -> Values<'_> {
        Values::of(&self.values)
    }

    pub fn image(&self) -> String {
        let values = self.values();
        values::image::reference(values.image().json(), values.registry().text())
    }

    /// Returns the reference of a stock image, moved to the `registry` value if that is set.
    pub fn mirrored(&self, image: &str) -> String {
        values::image::mirrored(image, self.values().registry().text())
    }

    pub fn given_mode(&self) -> Option<Mode> {
        Mode::parse(self.values().default_mode().text())
    }

    /// Whether the install is for OpenShift, where a pod may not choose its user.
    pub fn is_open_shift(&self) -> bool {
        let given = self.values().open_shift().get();
        given.unwrap_or(self.surroundings.is_open_shift)
    }

    pub fn reach(&self) -> Reach {
        Reach::of(&self.namespaces)
    }

    pub fn is_cluster_scoped(&self) -> bool {
        self.namespaces.is_empty()
    }

    /// Returns an object of this install: `body` with its type, its name and the install's label. A
    /// namespaced object goes in the home namespace, unless `body` names another.
    pub(super) fn object(&self, kind: Kind, name: &str, mut body: Value) -> Value {
        body.extend_with(&json!({"apiVersion": kind.api_version(), "kind": kind.name()}));
        let metadata = body.at("metadata");
        metadata.set("name", name);
        metadata.at("labels").set(MARK, self.home.as_str());
        if kind.is_namespaced() {
            metadata.set_default("namespace", self.home.as_str());
        }
        body
    }
}

/// Annotates an object that running models need, so that neither Helm, Argo CD nor Flux deletes it
/// along with the manager.
pub fn kept(mut object: Value) -> Value {
    let annotations = object.at("metadata").at("annotations");
    annotations.extend_with(&keeping_annotations());
    object
}

pub fn keeping_annotations() -> Value {
    json!({
        "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
        "helm.sh/resource-policy": "keep",
        "kustomize.toolkit.fluxcd.io/prune": "disabled",
    })
}
