//! What `kubectl explain` says of the kind and of its main fields.

use crate::kinds::row::Descriptions;

#[rustfmt::skip]
pub const ALL: Descriptions = &[
    ("", "One endpoint that routes requests through several services."),
    ("spec", "The nodes, and the router's pods."),
    ("spec.nodes", "The nodes, by name. Requests enter at root."),
    ("routerType", "Sequence calls the steps in turn, Splitter one by weight, Ensemble all at once, and Switch the first whose condition holds."),
    ("steps", "What the node calls."),
    ("steps.serviceName", "An InferenceService in this namespace."),
    ("steps.serviceUrl", "A URL, in place of a service."),
    ("steps.nodeName", "Another node of this graph."),
    ("steps.weight", "In a Splitter, its share in percent."),
    ("steps.condition", "A GJSON path that must match the input."),
    ("steps.data", "In a Sequence, $request or $response: what the step is sent."),
];
