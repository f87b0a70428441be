//! What one object has to do with others.

use crate::object::{Kind, claim::Claim};
use std::sync::Arc;

/// Something that an object depends on or belongs to, within its namespace. The caches are indexed
/// by these links.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// The kind and the name of a parent, which is an object that owns children.
    Parent(Kind, Arc<str>),
    Runtime(Arc<str>),
    Format(Arc<str>),
    /// A claim that a route has, or that a parent holds or waits for. This link holds across
    /// namespaces.
    Claim(Claim),
    /// The name by which `Facts::members` finds the object: an LLMInferenceService's routing group,
    /// or the Gateway that a Service belongs to.
    Group(Arc<str>),
    /// An LLMInferenceServiceConfig, by its namespace and name. The namespace is empty until the
    /// config has been found. This link holds across namespaces.
    Config(Box<(Box<str>, Box<str>)>),
    /// The link of ModelMesh's models and children, and of a Namespace whose label says whether it
    /// wants a mesh.
    Mesh,
    /// The link of a Namespace with the control-plane label, whose pods the pod hook skips.
    ControlPlane,
}

impl Link {
    /// Returns the link from a cluster-scoped child to its parent, which includes the parent's
    /// namespace.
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
