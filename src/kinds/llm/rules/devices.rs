//! The rule for the annotations that claim devices.

use crate::{
    kinds::llm::{devices, names, view::Llm},
    object::{
        FieldPath, Rule,
        names::{is_dns_label, is_subdomain},
    },
    rules::{Report, Request, RequestCheck},
};

pub const RULES: &[Rule<RequestCheck>] = &[Rule::ratcheted(
    "llm-devices",
    "An annotation that claims devices has a value that cannot be used, or lacks the class.",
    claim,
)];

fn claim(request: &Request<'_>, out: &mut Report<'_>) {
    let service = Llm::of(request.object);
    let has = |key| service.annotations().get(key).is_set();
    let mut add = |key, message: &str| out.add(FieldPath::annotation(key), message);
    let details = [
        names::DEVICE_COUNT,
        names::DEVICE_SELECTORS,
        names::DEVICE_CONTAINER,
    ];
    match devices::class(service) {
        None if details.into_iter().any(has) => add(
            names::DEVICE_CLASS,
            "is required by the other annotations for devices; add it",
        ),
        Some(class) if !is_subdomain(class) => add(
            names::DEVICE_CLASS,
            "cannot name a DeviceClass; write one such as gpu.nvidia.com",
        ),
        _ => {}
    }
    if devices::count(service).is_none() {
        add(
            names::DEVICE_COUNT,
            "is no count; write a whole number from 1 up",
        );
    }
    if has(names::DEVICE_SELECTORS) && devices::selectors(service).next().is_none() {
        add(
            names::DEVICE_SELECTORS,
            "is empty; write one CEL expression to a line, or remove it",
        );
    }
    if devices::container(service).is_some_and(|name| !is_dns_label(name)) {
        add(
            names::DEVICE_CONTAINER,
            "cannot name a container; write one such as main",
        );
    }
}
