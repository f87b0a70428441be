//! Encodes a graph's spec exactly as Go does. The text is an argument of the router's container, so
//! one different byte restarts the router.

use crate::{
    go::{
        self, Layout,
        encoding::Layout::{MapOf, Plain, Struct},
    },
    json::{Json, without},
};
use serde_json::{Value, json};

const STEP: Layout = Struct(&[
    ("name", Plain),
    ("nodeName", Plain),
    ("serviceName", Plain),
    ("serviceUrl", Plain),
    ("data", Plain),
    ("mapPredictionsToInstances", Plain),
    ("weight", Plain),
    ("condition", Plain),
    ("dependency", Plain),
]);

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
const SELECTOR: Layout = Struct(&[("matchLabels", Plain), ("matchExpressions", Plain)]);
const POD_TERM: Layout = Struct(&[
    ("labelSelector", SELECTOR),
    ("namespaces", Plain),
    ("topologyKey", Plain),
    ("namespaceSelector", SELECTOR),
    ("matchLabelKeys", Plain),
    ("mismatchLabelKeys", Plain),
]);
const POD_AFFINITY: Layout = Struct(&[
    (REQUIRED, POD_TERM),
    (
        PREFERRED,
        Struct(&[("weight", Plain), ("podAffinityTerm", POD_TERM)]),
    ),
]);
const NODE_AFFINITY: Layout = Struct(&[
    (REQUIRED, Plain),
    (
        PREFERRED,
        Struct(&[("weight", Plain), ("preference", Plain)]),
    ),
]);

const SPEC: Layout = Struct(&[
    (
        "nodes",
        MapOf(&Struct(&[("routerType", Plain), ("steps", STEP)])),
    ),
    (
        "resources",
        Struct(&[("limits", Plain), ("requests", Plain), ("claims", Plain)]),
    ),
    (
        "affinity",
        Struct(&[
            ("nodeAffinity", NODE_AFFINITY),
            ("podAffinity", POD_AFFINITY),
            ("podAntiAffinity", POD_AFFINITY),
        ]),
    ),
    ("timeout", Plain),
    (
        "routerTimeouts",
        Struct(&[
            ("serverRead", Plain),
            ("serverWrite", Plain),
            ("serverIdle", Plain),
            ("serviceClient", Plain),
        ]),
    ),
    ("minReplicas", Plain),
    ("maxReplicas", Plain),
    ("scaleTarget", Plain),
    ("scaleMetric", Plain),
    (
        "tolerations",
        Struct(&[
            ("key", Plain),
            ("operator", Plain),
            ("value", Plain),
            ("effect", Plain),
            ("tolerationSeconds", Plain),
        ]),
    ),
    ("nodeSelector", Plain),
    ("nodeName", Plain),
    ("serviceAccountName", Plain),
]);

/// Returns a graph's spec with Go's zero values dropped.
pub fn normalized(spec: &Value) -> Value {
    let mut all = go::normalized(without(spec, &["nodes"]));
    all.set_default("resources", json!({}));
    if all["maxReplicas"] == 0 {
        all.unset("maxReplicas");
    }
    // Nodes are normalized one at a time: their names are the user's, and must not be taken for
    // fields.
    for (name, node) in spec["nodes"].entries() {
        let mut node = go::normalized(node.clone());
        for step in node
            .each("steps")
            .iter_mut()
            .filter(|step| step["mapPredictionsToInstances"] == false)
        {
            step.unset("mapPredictionsToInstances");
        }
        all.at("nodes").set(name, node);
    }
    all
}

pub fn encode(spec: &Value) -> String {
    go::encode(spec, &SPEC)
}
