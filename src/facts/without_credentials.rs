//! Facts for a trial injection at admission. ServiceAccounts and Secrets cannot be read at that
//! point, and may be created later.

use super::{
    catalog::Catalog,
    fact::Fact,
    secret::Secret,
    source::{Facts, Services},
};
use crate::object::{Kind, claim::Claim};
use serde_json::{Value, json};
use std::sync::Arc;

/// Facts in which every ServiceAccount and every Secret exists and is empty. All else that a
/// namespace holds is absent.
pub struct WithoutCredentials<'a>(pub &'a dyn Facts);

impl Facts for WithoutCredentials<'_> {
    fn catalog(&self) -> &Catalog {
        self.0.catalog()
    }

    fn object(&self, kind: Kind, namespace: &str, name: &str) -> Fact<Arc<Value>> {
        match kind {
            Kind::Namespace => self.0.object(kind, namespace, name),
            Kind::ServiceAccount => Fact::Is(Arc::new(json!({"metadata": {"name": name}}))),
            _ => Fact::Absent,
        }
    }

    fn secret(&self, _: &str, name: &str) -> Fact<Arc<Secret>> {
        Fact::Is(Arc::new(Secret::new(&json!({"metadata": {"name": name}}))))
    }

    fn is_absent(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        self.object(kind, namespace, name).is_absent()
    }

    fn lacks_entrance(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        self.0.lacks_entrance(kind, namespace, name)
    }

    fn claimants(&self, _: &Claim, _: &Value) -> Vec<Arc<Value>> {
        Vec::new()
    }

    fn members(&self, _: Kind, _: &str, _: &str) -> Vec<Arc<Value>> {
        Vec::new()
    }

    fn services_for(&self, _: &str, _: &str, _: &[&str]) -> Services<'_> {
        Box::new(std::iter::empty())
    }
}
