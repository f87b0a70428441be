//! Holds the live `behavior` of an autoscaler that another manager made. KServe ignores most of a
//! service's `autoScaling.behavior`, so the value in the service may never have been tried.

use super::holds::{Holds, MadeBy};
use crate::{
    json::Json,
    object::{Kind, names, view::Object},
    plan::{
        drift::{Rewrites, TemplateUpdate},
        observed::Observed,
        wanted::Plan,
    },
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

impl Holds {
    /// Puts an autoscaler's live `behavior` into a plan, until the plan wants any other change to
    /// that autoscaler. Call it before [`Holds::review`], which forgets that another manager made
    /// the children.
    pub fn keep_behaviors(&mut self, plan: &mut Plan, observed: &Observed, rewrites: &Rewrites) {
        if self.made_by != MadeBy::Another && self.behaviors.is_empty() {
            return;
        }
        let mut before = std::mem::take(&mut self.behaviors);
        for (kind, wanted) in &mut plan.children {
            let Some(at) = place_in(*kind) else { continue };
            let name = wanted.name().to_owned();
            let render = fingerprint(wanted);
            let is_unchanged = before.remove(&name).is_some_and(|noted| noted == render);
            let is_asked = wanted
                .pointer(at)
                .is_some_and(|it| it.entries().next().is_some());
            if !is_asked || !(is_unchanged || self.made_by == MadeBy::Another) {
                continue;
            }
            // An autoscaler that is not seen is held too, since its watch may be late.
            if let Some(live) = observed.get(*kind, &name) {
                let changed = rewrites.change(*kind, live, wanted, TemplateUpdate::Follow);
                if changed.is_none_or(|it| it.pointer(at) == live.pointer(at)) {
                    continue;
                }
                if let Some(behavior) = wanted.pointer_mut(at) {
                    *behavior = live.pointer(at).cloned().unwrap_or_else(|| json!({}));
                }
            }
            self.behaviors.insert(name, render);
        }
        before.retain(|name, _| plan.held.iter().any(|(_, held)| held == name));
        self.behaviors.extend(before);
    }
}

fn place_in(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Hpa => Some("/spec/behavior"),
        Kind::ScaledObject => Some("/spec/advanced/horizontalPodAutoscalerConfig/behavior"),
        _ => None,
    }
}

fn fingerprint(wanted: &Value) -> String {
    let object = Object::of(wanted);
    let text = json!([object.annotations().json(), object.any_spec().json()]).to_string();
    names::short_hash(&Sha256::digest(text), 8)
}
