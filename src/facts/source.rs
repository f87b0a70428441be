//! The `Facts` trait, through which the core reads the cluster.

use super::{catalog::Catalog, fact::Fact, secret::Secret};
use crate::object::{Kind, claim::Claim};
use serde_json::Value;
use std::sync::Arc;

/// An iterator over stored InferenceServices, which parses each only when it is reached.
pub type Services<'a> = Box<dyn Iterator<Item = Arc<Value>> + 'a>;

/// Answers the core's questions about the cluster. No method has a default, so that an
/// implementation that wraps another cannot forget to forward a method.
pub trait Facts {
    fn catalog(&self) -> &Catalog;

    /// Looks up one object by its name.
    fn object(&self, kind: Kind, namespace: &str, name: &str) -> Fact<Arc<Value>>;

    fn secret(&self, namespace: &str, name: &str) -> Fact<Arc<Secret>>;

    /// Whether an object is known not to exist. The object need not be read to answer.
    fn is_absent(&self, kind: Kind, namespace: &str, name: &str) -> bool;

    /// Whether an IngressClass or a Gateway is known not to exist. It is never fetched to answer.
    fn lacks_entrance(&self, kind: Kind, namespace: &str, name: &str) -> bool;

    /// Returns the routes that use the claimed host, path or model name, and the parents whose
    /// status lists it, in every namespace. The parent `asker` and its routes are left out.
    fn claimants(&self, claim: &Claim, asker: &Value) -> Vec<Arc<Value>>;

    /// Returns the objects of a namespace that belong to `group`: the LLMInferenceServices of a
    /// routing group, or the Services of a Gateway.
    fn members(&self, kind: Kind, namespace: &str, group: &str) -> Vec<Arc<Value>>;

    /// Returns the InferenceServices that may run on a runtime with this name or with one of these
    /// formats. An empty `namespace` means all namespaces. The result may include other services
    /// too.
    fn services_for(&self, namespace: &str, runtime: &str, formats: &[&str]) -> Services<'_>;
}
