//! The plan for an LLMInferenceService: its children, in the order in which they depend on each
//! other, and its status.

use super::{
    certificate,
    conditions::{self, COMBINED, ROUTER, SCHEDULER, WORKLOADS},
    convert, health,
    input::{Children, PlanInput},
    merge,
    merged::Merged,
    names, presets,
    router::{
        held::{self, Knowledge},
        routing::{Fault, Routing},
    },
    scaling,
    scheduler::{self, children::Binding},
    stage::Stage,
    view::Llm,
    workloads,
};
use crate::{
    config::OciMode,
    json::Json,
    object::{Kind, Obstacle, outline, reasons},
    plan::{
        Conditions, Context, Event, Observed, Plan, State, Verdict,
        claims::Contest,
        event::{self, events},
        rollout::{self, LATEST},
    },
    workload::ca_bundle,
};
use serde_json::{Value, json};

pub fn plan(service: &Value, observed: &Observed, cx: Context<'_>) -> Plan {
    if let Some(obstacle) = outline::obstacle(service) {
        return Plan::unread(service, obstacle, observed);
    }
    let service = convert::to_stored(service);
    let service = Llm::of(&service);
    let mut draft = Draft::new(service, observed, cx);
    let merged = merge::resolve(service, cx);
    if service.is_stopped() {
        draft.stop(merged.ok());
    } else {
        if let Err((condition, obstacle)) = draft.run(&merged) {
            draft.hinder(condition, obstacle);
        }
        draft.follow_route(merged.ok());
        draft.add_up();
    }
    draft.finish()
}

/// A service's plan while it is being made. It starts from the stored status, since that holds the
/// pinned presets, and whatever this reconcile cannot work out anew.
struct Draft<'a> {
    service: Llm<'a>,
    observed: &'a Observed,
    cx: Context<'a>,
    plan: Plan,
    conditions: Conditions,
    /// The first failure of this reconcile: an obstacle, or a child that could not be written.
    hindrance: Option<Verdict>,
    /// Why the service serves without a route, or without the protection that it asks for.
    remark: Option<Verdict>,
    /// The message about hosts, paths or model names that the service's route does not get, because
    /// other routes claimed them first.
    loss: Option<Verdict>,
    /// How the roll-out of each workload stands.
    rollouts: Vec<Verdict>,
}

impl<'a> Draft<'a> {
    fn new(service: Llm<'a>, observed: &'a Observed, cx: Context<'a>) -> Draft<'a> {
        let mut status = service.status().json().clone();
        presets::pin(&mut status, &cx.config.llm);
        let mut conditions = Conditions::stored(&status);
        conditions.unset(LATEST);
        Draft {
            service,
            observed,
            cx,
            plan: Plan {
                status,
                ..Plan::default()
            },
            conditions,
            hindrance: None,
            remark: None,
            loss: None,
            rollouts: Vec::new(),
        }
    }

    fn note_configs(&mut self, merged: &Merged) {
        self.conditions.set(COMBINED, Verdict::yes());
        self.plan.status.unset("appliedConfigs");
        if !merged.applied.is_empty() {
            self.plan
                .status
                .set("appliedConfigs", merged.applied.clone());
        }
    }

    /// Plans a stopped service, which has no children. `merged` is optional, since a missing config
    /// or preset must not keep a service from releasing its GPUs.
    fn stop(&mut self, merged: Option<Merged>) {
        self.conditions = Conditions::default();
        for condition in ["Ready", LATEST, WORKLOADS, ROUTER] {
            self.conditions.set(condition, Verdict::stopped());
        }
        merged.iter().for_each(|merged| self.note_configs(merged));
        for key in ["address", "addresses", "router", "workloads"] {
            self.plan.status.unset(key);
        }
        Contest::default().write(&mut self.plan.status);
    }

    /// Handles a live HTTPRoute that the plan did not render: withdraws it if the spec no longer
    /// asks for it, or else moves it to the Gateways that the spec now names.
    fn follow_route(&mut self, merged: Option<Merged>) {
        let (merged, knowledge) = match merged {
            Some(merged) => (merged, Knowledge::Merged),
            None => match merge::asked(self.service, self.cx) {
                (spec, true) => (Merged::partly(spec), Knowledge::Asked),
                (spec, false) => (Merged::partly(spec), Knowledge::Partial),
            },
        };
        let input = PlanInput::new(self.service, &merged, self.observed, self.cx);
        held::follow(&mut self.plan, input, knowledge);
    }

    fn run(&mut self, merged: &Result<Merged, Vec<Obstacle>>) -> Result<(), Fault> {
        self.watch_over(|slot, observed| observed.children.contains_key(&slot.id));
        self.check_image_volumes();
        let merged = merged
            .as_ref()
            .map_err(|all| (COMBINED, joined(all.clone())))?;
        let input = PlanInput::new(self.service, merged, self.observed, self.cx);
        let settings = scheduler::settings::given(input).map_err(|it| (COMBINED, it))?;
        self.note_configs(merged);
        self.serve(input).map_err(|it| (WORKLOADS, it))?;

        let routing = Routing::of(input)?;
        self.remark = routing.lack();
        self.loss = routing.loss();
        let binding = Binding::of(self.service, merged, self.cx.config);
        if binding == Binding::Withheld && input.spec.scheduler().is_own() {
            let live = self.observed.children.keys();
            self.plan
                .held
                .extend(live.filter(|id| id.0 == Kind::ClusterRoleBinding).cloned());
        }
        let scheduler = scheduler::children::all(settings.as_deref(), binding, input);
        self.want(scheduler.map_err(|it| (SCHEDULER, it))?);
        self.want(Vec::from_iter(
            routing.own.clone().map(|it| (Kind::HttpRoute, it)),
        ));
        routing.report(&mut self.plan.status, &mut self.conditions, input)?;
        if let Some(loss) = &self.loss
            && !self.service.is_observed()
        {
            self.plan
                .events
                .push(Event::warning(&loss.reason, &loss.message));
        }
        let service = json!({"kind": Kind::Service.name(), "name": names::service(input.name())});
        let mut workloads = json!({"service": service});
        for slot in health::slots(input.name())
            .iter()
            .filter(|it| it.is_wanted(input))
        {
            slot.add_to(&mut workloads, self.observed);
        }
        self.plan.status.set("workloads", workloads);
        Ok(())
    }

    /// Plans the model servers and all that they need, and sets their conditions.
    fn serve(&mut self, input: PlanInput<'_>) -> Result<(), Obstacle> {
        self.plan
            .config_maps
            .extend(ca_bundle::copy_for(input.namespace(), self.cx)?);
        let mut servers = workloads::children(input)?;
        // If the cluster lacks a kind that the new pods need, to be made or to get their devices,
        // the workloads that serve are held.
        if servers.iter().any(|it| self.cx.facts.catalog().lacks(it.0)) {
            self.plan.hold_all(self.observed);
            servers.retain(|(kind, _)| *kind != Kind::Deployment);
        }
        if let Some((secret, order)) = certificate::secret(input)? {
            self.want(vec![(Kind::Secret, secret)]);
            self.plan.certificate = order;
        }
        self.want(servers);
        self.watch_over(|slot, _| slot.is_wanted(input));

        let scalers = [conditions::MAIN_SCALING, conditions::PREFILL_SCALING];
        scalers.iter().for_each(|it| self.conditions.unset(it));
        for ((stage, spec), condition) in Stage::all_in(input.spec).zip(scalers) {
            if let Some(verdict) = scaling::verdict(stage, spec, input) {
                self.conditions.set(condition, verdict);
            }
        }
        let mut children = Children::new();
        let outcome = scaling::add_children(&mut children, input);
        self.want(children);
        outcome
    }

    fn want(&mut self, children: Children) {
        let failure = self.plan.want(children, self.observed, self.cx);
        self.hindrance = self.hindrance.take().or(failure);
    }

    /// Sets the condition of each workload for which `counts` holds, and removes the other
    /// workloads' conditions.
    fn watch_over(&mut self, counts: impl Fn(&health::Slot, &Observed) -> bool) {
        self.rollouts.clear();
        for slot in health::slots(self.service.name()) {
            self.conditions.unset(slot.condition);
            if counts(&slot, self.observed) {
                let health = slot.health(self.observed);
                self.conditions.set(slot.condition, health.ready);
                self.rollouts.push(health.latest);
            }
        }
    }

    fn check_image_volumes(&mut self) {
        const ON_BY_DEFAULT: u32 = 35;
        let storage = self.cx.config.storage.get();
        let is_used = storage.is_ok_and(|it| it.oci_mode == Some(OciMode::Native));
        let minor = self.cx.facts.catalog().kubernetes_minor;
        self.conditions.unset(conditions::IMAGE_VOLUMES);
        if let Some(minor) = minor.filter(|minor| is_used && *minor < ON_BY_DEFAULT) {
            let message = format!(
                "Image volumes need Kubernetes 1.33 with the ImageVolume gate, or 1.35, and this \
                 is 1.{minor}"
            );
            let doubt = Verdict::waiting(reasons::IMAGE_VOLUME_UNSUPPORTED, &message);
            self.conditions.set(conditions::IMAGE_VOLUMES, doubt);
        }
    }

    /// Records the obstacle that stopped the plan, and holds every live child as it is.
    fn hinder(&mut self, condition: &'static str, obstacle: Obstacle) {
        self.plan.hold_all(self.observed);
        let verdict = rollout::hindered(&obstacle);
        // A fact that usher has yet to read says nothing of the service, so it sets no condition.
        if verdict.is_false() && condition != WORKLOADS {
            self.conditions.set(condition, verdict.clone());
        }
        if verdict.is_false() && condition == COMBINED {
            self.plan.status.unset("appliedConfigs");
        }
        self.hindrance = Some(verdict);
        self.plan.obstacle = Some(obstacle);
    }

    fn add_up(&mut self) {
        let hindrance = self.hindrance.clone();
        let workloads = conditions::worst(&self.conditions, &conditions::OF_WORKLOADS);
        let workloads = workloads.or(hindrance.clone()).unwrap_or_default();
        let router = conditions::worst(&self.conditions, &conditions::OF_ROUTER);
        // A router that was never looked at is not ready.
        let unseen = self
            .plan
            .obstacle
            .as_ref()
            .map(|_| self.conditions.get(ROUTER));
        let router = router.or(unseen).unwrap_or_else(Verdict::yes);
        let running = Verdict::worst([workloads.clone(), router.clone()]);
        self.conditions.set(WORKLOADS, workloads);
        self.conditions.set(ROUTER, router);

        let latest = hindrance.clone();
        let latest = latest.unwrap_or_else(|| Verdict::worst(self.rollouts.drain(..)));
        let bundle = self.plan.config_maps.first().map(|map| map.object.name());
        let bundle = bundle.and_then(|name| self.observed.failure(Kind::ConfigMap, name));
        let remark = self.observed.remark().or(bundle).or(self.remark.as_ref());
        let ready = match (hindrance, remark) {
            (Some(doubt), _) if running.is_true() && !doubt.is_false() => {
                doubt.with_state(State::True)
            }
            (Some(hindrance), _) => hindrance,
            (None, Some(remark)) => remark.with_state(running.state),
            (None, None) if running.is_true() && !latest.is_true() => {
                rollout::serving_meanwhile(&latest)
            }
            (None, None) if running.is_true() => self.loss.clone().unwrap_or(running),
            (None, None) => running,
        };
        self.conditions.set("Ready", ready);
        if !latest.is_true() {
            self.conditions.set(LATEST, latest);
        }
    }

    fn finish(mut self) -> Plan {
        let Draft {
            service, observed, ..
        } = self;
        let before = Verdict::of(service.json());
        let ready = self.conditions.get("Ready");
        let news = events(
            Kind::LlmService.name(),
            &before,
            &ready,
            self.hindrance.is_some(),
        );
        self.plan.events.extend(news);
        self.conditions.write(&mut self.plan.status, &observed.now);
        event::add_failure(
            &mut self.plan.events,
            service.status().json(),
            &self.plan.status,
        );
        self.plan.acknowledge(service.json(), observed);
        self.plan
    }
}

/// Returns the first obstacle, with the others appended to its message.
fn joined(all: Vec<Obstacle>) -> Obstacle {
    let together = all.into_iter().reduce(|mut first, next| {
        first.message += &format!(". Also {next}");
        first
    });
    let unknown = || {
        Obstacle::new(
            reasons::COMBINE_BASE_ERROR,
            Default::default(),
            "is invalid",
        )
    };
    together.unwrap_or_else(unknown)
}
