//! The rules that judge a trial.

use super::{
    faults::{Faults, Part, Receiver},
    keda,
    knative::{self, fields::Loss, settings::Settings},
    kubernetes, listening, overruled,
    pod_security::{self, Defaults},
    pod_set::{PodRole, PodSet},
    rendered::Trial,
    room, shadows,
};
use crate::{
    object::{Findings, Mode, Rule, Scaler, keys, reasons, rule::described},
    rules::{
        Report, apply,
        general::{API_MISSING, TOO_LARGE},
    },
    workload::scaling,
};

type Check = fn(&Trial<'_>, &mut Report<'_>);
type Judge = fn(&mut Faults<'_, '_, '_>);

pub const CANNOT_RENDER: Rule = Rule::warning(
    "cannot-render",
    "It cannot be rendered, or its pods cannot be injected, with today's runtimes and config.",
    (),
);
const KUBERNETES_REFUSES: Rule = Rule::ratcheted(
    "kubernetes-refuses",
    "The API server would refuse a child or a pod, or the pod could not start. Only a warning \
     where a runtime, the config or another release could mend it.",
    (),
);

const POD_SECURITY: Rule = Rule::warning(
    "pod-security",
    "The namespace's Pod Security level would refuse the pods.",
    (),
);

/// The trial's rules that apply to an LLMInferenceService, whose pods have no runtime and no
/// children from `workload::standard`.
pub const POD_RULES: [Rule; 4] = [TOO_LARGE, CANNOT_RENDER, KUBERNETES_REFUSES, POD_SECURITY];

const RULES: &[Rule<Check>] = &[
    TOO_LARGE.checked_by(too_large),
    CANNOT_RENDER.checked_by(cannot_render),
    API_MISSING.checked_by(api_missing),
    KUBERNETES_REFUSES.checked_by(kubernetes_refuses),
    Rule::ratcheted(
        "knative-refuses",
        "Knative would refuse the revision whatever its settings. Only a warning where a runtime \
         could mend it, or only the cluster's default makes the mode Knative.",
        knative_refuses,
    ),
    Rule::warning(
        "knative-setting",
        "Knative would refuse the revision with today's `config-features`, `config-defaults` or \
         `config-autoscaler`.",
        knative_setting,
    ),
    Rule::warning(
        "knative-drops",
        "Knative's CRD drops a field of the pod.",
        knative_drops,
    ),
    POD_SECURITY.checked_by(pod_security),
    Rule::warning(
        "keda-refuses",
        "KEDA would refuse the ScaledObject, or could not read a metric.",
        keda_refuses,
    ),
    Rule::warning(
        "cannot-scale",
        "An autoscaler has no room to scale, or lacks what it measures against.",
        cannot_scale,
    ),
    Rule::warning(
        "wrong-port",
        "Requests or a probe would go to a port that the server does not listen on.",
        wrong_port,
    ),
    Rule::warning(
        "overruled",
        "KServe replaces a label, a variable, a user id or a selector.",
        overruled,
    ),
    Rule::warning(
        "shadowed",
        "A container or a volume has the name of one that the pod hook would add.",
        shadowed,
    ),
];

pub fn all() -> Vec<Rule> {
    described(RULES)
}

/// Adds what the rules find, except in a field that is refused already.
pub fn judge(mut trial: Trial<'_>, out: &mut Findings) {
    let mut found = Findings::default();
    apply(RULES, &trial, &mut found);
    found.append(std::mem::take(&mut trial.rendered.oddities));
    out.append_unless_refused(found);
}

fn sets<'t, 'a>(trial: &'t Trial<'a>, mode: Mode) -> impl Iterator<Item = &'t PodSet<'a>> {
    if trial.mode == mode {
        trial.rendered.sets.iter()
    } else {
        [].iter()
    }
}

/// Refuses an object that renders to more than the limit. A stored object that is over the limit is
/// only warned, so that it may be shrunk in steps.
fn too_large(trial: &Trial<'_>, out: &mut Report<'_>) {
    let mut all = trial.rendered.obstacles.iter();
    if let Some(obstacle) = all.find(|it| it.reason == reasons::TOO_LARGE) {
        out.add_as((), obstacle.path.clone(), &obstacle.message);
    }
}

fn cannot_render(trial: &Trial<'_>, out: &mut Report<'_>) {
    for obstacle in trial
        .rendered
        .obstacles
        .iter()
        .filter(|it| it.reason != reasons::TOO_LARGE)
    {
        out.obstacle(obstacle);
    }
}

fn api_missing(trial: &Trial<'_>, out: &mut Report<'_>) {
    let catalog = trial.request.facts.catalog();
    for set in sets(trial, Mode::Standard).filter(|set| set.role.has_standard_children()) {
        for kind in set
            .workload
            .optional_kinds()
            .filter(|kind| catalog.lacks(*kind))
        {
            out.add(
                set.written.component,
                format!(
                    "needs the kind {kind}, which this cluster does not serve; install {}",
                    kind.provider()
                ),
            );
        }
    }
}

fn kubernetes_refuses(trial: &Trial<'_>, out: &mut Report<'_>) {
    for set in &trial.rendered.sets {
        kubernetes::judge(set, trial.mode, trial.request.context(), out);
    }
}

fn knative_refuses(trial: &Trial<'_>, out: &mut Report<'_>) {
    let checks: [(Part, Judge); 5] = [
        (Part::Template, knative::pod::judge),
        (Part::Template, |out| {
            knative::fields::losses(Loss::Refused, out)
        }),
        (Part::Settings, knative::scale::fields),
        (Part::Annotations, knative::scale::annotations),
        (Part::Annotations, knative::annotations::judge),
    ];
    for set in sets(trial, Mode::Knative) {
        let receiver = if trial.states_its_mode() {
            Receiver::Certain
        } else {
            Receiver::Likely
        };
        for (part, check) in checks {
            check(&mut Faults::new(out, set, part).for_receiver(receiver));
        }
    }
}

fn knative_setting(trial: &Trial<'_>, out: &mut Report<'_>) {
    let settings = Settings(trial.request.context());
    for set in sets(trial, Mode::Knative) {
        let template = &mut Faults::new(out, set, Part::Template);
        knative::fields::flags(settings, template);
        knative::pod::flags(settings, template);
        knative::scale::limits(settings, &mut Faults::new(out, set, Part::Settings));
        knative::scale::annotated_limit(settings, &mut Faults::new(out, set, Part::Annotations));
    }
}

fn knative_drops(trial: &Trial<'_>, out: &mut Report<'_>) {
    for set in sets(trial, Mode::Knative) {
        knative::fields::losses(Loss::Dropped, &mut Faults::new(out, set, Part::Template));
    }
}

fn pod_security(trial: &Trial<'_>, out: &mut Report<'_>) {
    let Some(level) = trial.security else {
        return;
    };
    let defaults = match trial.mode {
        Mode::Standard => Defaults::Nobody,
        Mode::Knative | Mode::ModelMesh => Settings(trial.request.context()).security_defaults(),
    };
    for set in &trial.rendered.sets {
        pod_security::judge(level, defaults, &mut Faults::new(out, set, Part::Pod));
    }
}

fn scaled_by<'t, 'a>(
    trial: &'t Trial<'a>,
    scalers: &'t [Scaler],
) -> impl Iterator<Item = &'t PodSet<'a>> {
    // A canary has a fixed number of pods, and so no scaler.
    let stable = sets(trial, Mode::Standard)
        .filter(|set| set.role.has_standard_children() && set.inherited.is_none());
    stable.filter(|set| scaling::scaler(&set.workload).is_ok_and(|it| scalers.contains(&it)))
}

fn keda_refuses(trial: &Trial<'_>, out: &mut Report<'_>) {
    for set in scaled_by(trial, &[Scaler::Keda]) {
        if set.role == PodRole::Router {
            out.add(
                set.written.object.annotations().get(keys::AUTOSCALER_CLASS),
                "a graph has no field for KEDA's triggers; use hpa, or external with a \
                 ScaledObject of your own",
            );
        } else {
            keda::judge(&mut Faults::new(out, set, Part::Settings));
        }
    }
}

fn cannot_scale(trial: &Trial<'_>, out: &mut Report<'_>) {
    for set in scaled_by(trial, &[Scaler::Hpa, Scaler::Keda]) {
        room::judge(set, out);
    }
    for set in sets(trial, Mode::Knative) {
        room::in_knative(set, out);
    }
}

fn wrong_port(trial: &Trial<'_>, out: &mut Report<'_>) {
    for set in trial
        .rendered
        .sets
        .iter()
        .filter(|set| set.role == PodRole::Component)
    {
        listening::judge(trial.mode, &mut Faults::new(out, set, Part::Template));
    }
}

/// Returns the pods whose labels, variables and containers the renderer or the pod hook may
/// replace.
fn rewritten<'t, 'a>(trial: &'t Trial<'a>) -> impl Iterator<Item = &'t PodSet<'a>> {
    trial
        .rendered
        .sets
        .iter()
        .filter(|set| set.role != PodRole::Llm)
}

fn overruled(trial: &Trial<'_>, out: &mut Report<'_>) {
    for set in rewritten(trial) {
        overruled::values(set, trial.mode, out);
    }
}

fn shadowed(trial: &Trial<'_>, out: &mut Report<'_>) {
    for set in rewritten(trial) {
        shadows::judge(set, out);
    }
}
