//! The model servers: a Deployment or a LeaderWorkerSet for each stage, and their one Service.

use super::{
    accounts::{self, Account},
    devices,
    input::{Children, PlanInput},
    names,
    pods::{
        cache_tiers,
        model::{Loader, Reader},
        tracing,
    },
    stage::Stage,
    view::{LeaderWorkerSet, StageSpec},
};
use crate::{
    json::{Json, union, without},
    object::{
        FieldPath, Kind, Obstacle,
        container::variable,
        keys, reasons,
        view::{Deployment, PodSpec, StringMap},
    },
    plan::marks,
};
use serde_json::{Value, json};

/// The key prefixes of those labels in the service's metadata that reach its pods.
/// [`PASSED_ANNOTATIONS`] lists the prefixes for annotations.
const PASSED_LABELS: [&str; 2] = ["kueue.x-k8s.io", keys::LOCAL_MODEL];
const PASSED_ANNOTATIONS: [&str; 4] = [
    "k8s.v1.cni.cncf.io",
    "kueue.x-k8s.io",
    "prometheus.io",
    keys::LOCAL_MODEL,
];
const PASSED_TO_GROUPS: &str = "leaderworkerset.sigs.k8s.io";

/// Returns the model servers' children. Each workload comes after the children that its pods need.
pub fn children(input: PlanInput<'_>) -> Result<Children, Obstacle> {
    let mut all = accounts::children(input)?;
    all.extend(devices::claim_template(input.service));
    for (stage, spec) in Stage::all_in(input.spec) {
        let servers = Servers { stage, spec, input };
        all.push(if spec.worker().is_set() {
            servers.group()?
        } else {
            servers.deployment()?
        });
    }
    all.push(service(input)?);
    Ok(all)
}

fn passed(marks: StringMap<'_>, prefixes: &[&str]) -> Value {
    let is_passed = |key: &str| prefixes.iter().any(|prefix| key.starts_with(prefix));
    let all = marks.iter().filter(|(key, _)| is_passed(key));
    all.map(|(key, value)| (key, value.text())).collect()
}

/// Returns a stage's annotations without the one for model-based routing, which the presets set
/// there only for the route.
fn annotations_of(spec: StageSpec<'_>) -> Value {
    without(spec.annotations().json(), &[names::MODEL_ROUTING])
}

pub fn template(labels: &Value, annotations: &Value, pod: Value) -> Value {
    let mut template = json!({"metadata": {}});
    marks(template.at("metadata"), labels, annotations);
    template.set("spec", pod);
    template
}

/// Returns the selector of a Deployment whose pods have `labels`. A selector cannot change, so the
/// live one stays for as long as it selects the new pods.
pub fn selector(labels: &Value, live: Deployment<'_>) -> Value {
    let selector = live.spec().selector();
    let mut terms = selector.match_labels().iter();
    if selector.is_set() && terms.all(|(key, value)| labels[key] == *value.json()) {
        selector.json().clone()
    } else {
        json!({"matchLabels": labels})
    }
}

#[derive(Clone, Copy)]
struct Servers<'a> {
    stage: Stage,
    spec: StageSpec<'a>,
    input: PlanInput<'a>,
}

impl Servers<'_> {
    fn role(self) -> &'static str {
        if self.input.spec.prefill().is_set() {
            self.stage.role()
        } else {
            "both"
        }
    }

    /// Returns the labels of the stage's pods. `part` is empty, `-leader` or `-worker`, and only
    /// pods that take requests have a `role`.
    fn labels(self, part: &str, role: Option<&str>) -> Value {
        let name = self.input.name();
        let mut own = names::labels(name, &self.stage.component(part));
        if let Some(role) = role {
            own.extend_with(&names::serving(name));
            own.set(names::ROLE, role);
        }
        let passed = passed(self.input.service.labels(), &PASSED_LABELS);
        union(&[&own, &passed, self.spec.labels().json()])
    }

    fn pod(
        self,
        given: PodSpec<'_>,
        live: PodSpec<'_>,
        account: &Account,
    ) -> Result<Value, Obstacle> {
        let Servers { stage, spec, input } = self;
        if given.containers().is_empty() {
            let message = "has a pod with no container, since no preset fits it; give its \
                           parallelism in the service or in one of its configs";
            let reason = reasons::COMBINE_BASE_ERROR;
            return Err(Obstacle::new(reason, FieldPath::new("spec"), message));
        }
        let mut pod = given.json().clone();
        let routes = stage == Stage::Main && accounts::has_sidecar(given);
        if routes || spec.worker().is_set() {
            pod.set("serviceAccountName", account.name());
        }
        if let Some(sidecar) = pod.named_mut("initContainers", accounts::SIDECAR)
            && routes
            && input.spec.router().is_set()
        {
            let pool = variable("INFERENCE_POOL_NAME", &input.pool());
            sidecar.list("env").push(pool);
        }
        let loader = Loader {
            reader: Reader::Server,
            account: &account.object,
            live,
            input,
        };
        loader.add_to(&mut pod)?;
        cache_tiers::mount(&mut pod, spec.cache());
        tracing::add_to_server(&mut pod, stage, input);
        Ok(pod)
    }

    fn deployment(self) -> Result<(Kind, Value), Obstacle> {
        let Servers { stage, spec, input } = self;
        let name = stage.deployment(input.name());
        let live = Deployment::of(input.live(Kind::Deployment, &name));
        let account = accounts::of_deployment(stage, spec.template(), input)?;
        let pod = self.pod(spec.template(), live.pod(), &account)?;
        let labels = self.labels("", Some(self.role()));
        let passed = passed(input.service.annotations(), &PASSED_ANNOTATIONS);
        let annotations = union(&[&passed, &annotations_of(spec)]);
        let mut body = json!({"selector": selector(&labels, live)});
        body.set("template", template(&labels, &annotations, pod));
        body.set_some("replicas", spec.replicas().get());
        Ok(input.marked(Kind::Deployment, &name, [&labels, &passed], body))
    }

    fn group(self) -> Result<(Kind, Value), Obstacle> {
        let Servers { stage, spec, input } = self;
        let name = stage.group(input.name());
        let live = LeaderWorkerSet::of(input.live(Kind::LeaderWorkerSet, &name));
        let live = live.spec().templates();
        let account = accounts::of_group(stage, spec, input)?;
        let prefixes = [&PASSED_ANNOTATIONS[..], &[PASSED_TO_GROUPS]].concat();
        let passed = passed(input.service.annotations(), &prefixes);
        let annotations = union(&[&passed, &annotations_of(spec)]);

        let mut templates = json!({"restartPolicy": "RecreateGroupOnPodRestart"});
        if spec.template().is_set() {
            let pod = self.pod(spec.template(), live.leader().spec(), &account)?;
            let labels = self.labels("-leader", Some(self.role()));
            templates.set("leaderTemplate", template(&labels, &annotations, pod));
        }
        // A leader that has no template of its own is made from the workers' template.
        let role = spec.template().is_missing().then(|| stage.role());
        let labels = self.labels("-worker", role);
        let pod = self.pod(spec.worker(), live.worker().spec(), &account)?;
        templates.set("workerTemplate", template(&labels, &annotations, pod));
        let size = spec.parallelism().size();
        templates.set_some("size", size);
        if stage == Stage::Prefill && spec.parallelism().is_of_data() {
            templates.set("subGroupPolicy", json!({"subGroupSize": size}));
        }
        let mut body = json!({
            "rolloutStrategy": {"type": "RollingUpdate"},
            "startupPolicy": "LeaderCreated",
        });
        body.set("leaderWorkerTemplate", templates);
        body.set_some("replicas", spec.replicas().get());
        Ok(input.marked(Kind::LeaderWorkerSet, &name, [&labels, &passed], body))
    }
}

fn service(input: PlanInput<'_>) -> Result<(Kind, Value), Obstacle> {
    let scheme = input.cx.config.ingress.get()?.llm_scheme();
    let port = json!({
        "name": scheme,
        "appProtocol": scheme,
        "protocol": "TCP",
        "port": names::PORT,
        "targetPort": names::PORT,
    });
    let selector = names::serving(input.name());
    let body = json!({"type": "ClusterIP", "selector": selector, "ports": [port]});
    let own = names::labels(input.name(), names::WORKLOAD);
    let marks = [
        &union(&[&own, input.spec.labels().json()]),
        &annotations_of(*input.spec),
    ];
    Ok(input.marked(Kind::Service, &names::service(input.name()), marks, body))
}
