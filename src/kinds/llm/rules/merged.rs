//! The rules that judge a service once it is merged with the configs that exist at admission.

use crate::{
    kinds::llm::{
        convert, devices,
        input::PlanInput,
        merge,
        merged::Merged,
        names,
        router::{marks, territory},
        scheduler::children::Binding,
        view::{Llm, Spec},
    },
    object::{FieldPath, Kind, Rule},
    plan::Observed,
    rules::{
        Report, Request, Subject,
        general::{API_MISSING, PROTECTION_IGNORED},
    },
};
use serde_json::Value;

type Check = fn(&WithConfigs<'_>, &mut Report<'_>);

pub const RULES: &[Rule<Check>] = &[
    PROTECTION_IGNORED.checked_by(protection_ignored),
    Rule::ratcheted(
        "llm-route-forbidden",
        "On a Gateway of another namespace, a route takes a host, a path or a model that is not its \
         namespace's own, and its writer may not create HTTPRoutes.",
        route_forbidden,
    ),
    Rule::warning(
        "llm-scheduler-unbound",
        "The writer may not bind `system:auth-delegator`, so the scheduler cannot check who asks for \
         its metrics.",
        scheduler_unbound,
    ),
    API_MISSING.checked_by(api_missing),
    Rule::warning(
        "llm-never-ready",
        "A service has a scheduler and no route, so no Gateway will accept its pool.",
        never_ready,
    ),
];

/// A service under review, and its spec merged with the presets and configs that exist now.
pub struct WithConfigs<'a> {
    request: Request<'a>,
    /// The merged spec, or `None` if the merge fails. The trial reports why.
    merged: Option<Merged>,
}

impl<'a> WithConfigs<'a> {
    pub fn new(request: Request<'a>) -> WithConfigs<'a> {
        let stored = convert::to_stored(request.object);
        WithConfigs {
            request,
            merged: merge::resolve(Llm::of(&stored), request.context()).ok(),
        }
    }

    fn service(&self) -> Llm<'a> {
        Llm::of(self.request.object)
    }

    /// Returns the merged spec, or the service's own if it cannot be merged.
    fn spec(&self) -> Spec<'_> {
        let merged = self.merged.as_ref();
        merged.map_or(self.service().spec(), |merged| Spec::of(&merged.spec))
    }
}

impl Subject for WithConfigs<'_> {
    fn object(&self) -> &Value {
        self.request.object
    }

    fn stored(&self) -> Option<Self> {
        Some(WithConfigs::new(self.request.stored()?))
    }
}

fn protection_ignored(subject: &WithConfigs<'_>, out: &mut Report<'_>) {
    for mark in marks::ignored(subject.service(), subject.spec()) {
        out.obstacle(&mark);
    }
}

fn route_forbidden(subject: &WithConfigs<'_>, out: &mut Report<'_>) {
    let Some(merged) = &subject.merged else {
        return;
    };
    let (stored, observed) = (
        convert::to_stored(subject.request.object),
        Observed::default(),
    );
    let input = PlanInput::new(
        Llm::of(&stored),
        merged,
        &observed,
        subject.request.context(),
    );
    for taken in territory::ungranted(territory::asked(input), input) {
        let obstacle = territory::forbidden(&taken.0, input.namespace());
        out.add_as(taken, obstacle.path, obstacle.message);
    }
}

fn scheduler_unbound(subject: &WithConfigs<'_>, out: &mut Report<'_>) {
    let Some(merged) = &subject.merged else {
        return;
    };
    let binding = Binding::of(subject.service(), merged, subject.request.config);
    if binding == Binding::Withheld && subject.spec().scheduler().is_own() {
        let message = "gets no new binding to system:auth-delegator, since its writer may not make one, so it \
                       routes requests but serves no metrics; ask the cluster's administrator to bind its account";
        out.add(subject.service().spec().scheduler(), message);
    }
}

fn api_missing(subject: &WithConfigs<'_>, out: &mut Report<'_>) {
    let catalog = subject.request.facts.catalog();
    let mut need = |kind: Kind, is_needed: bool, at: FieldPath| {
        if is_needed && catalog.lacks(kind) {
            let provider = kind.provider();
            out.add(
                at,
                format!(
                    "needs the kind {kind}, which this cluster does not serve; install {provider}"
                ),
            );
        }
    };
    let spec = subject.spec();
    for (stage, at) in spec
        .stages()
        .zip(["spec", "spec.prefill"].map(FieldPath::new))
    {
        let variant = stage.scaling().wva();
        need(
            Kind::LeaderWorkerSet,
            stage.worker().is_set(),
            at.field("worker"),
        );
        need(
            Kind::VariantAutoscaling,
            variant.is_set(),
            at.field("scaling"),
        );
        need(
            Kind::ScaledObject,
            variant.keda().is_set(),
            at.field("scaling"),
        );
    }
    let router = FieldPath::new("spec.router");
    need(
        Kind::HttpRoute,
        spec.router().route().is_set(),
        router.field("route"),
    );
    let needs_pool = spec.scheduler().is_set() && catalog.lacks(Kind::AlphaInferencePool);
    need(Kind::InferencePool, needs_pool, router.field("scheduler"));
    let claims = devices::class(subject.service()).is_some();
    need(
        Kind::DeviceClaimTemplate,
        claims,
        FieldPath::annotation(names::DEVICE_CLASS),
    );
}

fn never_ready(subject: &WithConfigs<'_>, out: &mut Report<'_>) {
    let router = subject.spec().router();
    if subject.merged.is_some() && router.scheduler().is_set() && router.route().is_missing() {
        let message = "has no route, so no Gateway will accept its pool, and the service is never \
                       Ready; add router.route";
        out.add(subject.service().spec().scheduler(), message);
    }
}
