//! How the core asks about the cluster.

use super::{catalog::Catalog, fact::Fact, secret::Secret};
use crate::object::{Kind, claim::Claim};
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

    /// Whether an IngressClass or a Gateway is known not to exist. It is never fetched for that.
    fn lacks_entrance(&self, _kind: Kind, _namespace: &str, _name: &str) -> bool {
        false
    }

    /// Returns the routes that have a claim, and the parents whose status lists it, in every
    /// namespace. `asker` and its own routes are left out.
    fn claimants(&self, _claim: &Claim, _asker: &Value) -> Vec<Arc<Value>> {
        Vec::new()
    }

    /// The objects of a namespace that go by one name besides their own: the LLMInferenceServices
    /// of a routing group, or the Services of a Gateway.
    fn members(&self, _kind: Kind, _namespace: &str, _group: &str) -> Vec<Arc<Value>> {
        Vec::new()
    }

    /// The services that may run on a runtime of this name or with one of these formats, in one
    /// namespace or with `""` in all. Others may be among them.
    fn services_for(
        &self,
        _namespace: &str,
        _runtime: &str,
        _formats: &[&str],
    ) -> Box<dyn Iterator<Item = Arc<Value>> + '_> {
        Box::new(std::iter::empty())
    }
}
