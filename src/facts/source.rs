//! How the core asks about the cluster.

use super::{catalog::Catalog, fact::Fact, secret::Secret};
use crate::object::Kind;
use serde_json::Value;
use std::sync::Arc;

pub trait Facts {
    fn catalog(&self) -> &Catalog;
    /// An InferenceService, ServiceAccount, ConfigMap, PersistentVolumeClaim or Namespace.
    fn object(&self, kind: Kind, namespace: &str, name: &str) -> Fact<Arc<Value>>;
    fn secret(&self, namespace: &str, name: &str) -> Fact<Arc<Secret>>;

    /// Whether an object is known not to exist. It need not be read for that.
    fn is_absent(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        self.object(kind, namespace, name).is_absent()
    }

    /// Whether a host is known to be published for some other service than this one.
    fn is_host_of_another(&self, _host: &str, _namespace: &str, _name: &str) -> bool {
        false
    }
}
