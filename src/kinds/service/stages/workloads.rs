//! The children that run a service's components and canaries.

use super::{input::PlanInput, resolution::Resolution};
use crate::{
    json::Json,
    kinds::service::{budget, pods::components::MOST_CANARIES, split},
    object::{
        Kind, Mode, Obstacle, is_stopped, keys, names,
        options::{CANARY_SPLIT, Options},
        service::{self, Component, Role},
        view::{ComponentStatus, Object},
    },
    plan::{
        ChildKind, Plan, Verdict,
        child_kinds::BUDGET_READY,
        exposure::{is_public, keep_inside},
        readiness,
    },
    workload::{Workload, host::valid_host, knative, standard},
};
use serde_json::{Value, json};

pub struct Workloads {
    /// A partial plan, with only the children that this stage wants, holds or withdraws.
    pub wanted: Plan,
    pub components: Vec<ComponentWork>,
    pub canaries: Vec<CanaryWork>,
    /// The first reason why something could not be rendered.
    pub obstacle: Option<Obstacle>,
    /// The failure of the first child that could not be written.
    pub failure: Option<Verdict>,
    /// Whether the service's PodDisruptionBudgets exist, if it wants or has any. The service serves
    /// without them.
    pub budget: Option<Verdict>,
}

pub struct ComponentWork {
    pub role: Role,
    pub name: String,
    /// The name of the workers' Deployment, if the component spans nodes.
    pub workers: Option<String>,
    /// The component's entry in `status.components`, updated to follow Knative's revisions.
    pub record: Value,
    pub outcome: Outcome,
}

pub enum Outcome {
    /// ModelMesh runs the component.
    OnMesh,
    Stopped,
    /// Nothing was rendered for the component, so whatever runs stays as it is.
    Untouched,
    /// The component's pods were resolved, but no children can be made of them.
    Failed,
    Wanted {
        /// The component's own host. It is set only in Standard mode.
        host: Option<String>,
        /// Why a child that the component needs in order to serve could not be written.
        failure: Option<Verdict>,
    },
}

pub struct CanaryWork {
    /// The canary's name as the user wrote it, in its `predictor.name`.
    pub label: String,
    pub name: String,
    pub share: i64,
    pub fault: Option<Verdict>,
}

pub fn plan(input: PlanInput<'_>, resolution: &Resolution) -> Workloads {
    let mut workloads = Workloads {
        wanted: Plan::default(),
        components: Vec::new(),
        canaries: Vec::new(),
        obstacle: resolution.resolved.obstacle.clone(),
        failure: resolution.failure.clone(),
        budget: None,
    };
    for component in service::components(input.service.json()) {
        workloads.add_component(input, resolution, component);
    }
    let mut children = input.observed.children.keys();
    if resolution.resolved.components.is_empty() {
        workloads.budget = Verdict::find(input.service.status().json(), BUDGET_READY);
    } else if children.any(|(kind, _)| *kind == Kind::DisruptionBudget) {
        workloads.budget.get_or_insert_with(Verdict::yes);
    }
    if input.mode == Mode::Standard {
        let canaries = input
            .service
            .spec()
            .canary()
            .iter()
            .zip(service::canaries(input.service.json()));
        for (index, (entry, canary)) in canaries.take(MOST_CANARIES).enumerate() {
            let name = canary.workload_name(input.service.name());
            let fault = resolution
                .resolved
                .canaries
                .get(index)
                .and_then(|pods| workloads.want_canary(input, canary, pods));
            workloads.canaries.push(CanaryWork {
                label: canary.view().name().text().to_owned(),
                name,
                share: entry.traffic_percent().get().unwrap_or(0).clamp(0, 100),
                fault,
            });
        }
    }
    workloads
}

impl ComponentWork {
    /// Returns the names of the component's Deployments in Standard mode: its own and its workers'.
    pub fn deployments(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.workers)
    }
}

impl Workloads {
    pub fn budget_fault(&self) -> Option<&Verdict> {
        self.budget.as_ref().filter(|budget| budget.is_false())
    }

    fn add_component(
        &mut self,
        input: PlanInput<'_>,
        resolution: &Resolution,
        component: Component<'_>,
    ) {
        let service = input.service;
        let pods = resolution.resolved.pods_of(component);
        let role = component.role;
        let stored = service.status().components().get(role.as_str()).if_set();
        let workers = || names::worker(&format!("{}-predictor", service.name()));
        let mut work = ComponentWork {
            role,
            name: input.name_of(component),
            workers: component.view().worker_spec().is_set().then(workers),
            record: stored.map_or_else(|| json!({}), |record| record.json().clone()),
            outcome: Outcome::Untouched,
        };
        let outcome = match (input.mode, pods) {
            (Mode::ModelMesh, _) if role == Role::Predictor => Ok(Outcome::OnMesh),
            (_, Some(pods)) if is_stopped(&pods.annotations) => Ok(Outcome::Stopped),
            (Mode::Standard, Some(pods)) => standard_children(input, resolution, component, pods)
                .and_then(|children| self.want_standard(input, &work, pods, children)),
            (Mode::Standard, None) => Ok(Outcome::Untouched),
            (Mode::Knative | Mode::ModelMesh, _) => {
                self.want_knative(input, &mut work, pods, resolution.hides(input, component))
            }
        };
        work.outcome = outcome.unwrap_or_else(|obstacle| {
            self.obstacle.get_or_insert(obstacle);
            Outcome::Failed
        });
        self.components.push(work);
    }

    /// Adds a child to the plan. Returns the failure if the child cannot be written.
    fn want(&mut self, input: PlanInput<'_>, kind: Kind, child: Value) -> Option<Verdict> {
        let failure = self
            .wanted
            .want(vec![(kind, child)], input.observed, input.cx);
        if self.failure.is_none() {
            self.failure.clone_from(&failure);
        }
        failure
    }

    fn want_standard(
        &mut self,
        input: PlanInput<'_>,
        work: &ComponentWork,
        pods: &Workload,
        children: Vec<(Kind, Value)>,
    ) -> Result<Outcome, Obstacle> {
        let PlanInput {
            service,
            observed,
            cx,
            ..
        } = input;
        let config = cx.config.ingress.get()?;
        let host = valid_host(
            &work.name,
            service.namespace(),
            &pods.labels,
            &pods.annotations,
            config,
        )?;
        let mut failure = None;
        for (kind, child) in children {
            if kind == Kind::DisruptionBudget {
                let fault = self.wanted.want(vec![(kind, child)], observed, cx);
                self.budget = Some(Verdict::worst(self.budget.take().into_iter().chain(fault)));
                continue;
            }
            let own = self.want(input, kind, child);
            // Pods still serve without their autoscaler, so its failure holds back no route.
            if !ChildKind::of(kind).is_auxiliary() {
                failure = failure.or(own);
            }
        }
        let is_rolled_out = |name: &String| {
            observed
                .get(Kind::Deployment, name)
                .is_some_and(readiness::is_rolled_out)
        };
        if work.workers.is_some() && !work.deployments().all(is_rolled_out) {
            // The previous generation's head and workers still find each other by their own
            // Services.
            let earlier = observed
                .children
                .iter()
                .filter(|(_, child)| child.label(keys::NODE_ROLE).is_some());
            self.wanted.held.extend(earlier.map(|(id, _)| id.clone()));
        }
        Ok(Outcome::Wanted {
            host: Some(host),
            failure,
        })
    }

    fn want_knative(
        &mut self,
        input: PlanInput<'_>,
        work: &mut ComponentWork,
        pods: Option<&Workload>,
        is_hidden: bool,
    ) -> Result<Outcome, Obstacle> {
        if let Some(live) = input.observed.get(Kind::KnativeService, &work.name) {
            if is_hidden && is_public(Kind::KnativeService, live) {
                self.wanted
                    .withdraw((Kind::KnativeService, work.name.clone()));
            }
            readiness::follow_revisions(&mut work.record, Object::of(live).status().json());
        }
        let Some(pods) = pods else {
            return Ok(Outcome::Untouched);
        };
        let rolled_out = ComponentStatus::of(&work.record).latest_rolled_out_revision();
        let mut child =
            knative::component(pods, rolled_out.filled(), input.service.json(), input.cx)?;
        if is_hidden {
            keep_inside(&mut child);
        }
        Ok(Outcome::Wanted {
            host: None,
            failure: self.want(input, Kind::KnativeService, child),
        })
    }

    /// Adds a canary's children to the plan, and returns the canary's fault if it has one. That
    /// fault does not make the service unready.
    fn want_canary(
        &mut self,
        input: PlanInput<'_>,
        canary: Component<'_>,
        pods: &Result<Workload, Obstacle>,
    ) -> Option<Verdict> {
        let pods = pods.as_ref().map_err(Clone::clone);
        match pods.and_then(|pods| own_children(input, canary, pods)) {
            Ok(children) => self.wanted.want(children, input.observed, input.cx),
            Err(obstacle) => {
                let name = canary.workload_name(input.service.name());
                let all = Kind::CHILDREN.iter().map(|kind| (*kind, name.clone()));
                self.wanted.held.extend(all);
                Some(Verdict::from(&obstacle))
            }
        }
    }
}

/// Returns the children that both a component and a canary get, such as the Deployment and the
/// Service.
fn own_children(
    input: PlanInput<'_>,
    component: Component<'_>,
    pods: &Workload,
) -> Result<Vec<(Kind, Value)>, Obstacle> {
    let options = Options::of_component(input.service.json(), component);
    standard::children(pods, options, input.observed, input.cx)
}

fn standard_children(
    input: PlanInput<'_>,
    resolution: &Resolution,
    component: Component<'_>,
    pods: &Workload,
) -> Result<Vec<(Kind, Value)>, Obstacle> {
    let mut children = own_children(input, component, pods)?;
    if component.role == Role::Predictor && splits_by_replicas(input, resolution)? {
        let selector = budget::selector(input.service.name(), Role::Predictor);
        let address = children.iter_mut().find(|(kind, _)| *kind == Kind::Service);
        if let Some((_, address)) = address {
            address.at("spec").set("selector", selector);
        }
    }
    let budget = budget::child_for(input.service.json(), component, pods)?;
    children.extend(budget.map(|budget| (Kind::DisruptionBudget, budget)));
    Ok(children)
}

/// Whether the stable predictor's Service is to select the canaries' pods too. Admission refuses
/// such a split if it cannot be made. If it has become impossible since then, this is false.
fn splits_by_replicas(input: PlanInput<'_>, resolution: &Resolution) -> Result<bool, Obstacle> {
    let service = input.service;
    let options = Options::of_component(service.json(), service::predictor(service.json()));
    options.get(&CANARY_SPLIT)?;
    Ok(options.written(&CANARY_SPLIT).is_some_and(|asked| {
        !service.spec().canary().is_empty()
            && split::conflicts(service, *asked, input.cx.config, &resolution.resolved).is_empty()
    }))
}
