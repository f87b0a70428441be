//! The stored objects of a cluster, as the inputs of `usher check`.

use super::output::remark;
use crate::{
    cluster::{Client, discovery},
    json::{Json, only},
    kinds, manifest,
    object::{Kind, Mode, keys},
    offline::Inputs,
};
use serde_json::Value;

/// Adds each stored object to `inputs` as a file of its own, so that a finding is shown with its
/// line. Returns whether every kind that matters could be listed.
pub async fn add_stored(inputs: &mut Inputs, client: &Client, namespace: Option<&str>) -> bool {
    let mut whole = true;
    let in_scope = |kind: &Kind| namespace.is_none() || kind.is_namespaced();
    let features = discovery::features(client, true).await;
    for kind in kinds::written(features).filter(in_scope) {
        match client.all(kind, namespace.unwrap_or_default(), "").await {
            Ok(all) => {
                for object in all.into_iter().filter(|object| !object.is_terminating()) {
                    let place = [object.namespace(), kind.plural(), object.name()].join("/");
                    let text = manifest::to_yaml(&[as_written(kind, object)]);
                    inputs.add(
                        place.trim_start_matches('/').to_owned(),
                        text.as_bytes(),
                        "",
                        &mut Default::default(),
                    );
                }
            }
            Err(error) if error.is_gone() => {}
            // Only ModelMesh mode has a use for Predictors.
            Err(_) if kind == Kind::Predictor && !inputs.mesh => {}
            Err(error) => {
                remark(&format!("usher: cannot list {}: {error}", kind.resource()));
                // Another team may run the LLM kinds, so the audit is complete without them.
                whole &= kind.is_of_llm();
            }
        }
    }
    whole
}

/// Returns a stored object without what the cluster added. If no annotation names a mode, the mode
/// in the object's status is added as an annotation, since the default mode may have changed.
fn as_written(kind: Kind, mut object: Value) -> Value {
    let mode = Mode::recorded(&object);
    object.unset("status");
    object.set("apiVersion", kind.api_version());
    object.set("kind", kind.name());
    let metadata = object.at("metadata");
    *metadata = only(metadata, &["annotations", "labels", "name", "namespace"]);
    if let Some(annotations) = metadata.get_mut("annotations") {
        annotations.unset(keys::LAST_APPLIED);
    }
    if let Some(mode) = mode {
        metadata
            .at("annotations")
            .set_default(keys::DEPLOYMENT_MODE, mode.as_str());
    }
    object
}
