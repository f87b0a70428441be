//! The rules of usher's own annotations for roll-outs.

use super::candidate::{Candidate, Check};
use crate::{
    kinds::service::{pods::components::survey, split},
    object::{
        Mode, Rule,
        options::{CANARY_SPLIT, MAX_UNAVAILABLE, Options},
        service::{self, Component},
    },
    rules::{
        Report,
        options::{INVALID_OPTION, OPTION_RESTARTS, invalid_option, option_restarts},
    },
};

pub const RULES: &[Rule<Check>] = &[
    INVALID_OPTION.checked_by(invalid),
    Rule::ratcheted(
        "split-impossible",
        "A split by replicas meets an HTTPRoute, workers, other ports, or a canary at 0 percent.",
        split_impossible,
    ),
    Rule::warning(
        "budget-too-wide",
        "A disruption budget lets every pod of a component go at once.",
        budget_too_wide,
    ),
    OPTION_RESTARTS.checked_by(restarts),
];

fn invalid(service: &Candidate<'_>, out: &mut Report<'_>) {
    let parts = service.parts.iter().map(|part| part.view().annotations());
    invalid_option(&service.request, parts, out);
}

fn options<'a>(service: &Candidate<'a>, component: Component<'a>) -> Option<Options<'a>> {
    let options = Options::of_component(service.request.object, component);
    (service.mode() == Some(Mode::Standard)).then_some(options)
}

/// Whether an annotation asks for a split by replicas, in which the stable predictor's Service
/// reaches the canaries too.
pub fn is_split_asked(service: &Candidate<'_>) -> bool {
    options(service, service.predictor()).is_some_and(|it| it.written(&CANARY_SPLIT).is_some())
}

fn split_impossible(service: &Candidate<'_>, out: &mut Report<'_>) {
    let options = options(service, service.predictor());
    let Some(asked) = options.and_then(|it| it.written(&CANARY_SPLIT)) else {
        return;
    };
    // The pods are resolved here because the ratchet runs this rule on the stored version too,
    // which has had no trial.
    let request = service.request;
    let (resolved, _) = survey(request.object, Mode::Standard, request.context());
    for (at, message) in split::conflicts(service.view, *asked, request.config, &resolved) {
        out.add(at, message);
    }
}

fn budget_too_wide(service: &Candidate<'_>, out: &mut Report<'_>) {
    for part in service.stable() {
        let written = options(service, **part).and_then(|it| it.written(&MAX_UNAVAILABLE));
        let Some(written) = written else { continue };
        let least = part.view().min_replicas().get().unwrap_or(1).max(1);
        let allowance = MAX_UNAVAILABLE.read(written.text());
        if allowance.is_ok_and(|it| it.of(least) >= least) {
            let message = format!(
                "lets every pod of the {} be evicted at once, as it may have only {least}; raise \
                 its minReplicas, or lower this",
                part.role
            );
            out.add(written, message);
        }
    }
}

fn restarts(service: &Candidate<'_>, out: &mut Report<'_>) {
    let parts = service.stable().filter_map(|part| {
        let stored = service::component(service.request.old?, part.role)?;
        Some((stored.view().annotations(), part.view().annotations()))
    });
    option_restarts(&service.request, parts, out);
}
