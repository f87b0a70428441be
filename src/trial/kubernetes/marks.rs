//! Judges the children's labels and annotations as the API server would. No CRD checks the labels
//! and annotations that come from a component or a runtime.

use crate::{
    object::{keys, names, view::StringMap},
    text::quoted,
    trial::{faults::Faults, form::Form},
};
use std::{cell::LazyCell, collections::BTreeSet};

const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";
const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";

pub fn labels(out: &mut Faults<'_, '_, '_>) {
    as_labels(out.set.workload.labels(), out);
}

pub fn as_labels<'a>(marks: StringMap<'a>, out: &mut Faults<'_, '_, 'a>) {
    // The skipped labels hold the object's name, which has rules of its own.
    for (key, value) in marks
        .iter()
        .filter(|(key, _)| ![keys::SERVICE, keys::GRAPH].contains(key))
    {
        if !names::is_qualified(key) {
            out.refuse(value, bad_key(key));
        } else if let Some(fault) = Form::LabelValue.fault(value.json()) {
            out.refuse(value, fault);
        }
    }
}

pub fn annotations(out: &mut Faults<'_, '_, '_>) {
    let all = out.set.workload.annotations();
    let pod = out.set.workload.pod();
    let containers =
        LazyCell::new(|| BTreeSet::from_iter(pod.all_containers().map(|it| it.name().text())));
    for (key, value) in all.iter() {
        // Unlike a label's key, an annotation's key may have capitals in its domain.
        if !names::is_qualified(key) && !names::is_qualified(&key.to_lowercase()) {
            out.refuse(value, bad_key(key));
        }
        if key == DELETION_COST
            && let Some(fault) = Form::Integer(i32::MIN.into()).fault(value.json())
        {
            out.refuse(value, fault);
        }
        if let Some(name) = key.strip_prefix(APP_ARMOR)
            && !containers.contains(name)
        {
            out.warn(
                value,
                format!(
                    "the template has no container {}; name one that it has",
                    quoted(name)
                ),
            );
        }
    }
    let bytes: usize = all
        .iter()
        .map(|(key, value)| key.len() + value.text().len())
        .sum();
    if bytes > names::MOST_ANNOTATION_BYTES
        && let Some((_, largest)) = all.iter().max_by_key(|(_, value)| value.text().len())
    {
        out.warn(
            largest,
            "the pod's annotations would be over 256 KiB together; shorten this one",
        );
    }
}

fn bad_key(key: &str) -> String {
    format!(
        "{} is not allowed as a key; use {}",
        quoted(key),
        Form::Qualified.wanted()
    )
}
