//! InferenceGraph: a router that passes each request through several services.

mod cycles;
mod descriptions;
mod draw;
pub mod encoding;
pub mod endpoint;
pub mod plan;
mod route;
mod router;
pub mod rules;
pub mod view;

use super::{
    link::Link,
    row::{Admission, Definition, Hook, HookPurpose, Parent, READY, REASON, Row, URL, Work},
};
use crate::{
    config::features::Feature,
    object::{Kind, view::View},
};
use serde_json::{Value, json};
use view::Graph;

pub const VALIDATION: Hook = Hook::new(
    "/validate-serving-kserve-io-v1alpha1-inferencegraph",
    Kind::InferenceGraph,
    HookPurpose::Validate,
);

pub const ROW: Row = Row {
    kind: Kind::InferenceGraph,
    feature: Feature::Main,
    shape: Graph::shape,
    definition: Some(Definition {
        short_name: Some("ig"),
        has_status: true,
        columns: &[URL, READY, REASON],
        descriptions: descriptions::ALL,
    }),
    admission: Admission {
        hooks: &[VALIDATION],
        mutate: None,
        validate: Some(rules::validate),
        rules: rules::all,
        also_judges: &[],
        validate_deletion: None,
        validate_elsewhere: Some(rules::wiring),
        is_used_while_terminating: false,
        probe: Some(|| json!({"spec": {"nodes": {}}})),
    },
    verbs: &["list", "watch"],
    work: Work::Parent(&Parent {
        children: Kind::CHILDREN,
        follows_pods: false,
        finalizer: None,
        plan: plan::plan,
    }),
    depends_on,
    draw: Some(draw::draw),
};

fn depends_on(graph: &Value) -> Vec<Link> {
    let names = Graph::of(graph)
        .steps()
        .filter_map(|(_, step)| step.service_name().filled());
    names.map(Link::service).collect()
}
