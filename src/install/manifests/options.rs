//! The choices that shape an install.

use crate::{
    config::features::{Features, Reach},
    install::session::MARK,
    json::Json,
    object::{Kind, Mode},
};
use serde_json::{Value, json};

pub const DEFAULT_IMAGE: &str = concat!("usher:", env!("CARGO_PKG_VERSION"));

#[derive(Clone)]
pub struct Options {
    pub home: String,
    pub image: String,
    /// Empty for cluster scope.
    pub namespaces: Vec<String>,
    pub default_mode: Mode,
    pub kubeflow: bool,
    pub features: Features,
    pub cert_manager: bool,
    pub monitoring: bool,
    pub network_policy: bool,
    /// Where a manager outside the cluster listens.
    pub webhook_url: Option<http::Uri>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            home: "kserve".into(),
            image: DEFAULT_IMAGE.into(),
            namespaces: Vec::new(),
            default_mode: Mode::Standard,
            kubeflow: false,
            features: Features::default(),
            cert_manager: false,
            monitoring: false,
            network_policy: false,
            webhook_url: None,
        }
    }
}

impl Options {
    pub fn reach(&self) -> Reach {
        Reach::of(&self.namespaces)
    }

    pub fn is_cluster_scoped(&self) -> bool {
        self.namespaces.is_empty()
    }

    /// An object of this install, with `body` beside its metadata. A namespaced one is in the home
    /// namespace.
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
