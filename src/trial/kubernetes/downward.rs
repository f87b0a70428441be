//! Judges a pod's use of the downward API, in environment variables and in volumes.

use crate::{
    go::Quantity,
    object::{
        names,
        view::{ResourceReference, VariableSource},
    },
    text::quoted,
    trial::faults::Faults,
};

const IN_BOTH: [&str; 3] = ["metadata.name", "metadata.namespace", "metadata.uid"];
const IN_FILES: &[&str] = &["metadata.annotations", "metadata.labels"];
const IN_VARIABLES: &[&str] = &[
    "spec.host",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];
const CPU_DIVISORS: &[&str] = &["1m", "1"];
const BYTE_DIVISORS: &[&str] = &[
    "1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei",
];

pub fn variable<'a>(source: VariableSource<'a>, out: &mut Faults<'_, '_, 'a>) {
    judge(source, IN_VARIABLES, out);
}

pub fn file<'a>(source: VariableSource<'a>, out: &mut Faults<'_, '_, 'a>) {
    judge(source, IN_FILES, out);
}

fn is_one_mark(path: &str) -> bool {
    let starts = ["metadata.labels['", "metadata.annotations['"].into_iter();
    let mut keys = starts.filter_map(|start| path.strip_prefix(start)?.strip_suffix("']"));
    keys.any(|key| names::is_qualified(&key.to_lowercase()))
}

fn judge<'a>(source: VariableSource<'a>, also: &[&str], out: &mut Faults<'_, '_, 'a>) {
    let path = source.field_ref().field_path();
    let is_allowed =
        |text: &str| IN_BOTH.contains(&text) || also.contains(&text) || is_one_mark(text);
    if let Some(text) = path.filled().filter(|text| !is_allowed(text)) {
        let all = [&IN_BOTH[..], also].concat().join(", ");
        out.refuse(
            path,
            format!(
                "{} cannot be read here; use metadata.labels['KEY'], metadata.annotations['KEY'] \
                 or one of {all}",
                quoted(text)
            ),
        );
    }
    resource(source.resource_field_ref(), out);
}

fn resource<'a>(reference: ResourceReference<'a>, out: &mut Faults<'_, '_, 'a>) {
    let Some(text) = reference.resource().filled() else {
        return;
    };
    let divisors = match text.split_once('.') {
        Some(("limits" | "requests", "cpu")) => CPU_DIVISORS,
        Some(("limits" | "requests", "memory" | "ephemeral-storage")) => BYTE_DIVISORS,
        Some(("limits" | "requests", name)) if name.starts_with("hugepages-") => BYTE_DIVISORS,
        _ => {
            let message = format!(
                "{} cannot be read here; use limits or requests of cpu, memory or \
                 ephemeral-storage, such as limits.cpu",
                quoted(text)
            );
            return out.refuse(reference.resource(), message);
        }
    };
    let divisor = reference.divisor();
    if divisor.get().is_some_and(|it| it != Quantity::default())
        && !divisors.iter().any(|it| divisor.json() == it)
    {
        out.refuse(
            divisor,
            format!(
                "is no unit of this resource; use one of {}",
                divisors.join(", ")
            ),
        );
    }
}
