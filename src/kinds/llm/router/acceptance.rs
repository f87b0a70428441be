//! Reads whether the Gateways have accepted an HTTPRoute or an InferencePool, from that object's
//! status.

use super::gateways::GatewayId;
use crate::{
    kinds::llm::view::{Gateway, InferencePool},
    object::{
        Kind, reasons,
        view::{GatewayStatus, HttpRoute, Object, RouteTarget},
    },
    plan::{Verdict, rollout},
};

/// Returns the entries of a route's `status.parents` for the Gateway that it names as `target`.
pub fn answers<'a>(
    route: HttpRoute<'a>,
    target: RouteTarget<'a>,
) -> impl Iterator<Item = GatewayStatus<'a>> {
    let identity = move |it: RouteTarget<'a>| {
        let section = it.section_name().filled();
        (it.place(route.namespace()), section, it.port().get())
    };
    let all = route.status().parents().iter();
    all.filter(move |answer| identity(answer.parent_ref()) == identity(target))
}

/// Whether the Gateway that a route names as `target` has accepted it.
pub fn is_accepted(route: HttpRoute<'_>, target: RouteTarget<'_>) -> bool {
    answers(route, target)
        .any(|answer| Verdict::find(answer.json(), "Accepted").is_some_and(|it| it.is_true()))
}

/// Returns one condition of a Gateway's `answer` about a route or a pool, or `None` if the answer
/// lacks it.
fn said(about: Object<'_>, answer: GatewayStatus<'_>, r#type: &str) -> Option<Verdict> {
    let condition = answer.condition(r#type)?;
    let subject = format!("{} {}", about.kind().text(), about.name());
    let verdict = Verdict::read(condition.json());
    Some(
        if about.is_newer_than(condition.observed_generation()) && verdict.is_true() {
            rollout::under_way(&format!(
                "the Gateway to see the new version of the {subject}"
            ))
        } else if verdict.is_true() {
            Verdict::yes()
        } else {
            Verdict::no(
                &verdict.reason,
                &format!("The {subject}: {}", verdict.message),
            )
        },
    )
}

pub fn of_route(route: HttpRoute<'_>) -> Verdict {
    let by = |target: RouteTarget<'_>| {
        let unanswered = || {
            let (gateway, route) = (target.name().text(), route.name());
            let message =
                format!("Waiting for the Gateway {gateway} to accept the HTTPRoute {route}");
            Verdict::waiting(reasons::PARENT_STATUS_NOT_AVAILABLE, &message)
        };
        // Policy controllers add entries too, and accept nothing.
        let own = answers(route, target).filter(|it| it.condition("Accepted").is_some());
        let all =
            own.flat_map(|it| ["Accepted", "ResolvedRefs"].map(|kind| said(*route, it, kind)));
        let worst = all
            .map(|it| it.unwrap_or_else(unanswered))
            .min_by_key(|it| it.state);
        worst.unwrap_or_else(unanswered)
    };
    Verdict::worst(route.spec().parent_refs().iter().map(by))
}

/// Returns whether all `gateways`, which the service's routes name, have accepted the pool.
pub fn of_pool(pool: InferencePool<'_>, gateways: &[GatewayId<'_>]) -> Verdict {
    let waiting = |message: String| Verdict::waiting(reasons::WAITING_FOR_GATEWAY, &message);
    let name = pool.name();
    if gateways.is_empty() {
        let message = format!(
            "No Gateway will accept the InferencePool {name}, since no route leads to it; add \
             router.route, or remove router.scheduler"
        );
        return Verdict::no(reasons::WAITING_FOR_GATEWAY, &message);
    }
    let by = |gateway: &GatewayId<'_>| {
        let all = pool
            .status()
            .parents()
            .iter()
            .chain(pool.status().alpha_parents());
        let mut own = all.filter(|it| it.parent_ref().place(pool.namespace()) == *gateway);
        own.find_map(|it| said(*pool, it, "Accepted"))
            .unwrap_or_else(|| {
                waiting(format!(
                    "Waiting for the Gateway {} to accept the InferencePool {name}",
                    gateway.1
                ))
            })
    };
    Verdict::worst(gateways.iter().map(by))
}

pub fn of_gateway(gateway: Gateway<'_>) -> Verdict {
    match Verdict::find(gateway.status().json(), "Programmed") {
        Some(programmed) if programmed.is_true() => Verdict::yes(),
        _ => {
            let message = format!("The {} {} is not programmed", Kind::Gateway, gateway.name());
            Verdict::no(reasons::GATEWAYS_NOT_READY, &message)
        }
    }
}
