//! Judges each container's resource requests, limits and claims as the API server would.

use crate::{
    go::Quantity,
    object::{
        names,
        view::{Amount, Resources},
    },
    text::quoted,
    trial::faults::Faults,
};
use std::{cell::LazyCell, collections::BTreeSet};

const NATIVE: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

pub fn judge(out: &mut Faults<'_, '_, '_>) {
    let pod = out.set.admitted();
    let declared = LazyCell::new(|| {
        BTreeSet::from_iter(pod.resource_claims().iter().map(|it| it.name().text()))
    });
    for resources in pod
        .all_containers()
        .map(|it| it.resources())
        .filter_map(Resources::if_set)
    {
        let (limits, requests) = (resources.limits(), resources.requests());
        for (name, amount) in limits.iter().chain(requests.iter()) {
            one(name, amount, resources, out);
        }
        for (name, request) in requests.iter() {
            bounds(name, request, limits.get(name), out);
        }
        for name in resources.claims().iter().map(|claim| claim.name()) {
            if !declared.contains(name.text()) {
                out.warn(
                    name,
                    format!(
                        "there is no {} among the pod's resourceClaims; add it",
                        quoted(name.text())
                    ),
                );
            }
        }
    }
}

/// Whether the name is that of an extended resource, which comes from a device plugin or an
/// operator, and cannot be shared.
fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

fn one<'a>(name: &str, amount: Amount<'a>, all: Resources<'a>, out: &mut Faults<'_, '_, 'a>) {
    if amount
        .json()
        .as_str()
        .is_some_and(|text| text.starts_with('-'))
    {
        out.refuse(amount, "is negative; use 0 or more");
    }
    if NATIVE.contains(&name) {
        return;
    }
    let quantity = amount.get().unwrap_or_default();
    if let Some(page) = name.strip_prefix("hugepages-") {
        let size = page.parse::<Quantity>().map_or(0, |size| size.units());
        let has = |name| all.limits().get(name).is_set() || all.requests().get(name).is_set();
        if size <= 0 || quantity.units() % size != 0 {
            out.refuse(
                amount,
                "must be a whole number of pages of the size in its name; change it",
            );
        } else if !has("cpu") && !has("memory") {
            out.refuse_unless_runtime_may_supply(
                amount,
                "huge pages need cpu or memory beside them; add one",
            );
        }
    } else if !name.contains('/') || name.starts_with("requests.") {
        out.refuse(
            amount,
            format!(
                "{} is not a resource; use cpu, memory, ephemeral-storage, or a full name such \
                 as nvidia.com/gpu",
                quoted(name)
            ),
        );
    } else if !names::is_qualified(name) {
        out.warn(
            amount,
            format!(
                "{} is refused as the name of a resource; spell it as the node does, with its \
                 domain in lower case",
                quoted(name)
            ),
        );
    } else if is_extended(name) && Quantity::whole(quantity.units()) != quantity {
        out.refuse(
            amount,
            "such a resource cannot be split; use a whole number",
        );
    }
}

fn bounds<'a>(name: &str, request: Amount<'a>, limit: Amount<'a>, out: &mut Faults<'_, '_, 'a>) {
    // Most requests repeat their limit, and that needs no parsing.
    if request.json() == limit.json() {
        return;
    }
    let is_exclusive = is_extended(name) || name.starts_with("hugepages-");
    match (request.get(), limit.get()) {
        (Some(_), None) if is_exclusive => out.refuse_unless_runtime_may_supply(
            request,
            "such a resource needs a limit too; add the same under limits",
        ),
        (Some(asked), Some(most)) if is_exclusive && asked != most => {
            out.clash(
                request,
                limit,
                format!(
                    "the request and the limit of {} must be equal; make them so",
                    quoted(name)
                ),
            );
        }
        (Some(asked), Some(most)) if most < asked => {
            let message = format!(
                "{} is below the request of {}; raise the limit or lower the request",
                limit.json(),
                request.json()
            );
            out.clash(limit, request, message);
        }
        _ => {}
    }
}
