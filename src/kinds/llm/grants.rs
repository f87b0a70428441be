//! Asks at admission whether the writer of a service may do what its route and its scheduler need.

use super::{convert, input::PlanInput, merge, rights::Rights, router::territory, view::Llm};
use crate::{
    json::Json,
    object::keys,
    plan::Observed,
    rules::{Request, writer::Right},
};
use serde_json::Value;

/// Records what the writer may do in the [`keys::RIGHTS`] annotation of `object`, which must
/// already have its other defaults.
///
/// On an update, the writer's rights are checked again only if the router, `baseRefs` or the
/// annotation itself changes. Otherwise a tool with wide rights would grant them just by scaling a
/// service or adding a finalizer.
pub fn record(object: &mut Value, request: Request<'_>) {
    let stored = convert::to_stored(object);
    let service = Llm::of(&stored);
    let decisive = |it: Llm<'_>| {
        let parts = [
            *it.spec().router(),
            *it.spec().base_refs(),
            *it.annotations().get(keys::RIGHTS),
        ];
        parts.map(|part| part.json().clone())
    };
    if request
        .old
        .is_some_and(|old| decisive(Llm::of(old)) == decisive(Llm::of(object)))
    {
        return;
    }
    let before = request
        .old
        .map(|old| Rights::of(Llm::of(old)))
        .unwrap_or_default();
    let text = decide(service, before, request).to_string();
    if !text.is_empty() {
        object
            .at("metadata")
            .at("annotations")
            .set(keys::RIGHTS, text);
    } else if let Some(annotations) = object.pointer_mut("/metadata/annotations") {
        annotations.unset(keys::RIGHTS);
    }
}

fn decide(service: Llm<'_>, before: Rights, request: Request<'_>) -> Rights {
    let own = service.spec();
    let mut rights = Rights {
        route: before.route,
        binding: None,
    };
    // A config that the service names may gain a scheduler later.
    let may_have_scheduler = own.scheduler().is_set() || !own.base_refs().is_empty();
    if may_have_scheduler && !request.writer.may(Right::DelegateAuth) {
        rights.binding = Some(false);
    }
    let Ok(merged) = merge::resolve(service, request.context()) else {
        return rights;
    };
    if merged.has_local_scheduler {
        rights.binding = Some(request.writer.may(Right::DelegateAuth));
    }
    let observed = Observed::default();
    let taken = territory::asked(PlanInput::new(
        service,
        &merged,
        &observed,
        request.context(),
    ));
    if taken.is_empty() {
        rights.route = None;
    } else if request.writer.may(Right::CreateRoutes) {
        rights.route = Some(territory::digest(&taken));
    }
    rights
}
