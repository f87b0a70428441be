//! Links: the index keys by which related objects, such as a parent and its children, are found.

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
    /// A host, path or model name that a route uses, or that a parent holds or waits for. This link
    /// applies across namespaces.
    Claim(Claim),
    /// The name by which `Facts::members` finds the object: an LLMInferenceService's routing group,
    /// or the Gateway that a Service belongs to.
    Group(Arc<str>),
    /// An LLMInferenceServiceConfig, by its namespace and name. The namespace is empty until the
    /// config has been found. This link holds across namespaces.
    Config(Box<(Box<str>, Box<str>)>),
    /// The link shared by ModelMesh's objects in a namespace: its models, its children, and the
    /// Namespace itself if a label turns ModelMesh on or off there.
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
