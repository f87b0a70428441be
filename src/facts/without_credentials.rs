//! Facts for trying an injection. Accounts and Secrets cannot be read then, and may be made later.

use super::{catalog::Catalog, fact::Fact, secret::Secret, source::Facts};
use crate::object::Kind;
use serde_json::Value;
use std::sync::Arc;

/// Hides every object that belongs to a namespace.
pub struct WithoutCredentials<'a>(pub &'a dyn Facts);

impl Facts for WithoutCredentials<'_> {
    fn catalog(&self) -> &Catalog {
        self.0.catalog()
    }

    fn object(&self, kind: Kind, namespace: &str, name: &str) -> Fact<Arc<Value>> {
        match kind {
            Kind::Namespace => self.0.object(kind, namespace, name),
            _ => Fact::Absent,
        }
    }

    fn secret(&self, _: &str, _: &str) -> Fact<Arc<Secret>> {
        Fact::Absent
    }
}
