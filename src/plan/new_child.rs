//! Builds the metadata that every new child starts with: name, owner, labels and annotations.

use super::conditions::Verdict;
use crate::{
    json::Json,
    object::{Kind, reasons, view::Object},
};
use serde_json::{Value, json};

/// A child's kind and name. The child lives in its owner's namespace.
pub type ChildId = (Kind, String);

/// Returns the verdict for a child whose kind the cluster does not serve.
pub fn missing_api(kind: Kind) -> Verdict {
    if kind == Kind::KnativeService {
        let message = "Knative Serving is not installed; install it, or create this object anew \
                       with the annotation serving.kserve.io/deploymentMode: Standard";
        return Verdict::no(reasons::SERVERLESS_MODE_REJECTED, message);
    }
    Verdict::no(
        reasons::API_NOT_INSTALLED,
        &format!(
            "The {kind} cannot be made, since {} is not served; install {}",
            kind.resource(),
            kind.provider()
        ),
    )
}

/// Returns a new child with its owner reference and no spec yet. Empty labels and annotations are
/// left out.
pub fn child(kind: Kind, name: &str, owner: &Value, labels: &Value, annotations: &Value) -> Value {
    let mut metadata = json!({"name": name, "namespace": owner.namespace()});
    metadata.set("ownerReferences", [owner_reference(owner)]);
    marks(&mut metadata, labels, annotations);
    let mut child = json!({"apiVersion": kind.api_version(), "kind": kind.name()});
    child.set("metadata", metadata);
    child
}

/// Sets the labels and the annotations in `metadata`, each unless it is empty.
pub fn marks(metadata: &mut Value, labels: &Value, annotations: &Value) {
    for (key, map) in [("labels", labels), ("annotations", annotations)] {
        if map.entries().next().is_some() {
            metadata.set(key, map.clone());
        }
    }
}

/// Returns the owner reference that makes `owner` a child's controller.
pub fn owner_reference(owner: &Value) -> Value {
    let owner = Object::of(owner);
    json!({
        "apiVersion": owner.api_version().get(),
        "kind": owner.kind().get(),
        "name": owner.name(),
        "uid": owner.metadata().uid().get(),
        "controller": true,
        "blockOwnerDeletion": true,
    })
}
