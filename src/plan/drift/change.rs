//! What a live child should become.

use super::{
    adoption::controller_of,
    knative,
    merge::{Defaults, Merge},
    ownership::Owners,
};
use crate::{
    json::{Json, without},
    object::{Kind, keys},
    plan::child_kinds::{ChildKind, Purpose},
};
use serde_json::{Map, Value};
use std::borrow::Cow;

/// Whether a workload's pod template follows the plan, or is kept as it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemplateUpdate {
    Follow,
    Keep,
}

/// Returns a pod template without the annotations that mean nothing to a pod. If an older release
/// admitted a service, the defaulting hook adds or respells these annotations at the next edit.
pub fn essence(template: &Value) -> Value {
    let mut template = template.clone();
    let annotations = template.at("metadata").at("annotations");
    *annotations = without(annotations, &[keys::DEPLOYMENT_MODE, keys::MODEL_FORMAT]);
    template
}

/// Returns the live object with the wanted state merged in, or `None` if there is nothing to write.
pub fn changed(
    kind: Kind,
    live: &Value,
    wanted: &Value,
    template: TemplateUpdate,
) -> Option<Value> {
    let owners = Owners::of(live, wanted);
    let revision = knative::Revision::new(&wanted["spec"]["template"]["spec"]);
    let merge = Merge {
        kind,
        revision: &revision,
        defaults: Defaults::Keep,
    };
    let mut result = Cow::Borrowed(live);
    for key in ChildKind::of(kind).body {
        let before = &live[key];
        let merged = |merge: Merge<'_>| merge.value(key, before, &wanted[key], &owners.field(key));
        let mut after = merged(merge);
        let field = ChildKind::of(kind).template;
        let (old, new) = (&before[field], &after[field]);
        if old != new && ChildKind::of(kind).purpose == Purpose::Workload {
            if template == TemplateUpdate::Keep || essence(old) == essence(new) {
                after.set(field, old.clone());
                after.set_some("selector", before["selector"].clone());
            } else if kind == Kind::KnativeService {
                after = merged(Merge {
                    defaults: Defaults::Drop,
                    ..merge
                });
            }
        }
        if after != *before {
            result.to_mut().set(key, after);
        }
    }

    let metadata = owners.field("metadata");
    let none = Value::Object(Map::new());
    for key in ["labels", "annotations"] {
        let before = &live["metadata"][key];
        let marks = Some(&wanted["metadata"][key]).filter(|marks| marks.is_object());
        match merge.value(key, before, marks.unwrap_or(&none), &metadata.field(key)) {
            after if after.entries().eq(before.entries()) => {}
            after if after == none => drop(result.to_mut().at("metadata").unset(key)),
            after => result.to_mut().at("metadata").set(key, after),
        }
    }
    let owner = &wanted["metadata"]["ownerReferences"][0];
    if controller_of(live).map_or(owner.is_set(), |current| current["uid"] != owner["uid"]) {
        let references = result.to_mut().at("metadata").list("ownerReferences");
        references.retain(|reference| {
            reference["controller"] != true && reference["uid"] != owner["uid"]
        });
        references.extend(Some(owner.clone()).filter(Json::is_set));
    }
    if let Cow::Owned(result) = result {
        Some(result)
    } else {
        None
    }
}

/// Whether going from one version of a child to the other replaces its pods.
pub fn restarts_pods(kind: Kind, before: &Value, after: &Value) -> bool {
    let row = ChildKind::of(kind);
    row.purpose == Purpose::Workload && row.template_of(before) != row.template_of(after)
}

/// Whether the API server would refuse to update `before` to `after`, so that a new child must
/// replace the old one.
pub fn needs_remaking(kind: Kind, before: &Value, after: &Value) -> bool {
    let fixed = ChildKind::of(kind).fixed;
    fixed(before).is_set() && fixed(before) != fixed(after)
}
