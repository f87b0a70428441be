//! What one object has to do with others.

use crate::object::{Kind, claim::Claim};
use std::sync::Arc;

/// What an object depends on or belongs to, within its namespace. The caches are indexed by it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// An object of a kind that owns children, by its name.
    Parent(Kind, Arc<str>),
    Runtime(Arc<str>),
    Format(Arc<str>),
    /// What a route has, or its parent holds or waits for. This link holds across namespaces.
    Claim(Claim),
    /// What `Facts::members` finds it by.
    Group(Arc<str>),
    /// An LLMInferenceServiceConfig, by its namespace and name. The namespace is empty until the
    /// config has been found. This link holds across namespaces.
    Config(Box<(Box<str>, Box<str>)>),
    /// A model or a child of the mesh, or a Namespace that says whether it wants one.
    Mesh,
    /// A Namespace whose pods the hook is not called for.
    ControlPlane,
}

impl Link {
    /// For a child that is in no namespace.
    pub fn distant_parent(kind: Kind, namespace: &str, name: &str) -> Link {
        Link::Parent(kind, format!("{namespace}/{name}").into())
    }

    pub fn config(namespace: &str, name: &str) -> Link {
        Link::Config(Box::new((namespace.into(), name.into())))
    }

    pub fn service(name: &str) -> Link {
        Link::Parent(Kind::InferenceService, name.into())
    }
}
