//! Facts for the YAML test cases. Unlike facts from files, they can also give the answers that come
//! from a cluster's indexes, such as who has claimed a host.

use super::{Catalog, Fact, Facts, Services, given::Given, secret::Secret};
use crate::{
    json::Json,
    object::{Kind, claim::Claim},
};
use serde_json::Value;
use std::sync::Arc;

#[derive(Default)]
pub struct Staged {
    pub given: Given,
    /// The routes that are returned as the claimants of any claim.
    pub claimants: Vec<Arc<Value>>,
    /// The objects that `Facts::members` returns, filtered by kind and namespace but not by routing
    /// group or Gateway.
    pub members: Vec<Arc<Value>>,
    /// Whether an IngressClass or a Gateway that is not given is known not to exist.
    pub knows_entrances: bool,
    /// The kind of which nothing can be read.
    pub unreadable: Option<Kind>,
}

impl Staged {
    /// Makes facts in which the cluster serves every kind but the resources in `lacks`.
    pub fn new(mut given: Given, lacks: &[String]) -> Staged {
        let is_served = |kind: &Kind| (*kind, !lacks.contains(&kind.resource()));
        given.catalog.served = Kind::ALL.iter().map(is_served).collect();
        Staged {
            given,
            ..Staged::default()
        }
    }
}

impl Facts for Staged {
    fn catalog(&self) -> &Catalog {
        self.given.catalog()
    }

    fn object(&self, kind: Kind, namespace: &str, name: &str) -> Fact<Arc<Value>> {
        if self.unreadable == Some(kind) {
            return Fact::Unknown("the API server is away".into());
        }
        self.given.object(kind, namespace, name)
    }

    fn secret(&self, namespace: &str, name: &str) -> Fact<Arc<Secret>> {
        self.given.secret(namespace, name)
    }

    fn is_absent(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        self.object(kind, namespace, name).is_absent()
    }

    fn lacks_entrance(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        self.knows_entrances && self.is_absent(kind, namespace, name)
    }

    fn claimants(&self, _: &Claim, _: &Value) -> Vec<Arc<Value>> {
        self.claimants.clone()
    }

    fn members(&self, kind: Kind, namespace: &str, _: &str) -> Vec<Arc<Value>> {
        let is_asked = |it: &&Arc<Value>| Kind::of(it) == Some(kind) && it.namespace() == namespace;
        self.members.iter().filter(is_asked).cloned().collect()
    }

    fn services_for(&self, namespace: &str, runtime: &str, formats: &[&str]) -> Services<'_> {
        self.given.services_for(namespace, runtime, formats)
    }
}
