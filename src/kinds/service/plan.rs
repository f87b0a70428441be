//! The plan for an InferenceService.

use super::{
    model_status,
    pods::{Resolved, components::MOST_CANARIES, resolve},
    routes::{hosts, routing::Routing},
};
use crate::{
    json::{Json, only},
    object::{
        FieldPath, Kind, Mode, Obstacle, is_stopped, keys, names, outline, reasons,
        service::{self, Role},
    },
    plan::{
        Conditions, ConfigMap, Context, Event, Observed, Plan, State, Verdict, child,
        event::events, missing_api, readiness,
    },
    text::quoted,
    workload::{Workload, host, knative, standard},
};
use serde_json::{Value, json};
use std::collections::BTreeMap;

struct Planner<'a> {
    service: &'a Value,
    mode: Mode,
    observed: &'a Observed,
    cx: Context<'a>,
    plan: Plan,
    conditions: Conditions,
    readiness: BTreeMap<Role, Verdict>,
    /// The first child that could not be written.
    failure: Option<Verdict>,
}

/// Whether another controller does all the work for this service.
pub fn is_left_to_mesh(service: &Value, mode: Mode) -> bool {
    mode == Mode::ModelMesh && service["spec"]["transformer"].is_null()
}

pub fn plan(service: &Value, observed: &Observed, cx: Context<'_>) -> Plan {
    if let Some(obstacle) = outline::obstacle(service) {
        return Plan::unread(service, obstacle, observed);
    }
    let mode = cx.config.mode_of(service);
    let mut planner = Planner {
        service,
        mode: mode.clone().unwrap_or(Mode::Standard),
        observed,
        cx,
        plan: Plan {
            status: service["status"].clone(),
            ..Plan::default()
        },
        conditions: Conditions::default(),
        readiness: BTreeMap::new(),
        failure: None,
    };
    match mode {
        Err(obstacle) => {
            planner.plan.hold_all(observed);
            planner.halt(Verdict::from(&obstacle));
            planner.plan.obstacle = Some(obstacle);
        }
        Ok(mode) => {
            planner.plan.status.set("deploymentMode", mode.as_str());
            if is_left_to_mesh(service, mode) {
                return left_to_mesh(planner.plan, observed);
            }
            planner.run();
        }
    }
    planner.finish()
}

/// The mesh's controller writes the status. Until it has, the object says who is awaited.
fn left_to_mesh(mut plan: Plan, observed: &Observed) -> Plan {
    if Verdict::find(&plan.status, "Ready").is_none() {
        let mut conditions = Conditions::default();
        conditions.set(
            "Ready",
            Verdict::waiting(reasons::MODEL_MESH, "Waiting for the ModelMesh controller"),
        );
        conditions.write(&mut plan.status, &observed.now);
    }
    plan
}

/// `Predictor`, as it starts the name of a condition.
fn title(role: Role) -> &'static str {
    match role {
        Role::Predictor => "Predictor",
        Role::Transformer => "Transformer",
        Role::Explainer => "Explainer",
    }
}

impl Planner<'_> {
    fn run(&mut self) {
        let stopped = is_stopped(&self.service["metadata"]["annotations"]);
        if self.mode == Mode::Knative
            && self.cx.facts.catalog().lacks(Kind::KnativeService)
            && !stopped
        {
            self.plan.hold_all(self.observed);
            return self.halt(missing_api(Kind::KnativeService));
        }
        let frozen = self.is_frozen();
        let mut resolved = resolve(self.service, self.mode, self.cx);
        if let Err(obstacle) = self.config_maps() {
            resolved.components = Vec::new();
            resolved.canaries = Vec::new();
            resolved.obstacle = Some(obstacle);
        }
        if stopped && self.mode != Mode::ModelMesh {
            self.plan.status = only(&self.plan.status, &["deploymentMode", "conditions"]);
        }
        if resolved.runtime.is_none()
            && resolved.obstacle.is_none()
            && !frozen
            && self.mode != Mode::ModelMesh
        {
            self.plan.status.unset("clusterServingRuntimeName");
            self.plan.status.unset("servingRuntimeName");
        }
        if let Some((name, cluster_wide)) = resolved.runtime.as_ref().filter(|_| !frozen || stopped)
        {
            let used = "clusterServingRuntimeName";
            let other = "servingRuntimeName";
            let (used, other) = if *cluster_wide {
                (used, other)
            } else {
                (other, used)
            };
            self.plan.status.set(used, name.as_str());
            self.plan.status.unset(other);
        }
        if stopped {
            self.conditions.set("Stopped", Verdict::yes());
            return self.halt(Verdict::stopped());
        }
        if frozen {
            resolved.components = Vec::new();
            resolved.canaries = Vec::new();
            resolved.obstacle = None;
            self.plan.config_maps.retain(|map| map.create_only);
        }
        self.plan.obstacle = resolved.obstacle.take();
        self.components(&resolved);
        let canaries = self.canaries(&resolved);
        self.routes(&resolved.labels, canaries, frozen);
        if frozen || self.plan.obstacle.is_some() {
            self.plan.hold_all(self.observed);
        }
        let workloads = resolved.components.iter().map(|(_, workload)| workload);
        let stopped = workloads.filter(|workload| is_stopped(&workload.annotations));
        self.plan.hold_backends(
            self.observed,
            &Vec::from_iter(stopped.map(|workload| workload.name.as_str())),
        );
        self.summarize(resolved.components.is_empty());
    }

    /// With `disable-auto-update`, a service that has been ready is left as it runs. A pod that
    /// fails for a moment does not lift that, or the update would arrive at the worst time; editing
    /// the unready service does.
    fn is_frozen(&self) -> bool {
        let service = self.service;
        let status = &self.service["status"];
        let kind = if self.mode == Mode::Standard {
            Kind::Deployment
        } else {
            Kind::KnativeService
        };
        let unedited = status["observedGeneration"] == service["metadata"]["generation"];
        service.annotation(keys::DISABLE_AUTO_UPDATE) == Some("true")
            && self
                .observed
                .get(
                    kind,
                    &service::predictor(service).workload_name(service.name()),
                )
                .is_some()
            && (Verdict::ready(status).is_true()
                || (unedited
                    && status["url"].is_set()
                    && status["components"]["predictor"]["url"].is_set()))
    }

    /// Nothing runs, for one reason.
    fn halt(&mut self, verdict: Verdict) {
        for component in service::components(self.service) {
            let meshed = self.mode == Mode::ModelMesh && component.role == Role::Predictor;
            let own = if meshed {
                Verdict::find(&self.plan.status, "PredictorReady").unwrap_or_default()
            } else {
                verdict.clone()
            };
            self.conditions
                .set(&format!("{}Ready", title(component.role)), own);
        }
        self.conditions.set("IngressReady", verdict.clone());
        self.conditions.set("Ready", verdict);
    }

    fn config_maps(&mut self) -> Result<(), Obstacle> {
        let service = self.service;
        // A service that downloads nothing can do without the section.
        let source = self
            .cx
            .config
            .storage
            .get()
            .map_or("", |config| &config.ca_bundle_config_map_name);
        if !source.is_empty() {
            let found = self
                .cx
                .facts
                .object(Kind::ConfigMap, &self.cx.config.site.home, source);
            let bundle = found
                .certain()?
                .and_then(|map| map["data"]["cabundle.crt"].filled())
                .ok_or_else(|| {
                    let message = format!(
                        "the CA bundle's ConfigMap {} is missing or has no cabundle.crt; ask the \
                         cluster's administrator to add it",
                        quoted(source)
                    );
                    Obstacle::new(reasons::INVALID_CONFIG, FieldPath::new("spec"), message)
                })?;
            let metadata =
                json!({"name": keys::GLOBAL_CA_BUNDLE, "namespace": service.namespace()});
            let object = json!({
                "apiVersion": "v1",
                "kind": "ConfigMap",
                "metadata": metadata,
                "data": {"cabundle.crt": bundle},
            });
            self.plan.config_maps.push(ConfigMap {
                object,
                create_only: false,
            });
        }
        let predictor = service::predictor(service);
        if predictor.is_multi_model()
            && !predictor.implementations().is_empty()
            && self.mode != Mode::ModelMesh
        {
            let name = names::model_config(service.name());
            let mut object = child(
                Kind::ConfigMap,
                &name,
                service,
                &service["metadata"]["labels"],
                &Value::Null,
            );
            object.set("data", json!({"models.json": "[]"}));
            self.plan.config_maps.push(ConfigMap {
                object,
                create_only: true,
            });
        }
        let mut names = self.plan.config_maps.iter().map(|map| map.object.name());
        self.failure = names.find_map(|name| self.observed.failure(Kind::ConfigMap, name).cloned());
        Ok(())
    }

    fn components(&mut self, resolved: &Resolved) {
        let before = self.plan.status.unset("components").unwrap_or_default();
        for component in service::components(self.service) {
            let role = component.role;
            let name = component.workload_name(self.service.name());
            let mut entry = before
                .get(role.as_str())
                .cloned()
                .unwrap_or_else(|| json!({}));
            let workload = resolved
                .components
                .iter()
                .find(|(resolved, _)| *resolved == role)
                .map(|(_, workload)| workload);
            let verdict = match (self.mode, role) {
                (Mode::ModelMesh, Role::Predictor) => {
                    Ok(Verdict::find(&self.plan.status, "PredictorReady").unwrap_or_default())
                }
                _ if workload.is_some_and(|workload| is_stopped(&workload.annotations)) => {
                    Ok(Verdict::stopped())
                }
                (Mode::Standard, _) => self.standard(
                    &name,
                    component.spec["workerSpec"].is_set(),
                    workload,
                    &mut entry,
                ),
                _ => self.knative(role, &name, workload, &mut entry),
            };
            let verdict = verdict.unwrap_or_else(|obstacle| {
                Verdict::from(&*self.plan.obstacle.get_or_insert(obstacle))
            });
            self.conditions
                .set(&format!("{}Ready", title(role)), verdict.clone());
            self.readiness.insert(role, verdict);
            self.plan.status.at("components").set(role.as_str(), entry);
        }
        if self.mode == Mode::Knative {
            for (summary, part) in [
                ("RoutesReady", route_condition as fn(Role) -> String),
                ("LatestDeploymentReady", configuration_condition),
            ] {
                let verdict = Verdict::worst(
                    self.readiness
                        .keys()
                        .map(|role| self.conditions.get(&part(*role))),
                );
                self.conditions.set(summary, verdict);
            }
        }
    }

    fn want(&mut self, children: Vec<(Kind, Value)>) -> Option<Verdict> {
        let failure = self.plan.want(children, self.observed, self.cx);
        self.failure = self.failure.take().or(failure.clone());
        failure
    }

    fn standard(
        &mut self,
        name: &str,
        multi_node: bool,
        wanted: Option<&Workload>,
        entry: &mut Value,
    ) -> Result<Verdict, Obstacle> {
        let mut deployments = vec![name.to_owned()];
        deployments.extend(
            multi_node.then(|| names::worker(&format!("{}-predictor", self.service.name()))),
        );
        let observed = self.observed;
        let live = || {
            deployments
                .iter()
                .map(|name| (name, observed.get(Kind::Deployment, name)))
        };
        let verdict = Verdict::worst(live().map(|(name, live)| readiness::deployment(name, live)));
        let Some(wanted) = wanted else {
            return Ok(verdict);
        };
        let host = host::valid_host(
            name,
            self.service.namespace(),
            &wanted.labels,
            &wanted.annotations,
            self.cx.config.ingress.get()?,
        )?;
        let mut failure = None;
        for (kind, child) in standard::children(wanted, self.service, observed, self.cx)? {
            // Pods that nothing scales still serve, so they get their routes.
            failure = failure.or(self
                .want(vec![(kind, child)])
                .filter(|_| matches!(kind, Kind::Deployment | Kind::Service)));
        }
        if multi_node && !live().all(|(_, live)| live.is_some_and(readiness::is_rolled_out)) {
            // The nodes of the generation before still find each other by their own Services.
            let earlier = observed
                .children
                .iter()
                .filter(|(_, child)| child.label(keys::NODE_ROLE).is_some());
            self.plan.held.extend(earlier.map(|(id, _)| id.clone()));
        }
        if verdict.is_true() {
            entry.set("url", format!("http://{host}"));
        }
        Ok(failure.unwrap_or(verdict))
    }

    fn knative(
        &mut self,
        role: Role,
        name: &str,
        wanted: Option<&Workload>,
        entry: &mut Value,
    ) -> Result<Verdict, Obstacle> {
        let live = self.observed.get(Kind::KnativeService, name);
        if let Some(live) = live {
            readiness::follow_revisions(entry, &live["status"]);
        }
        self.conditions.set(
            &route_condition(role),
            readiness::knative(name, live, "RoutesReady"),
        );
        self.conditions.set(
            &configuration_condition(role),
            readiness::knative(name, live, "ConfigurationsReady"),
        );
        let wanted = wanted.map(|wanted| {
            knative::component(
                wanted,
                entry["latestRolledoutRevision"].filled(),
                self.service,
                self.cx,
            )
        });
        let failure = wanted
            .transpose()?
            .and_then(|service| self.want(vec![(Kind::KnativeService, service)]));
        Ok(failure.unwrap_or_else(|| readiness::knative(name, live, "Ready")))
    }

    /// Returns the canaries that can take their share. One that cannot does not make the service
    /// unready.
    fn canaries(&mut self, resolved: &Resolved) -> Vec<(String, i64)> {
        self.plan.status.unset("canaryStatuses");
        let mut shares = Vec::new();
        let mut verdicts = Vec::new();
        let canaries = service::canaries(self.service)
            .take(MOST_CANARIES)
            .filter(|_| self.mode == Mode::Standard);
        for (index, canary) in canaries.enumerate() {
            let name = canary.workload_name(self.service.name());
            let children = resolved.canaries.get(index).map(|canary| {
                standard::children(
                    canary.as_ref().map_err(Clone::clone)?,
                    self.service,
                    self.observed,
                    self.cx,
                )
            });
            let fault = match children {
                Some(Ok(children)) => self.plan.want(children, self.observed, self.cx),
                Some(Err(obstacle)) => {
                    self.plan
                        .held
                        .extend(Kind::CHILDREN.iter().map(|kind| (*kind, name.clone())));
                    Some(Verdict::from(&obstacle))
                }
                None => None,
            };
            let ready = self
                .observed
                .get(Kind::Deployment, &name)
                .is_some_and(|live| live["status"]["availableReplicas"].as_i64() > Some(0));
            let share = self.service["spec"]["canary"][index]["trafficPercent"]
                .as_i64()
                .unwrap_or(0)
                .clamp(0, 100);
            self.plan.status.list("canaryStatuses").push(json!({
                "name": canary.spec["name"].text(),
                "ready": ready,
                "trafficPercent": share,
            }));
            verdicts.push(fault.unwrap_or_else(|| match ready {
                true => Verdict::new(State::True, reasons::ALL_CANARIES_READY, ""),
                false => Verdict::no(
                    reasons::CANARIES_NOT_READY,
                    &format!("The Deployment {name} has no available pod"),
                ),
            }));
            shares.extend(ready.then_some((name, share)));
        }
        if !verdicts.is_empty() {
            self.conditions
                .set("CanaryPredictorReady", Verdict::worst(verdicts));
        }
        shares
    }

    fn routes(&mut self, labels: &Value, canaries: Vec<(String, i64)>, frozen: bool) {
        let before = Verdict::find(&self.service["status"], "IngressReady").unwrap_or_default();
        if frozen || self.plan.obstacle.is_some() {
            return self.conditions.set("IngressReady", before);
        }
        let routing = Routing {
            service: self.service,
            mode: self.mode,
            labels,
            readiness: &self.readiness,
            canaries,
            observed: self.observed,
            cx: self.cx,
        };
        match if self.mode == Mode::Standard {
            routing.standard(&mut self.plan)
        } else {
            routing.knative(&mut self.plan)
        } {
            Ok(outcome) => {
                if outcome.verdict.reason == reasons::VIRTUAL_SERVICE_CRD_NOT_FOUND
                    && before.reason != reasons::VIRTUAL_SERVICE_CRD_NOT_FOUND
                {
                    self.plan.events.push(Event::warning(
                        reasons::VIRTUAL_SERVICE_CRD_NOT_FOUND,
                        &outcome.verdict.message,
                    ));
                }
                self.failure = self
                    .failure
                    .take()
                    .or(outcome.failed.then(|| outcome.verdict.clone()));
                self.conditions.set("IngressReady", outcome.verdict);
            }
            Err(obstacle) => {
                self.conditions.set(
                    "IngressReady",
                    if before.is_true() {
                        before
                    } else {
                        Verdict::from(&obstacle)
                    },
                );
                self.plan.obstacle = Some(obstacle);
            }
        }
    }

    /// A component's pods, oldest first. In Knative mode, those of its latest revision.
    fn pods(&self, role: Role) -> Option<Vec<&Value>> {
        let (key, value) = match self.mode {
            Mode::Standard => (
                keys::APP,
                names::app(
                    &service::component(self.service, role)?.workload_name(self.service.name()),
                ),
            ),
            _ => (
                keys::KNATIVE_REVISION,
                self.plan.status["components"][role.as_str()]["latestCreatedRevision"]
                    .text()
                    .to_owned(),
            ),
        };
        let mut pods: Vec<_> = self
            .observed
            .pods
            .as_ref()?
            .iter()
            .filter(|pod| pod.label(key) == Some(&value))
            .collect();
        pods.sort_by_key(|pod| (pod["metadata"]["creationTimestamp"].text(), pod.name()));
        Some(pods)
    }

    /// `Ready`, with the most useful reason, and the model's status.
    fn summarize(&mut self, predictor_unresolved: bool) {
        let essential = Verdict::worst(
            ["PredictorReady", "IngressReady"].map(|kind| self.conditions.get(kind)),
        );
        let trouble = || {
            let unready = self
                .readiness
                .iter()
                .filter(|(_, verdict)| !verdict.is_true());
            unready
                .clone()
                .find_map(|(role, _)| model_status::trouble(self.pods(*role)?.last()?))
                .or(unready.map(|(_, verdict)| verdict.clone()).next())
        };
        let ready = match (&self.failure, &self.plan.obstacle) {
            (Some(failure), _) => failure.clone(),
            (None, Some(obstacle)) if essential.is_true() => Verdict::new(
                State::True,
                obstacle.reason,
                &format!("Serving as last rendered, because {obstacle}"),
            ),
            (None, Some(obstacle)) => Verdict::from(obstacle),
            (None, None) if essential.is_true() => self.all_is_well(),
            (None, None) => trouble().unwrap_or(essential),
        };
        if self.mode != Mode::ModelMesh {
            let mut status = self.plan.status["modelStatus"].clone();
            match self.plan.obstacle.as_ref().filter(|_| predictor_unresolved) {
                Some(obstacle) => model_status::invalid(&mut status, obstacle),
                None => model_status::follow(&mut status, &self.predictor(ready.is_true())),
            }
            self.plan.status.set_some("modelStatus", status);
        }
        self.conditions.set("Ready", ready);
    }

    fn all_is_well(&self) -> Verdict {
        match (self.mode == Mode::Standard)
            .then(|| hosts::shared_host(self.service, self.cx))
            .flatten()
        {
            Some(message) => Verdict::new(
                State::True,
                reasons::HOST_SHARED,
                &format!("Serving, but {message}"),
            ),
            None => Verdict::yes(),
        }
    }

    fn predictor(&self, ready: bool) -> model_status::Predictor<'_> {
        let name = service::predictor(self.service).workload_name(self.service.name());
        let revisions = &self.plan.status["components"]["predictor"];
        let knative = self.observed.get(Kind::KnativeService, &name);
        model_status::Predictor {
            pods: self.pods(Role::Predictor),
            serving: ready
                && revisions["latestCreatedRevision"] == revisions["latestReadyRevision"],
            may_idle: knative.is_some()
                || self
                    .observed
                    .get(Kind::Deployment, &name)
                    .is_some_and(|live| live["spec"]["replicas"] == 0),
            failed: knative.is_some_and(|live| {
                live["status"]["conditions"]
                    .items()
                    .iter()
                    .any(|condition| condition["status"] == "False")
            }),
        }
    }

    fn finish(mut self) -> Plan {
        let stuck = self.observed.remark();
        if let Some(stuck) = stuck {
            self.conditions.set(
                "Ready",
                Verdict {
                    state: self.conditions.get("Ready").state,
                    ..stuck.clone()
                },
            );
        }
        let hindered = self.failure.is_some() || self.plan.obstacle.is_some() || stuck.is_some();
        let before = Verdict::ready(&self.service["status"]);
        self.plan.events.extend(events(
            "InferenceService",
            &before,
            &self.conditions.get("Ready"),
            hindered,
        ));
        self.conditions
            .write(&mut self.plan.status, &self.observed.now);
        self.plan.acknowledge(self.service, self.observed);
        self.plan
    }
}

fn route_condition(role: Role) -> String {
    if role == Role::Explainer {
        "ExplainerRoutesReady".to_owned()
    } else {
        format!("{}RouteReady", title(role))
    }
}

fn configuration_condition(role: Role) -> String {
    format!("{}ConfigurationReady", title(role))
}
