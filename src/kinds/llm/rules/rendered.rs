//! Renders an LLMInferenceService's pods at admission, for the trial.

use super::model::unloadable;
use crate::{
    facts::without_credentials::WithoutCredentials,
    inject::volumes::unusable,
    json::Json,
    kinds::llm::{
        convert,
        input::{Children, PlanInput},
        merge, names,
        scheduler::{self, children::Binding},
        stage::Stage,
        view::{LeaderWorkerSet, Llm, Spec, StageSpec},
        workloads,
    },
    object::{
        FieldPath, Kind, Mode, Obstacle,
        view::{Container, Deployment, Pod, PodSpec},
    },
    plan::{ChildId, Context, Observed},
    rules::Request,
    trial::{PodRole, PodSet, Rendered, RuntimeChoice, Written},
    workload::Workload,
};
use serde_json::Value;

/// Renders the pods as the controller would, but reads no ServiceAccount or Secret, so they get no
/// credentials for the model's download.
pub fn render(request: Request<'_>, _: Mode) -> Rendered<'_> {
    let mut rendered = Rendered::default();
    let stored = convert::to_stored(request.object);
    let service = Llm::of(&stored);
    let mut merged = match merge::resolve(service, request.context()) {
        Ok(merged) => merged,
        Err(obstacles) => {
            rendered.obstacles = obstacles;
            if service.spec().model().uri().filled().is_some() {
                rendered
                    .obstacles
                    .extend(check_model(service, service.spec()).err());
            }
            return rendered;
        }
    };
    let cx = Context {
        config: request.config,
        facts: &WithoutCredentials(request.facts),
    };
    let observed = &Observed::default();
    let input = PlanInput::new(service, &merged, observed, cx);
    let whole = check_model(service, input.spec).and_then(|()| children(input));
    let children = whole.or_else(|obstacle| {
        rendered.obstacles.push(obstacle);
        // Pods that cannot get their model may have other faults too.
        merged.spec.at("storageInitializer").set("enabled", false);
        children(PlanInput::new(service, &merged, observed, cx))
    });
    if let Ok(children) = children {
        rendered.sets = pod_sets(Llm::of(request.object), &children);
    }
    rendered
}

fn check_model(service: Llm<'_>, spec: Spec<'_>) -> Result<(), Obstacle> {
    let model = spec.model();
    let fault = if model.uri().filled().is_none() {
        Some("is empty, and none of its configs gives one; name the model".to_owned())
    } else if spec.downloads() {
        unloadable(service, model)
    } else {
        None
    };
    fault.map_or(Ok(()), |fault| {
        Err(unusable(FieldPath::new("spec.model.uri"), fault))
    })
}

fn children(input: PlanInput<'_>) -> Result<Children, Obstacle> {
    let mut all = workloads::children(input)?;
    all.extend(scheduler::children::all(None, Binding::Withheld, input)?);
    Ok(all)
}

/// Pairs each pod template among the children with the part of the spec that describes it.
fn pod_sets<'a>(service: Llm<'a>, children: &Children) -> Vec<PodSet<'a>> {
    let child = |(kind, name): ChildId| {
        let found = children
            .iter()
            .find(|it| it.0 == kind && it.1.name() == name);
        found.map_or(&Value::Null, |(_, child)| child)
    };
    let mut sets = Vec::new();
    let mut add = |name: String, template: Pod<'_>, part: StageSpec<'a>, pod: PodSpec<'a>| {
        if template.is_set() {
            sets.push(pod_set(name, template, service, part, pod));
        }
    };
    let (name, spec) = (service.name(), service.spec());
    for (stage, part) in Stage::ALL.into_iter().zip([*spec, spec.prefill()]) {
        let deployment = Deployment::of(child((Kind::Deployment, stage.deployment(name))));
        let group = LeaderWorkerSet::of(child((Kind::LeaderWorkerSet, stage.group(name))));
        let group = group.spec().templates();
        let template = deployment.spec().template();
        add(stage.component(""), template, part, part.template());
        add(
            stage.component("-leader"),
            group.leader(),
            part,
            part.template(),
        );
        add(
            stage.component("-worker"),
            group.worker(),
            part,
            part.worker(),
        );
    }
    // A scheduler has its pod, labels and annotations under the same keys as a stage.
    let part: StageSpec<'a> = spec.scheduler().view();
    let deployment = Deployment::of(child((Kind::Deployment, names::scheduler(name))));
    let template = deployment.spec().template();
    add(names::SCHEDULER.to_owned(), template, part, part.template());
    sets
}

fn pod_set<'a>(
    name: String,
    template: Pod<'_>,
    service: Llm<'a>,
    part: StageSpec<'a>,
    pod: PodSpec<'a>,
) -> PodSet<'a> {
    let workload = Workload {
        name,
        labels: template.labels().json().clone(),
        annotations: template.annotations().json().clone(),
        pod: template.spec().json().clone(),
        ..Workload::default()
    };
    let written = Written {
        object: *service,
        component: part.view(),
        pod,
        server: Container::of(&Value::Null),
    };
    PodSet {
        runtime_choice: RuntimeChoice::Configs,
        ..PodSet::new(workload, written, PodRole::Llm)
    }
}
