//! Judges the Service, the Deployment and the HPA of Standard mode as the API server would.

use crate::{
    go::Quantity,
    json::Json,
    object::{
        Scaler,
        view::{ContainerPort, Int32, Node, ResourceSource, Strategy},
    },
    plan::Context,
    trial::faults::{Faults, repeats},
    workload::{behavior, hpa, scaling, standard},
};
use serde_json::Value;

pub fn service(out: &mut Faults<'_, '_, '_>) {
    let ports = standard::front(out.set.workload.pod()).ports();
    if ports.len() < 2 {
        return;
    }
    for name in ports
        .iter()
        .map(|port| port.name())
        .filter(|name| name.is_missing())
    {
        out.refuse(
            name,
            "a Service with several ports needs a name for each; add it",
        );
    }
    let exposed = |(index, port): (usize, ContainerPort<'_>)| {
        let number = if index == 0 {
            Some(80)
        } else {
            port.container_port().get()
        };
        Some((number?, port.transport().to_owned()))
    };
    for ((_, later), _) in repeats(ports.iter().enumerate(), exposed) {
        // A runtime could put another port first.
        let message = format!(
            "the Service would have the port {} twice, counting the first as 80; use another, or \
             put this one first",
            later.container_port().json()
        );

        out.refuse_unless_runtime_may_supply(later.container_port(), message);
    }
}

pub fn deployment(cx: Context<'_>, out: &mut Faults<'_, '_, '_>) {
    let workload = &out.set.workload;
    let least = workload.settings().min_replicas();
    if scaling::scaler(workload) == Ok(Scaler::None) && least.get().is_some_and(|it| it < 0) {
        out.refuse(least, "is negative; use 0 or more");
    }
    let own = workload.settings().deployment_strategy();
    if own.is_set() {
        for (field, fault) in strategy_faults(own) {
            out.refuse(field, fault);
        }
        return;
    }
    let rollout = cx
        .config
        .deploy
        .get()
        .map(|it| &it.deployment_rollout_strategy.default_rollout);
    if rollout.is_ok_and(|it| !it.max_surge.is_empty() || !it.max_unavailable.is_empty())
        && let Ok(configured) = standard::strategy(workload, cx)
        && let Some((_, fault)) = strategy_faults(Strategy::of(&configured)).pop()
    {
        out.warn(
            own,
            format!("the config's deploymentRolloutStrategy is used here, and {fault}"),
        );
    }
}

fn strategy_faults(strategy: Strategy<'_>) -> Vec<(Node<'_>, &'static str)> {
    let rolling = strategy.rolling_update();
    match strategy.r#type().text() {
        "Recreate" if rolling.is_set() => {
            return vec![(*rolling, "does not go with the type Recreate; remove it")];
        }
        "Recreate" | "RollingUpdate" | "" => {}
        _ => return vec![(*strategy.r#type(), "must be RollingUpdate or Recreate")],
    }
    let percent = |value: &Value| {
        let digits = value.text().strip_suffix('%')?;
        if digits.starts_with('+') {
            return None;
        }
        digits.parse::<u32>().ok()
    };
    let count = |value: &Value| value.as_u64().or(percent(value).map(u64::from));
    let [surge, unavailable] = [rolling.max_surge(), rolling.max_unavailable()];
    let malformed = [surge, unavailable]
        .into_iter()
        .filter(|it| it.is_set() && count(it.json()).is_none());
    let mut faults = Vec::from_iter(malformed.map(|it| {
        (
            it,
            "must be a number of pods without quotes, or a percentage such as 25%",
        )
    }));
    if percent(unavailable.json()).is_some_and(|share| share > 100) {
        faults.push((unavailable, "must be at most 100%; lower it"));
    }
    if [surge, unavailable]
        .iter()
        .all(|it| count(it.json()) == Some(0))
    {
        faults.push((
            unavailable,
            "cannot be 0 while maxSurge is, or no pod could be replaced; raise one",
        ));
    }
    faults
}

pub fn autoscaler(out: &mut Faults<'_, '_, '_>) {
    let settings = out.set.workload.settings();
    let scaler = scaling::scaler(&out.set.workload);
    if matches!(scaler, Ok(Scaler::Hpa | Scaler::Keda)) {
        for (field, wanted) in behavior::faults(settings.auto_scaling().behavior()) {
            out.warn(
                field,
                format!(
                    "is not allowed, so the autoscaler does not get this behavior; use {wanted}"
                ),
            );
        }
    }
    if scaler != Ok(Scaler::Hpa) {
        return;
    }
    if settings.auto_scaling().is_missing()
        && !["concurrency", "rps"].contains(&settings.scale_metric().text())
    {
        utilization(settings.scale_target(), out);
    }
    for metric in settings.auto_scaling().metrics() {
        metric
            .resource()
            .if_set()
            .into_iter()
            .for_each(|source| target(source, out));
    }
}

fn utilization<'a>(percent: Int32<'a>, out: &mut Faults<'_, '_, 'a>) {
    if percent.get().is_some_and(|percent| percent < 1) {
        out.refuse(
            percent,
            "an HPA aims at a percentage of what is requested; use 1 or more",
        );
    }
}

fn target<'a>(source: ResourceSource<'a>, out: &mut Faults<'_, '_, 'a>) {
    let target = source.target();
    let amount = target.average_value();
    if hpa::aims_at_amount(source) {
        if amount.get().is_none_or(|it| it <= Quantity::default()) {
            out.refuse(
                amount,
                "an HPA needs an amount above 0 for each pod; give it here, with the type \
                 AverageValue",
            );
        }
    } else if source.name() == "memory" && target.average_utilization().is_missing() {
        out.refuse(
            target.average_utilization(),
            "an HPA needs a percentage to aim at; add it, or averageValue with the type \
             AverageValue",
        );
    } else {
        utilization(target.average_utilization(), out);
    }
}
