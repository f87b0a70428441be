//! Runs `tests/cases/stages`. Each file is named for a stage, and each case says what that stage
//! returns.

use super::{basis, health, routes, scene::Scene, status, workloads};
use crate::{
    config::{Config, Site, builtin},
    facts::given::Given,
    json::Json,
    kinds::service::plan::plan,
    manifest,
    object::{Kind, Obstacle},
    offline::simulate,
    plan::{ChildId, Context, Observed, Plan, Verdict},
};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{collections::BTreeMap, fs};

/// The fields that change an object are JSON merge patches.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    case: String,
    config: Value,
    /// On a service named iris with one sklearn model.
    service: Value,
    /// Whether its children exist and are ready, and it has the status that says so.
    running: bool,
    /// Text to replace in those children and that status, as if another release had named them.
    renamed: BTreeMap<String, String>,
    /// On the service, after that.
    edit: Value,
    /// Whether the predictor's Deployment has one pod of a new template beside an old one that
    /// serves. The names of their ReplicaSets end in `new` and `old`.
    rolling: bool,
    /// On its children, by `Kind/name`.
    children: BTreeMap<String, Value>,
    /// Why children could not be written, by `Kind/name`.
    failures: BTreeMap<String, String>,
    pods: Vec<Value>,
    /// The resources that the cluster does not serve.
    lacks: Vec<String>,
    /// By JSON pointer into the stage's outline.
    expect: BTreeMap<String, Value>,
}

fn change(object: &mut Value, patch: &Value) {
    if patch.is_set() {
        json_patch::merge(object, patch);
    }
}

fn id_of(text: &str) -> ChildId {
    let (kind, name) = text.split_once('/').unwrap();
    let kind = Kind::ALL.iter().find(|known| known.to_string() == kind);
    (*kind.unwrap(), name.to_owned())
}

fn said(verdict: &Verdict) -> String {
    format!("{:?} {}", verdict.state, verdict.reason)
        .trim()
        .to_owned()
}

fn wanted(plan: &Plan) -> Value {
    let children = plan
        .children
        .iter()
        .map(|(kind, child)| format!("{kind}/{}", child.name()));
    let held = plan
        .held
        .iter()
        .map(|(kind, name)| format!("{kind}/{name}"));
    let specs = plan
        .children
        .iter()
        .map(|(kind, child)| (format!("{kind} {}", child.name()), child["spec"].clone()));
    json!({
        "children": children.collect::<Value>(),
        "held": held.collect::<Value>(),
        "specs": specs.collect::<Value>(),
    })
}

/// What one stage returns, in few words.
fn outline(stage: &str, scene: Scene<'_>) -> Value {
    let basis = basis::of(scene);
    let workloads = workloads::plan(scene, &basis);
    let health = health::of(scene, &workloads);
    let routes = routes::plan(scene, &basis, &workloads, &health);
    let summary = status::of(scene, &basis, &workloads, &health, &routes);
    let reason = |obstacle: &Option<Obstacle>| obstacle.as_ref().map(|one| one.reason);
    match stage {
        "basis" => {
            let maps = basis.config_maps.iter().map(|map| map.object.name());
            json!({
                "runtime": format!("{:?}", basis.runtime),
                "frozen": basis.is_frozen,
                "pods": basis.resolved.components.len(),
                "configMaps": maps.collect::<Value>(),
                "obstacle": reason(&basis.resolved.obstacle),
            })
        }
        "workloads" => {
            let mut outline = wanted(&workloads.wanted);
            outline.set("obstacle", reason(&workloads.obstacle));
            outline.set("failure", workloads.failure.as_ref().map(said));
            outline
        }
        "health" => {
            let components = health
                .components
                .iter()
                .map(|(role, one)| (role.as_str(), said(&one.verdict)));
            let canaries = health
                .canaries
                .iter()
                .map(|one| (one.label.as_str(), said(&one.verdict)));
            components.chain(canaries).collect()
        }
        "routes" => {
            let whole = plan(scene.service.json(), scene.observed, scene.cx);
            let pruned = whole
                .unwanted(scene.observed)
                .map(|((kind, name), _)| format!("{kind}/{name}"));
            let mut outline = wanted(&routes.wanted);
            outline.set("verdict", said(&routes.verdict));
            outline.set("url", routes.urls.map(|urls| urls.public));
            outline.set("pruned", pruned.collect::<Value>());
            outline
        }
        // What the status says of a roll-out has a file of its own.
        "status" | "rollouts" => {
            let events = plan(scene.service.json(), scene.observed, scene.cx).events;
            let warnings = events.iter().filter(|event| event.warning);
            let mut outline = summary.status;
            outline.set("warnings", Value::from_iter(warnings.map(|it| &*it.reason)));
            summary.conditions.write(&mut outline, "");
            for condition in outline["conditions"].take().items() {
                outline.set(condition["type"].text(), said(&Verdict::read(condition)));
            }
            outline
        }
        other => panic!("{other} is no stage"),
    }
}

fn begin_rollout(observed: &mut Observed, pods: &mut Vec<Value>) {
    let progress = json!({
        "type": "Progressing",
        "status": "True",
        "message": r#"ReplicaSet "iris-predictor-new" is progressing."#,
    });
    let id = id_of("Deployment/iris-predictor");
    let status = observed.children.get_mut(&id).unwrap().at("status");
    status.set("replicas", 2);
    status.list("conditions").push(progress);
    pods.push(json!({
        "metadata": {"name": "old", "labels": {"pod-template-hash": "old"}},
        "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
    }));
    for pod in pods {
        pod.at("metadata").set_default("name", "new");
        let labels = pod.at("metadata").at("labels");
        labels.set("app", "isvc.iris-predictor");
        labels.set_default("pod-template-hash", "new");
    }
}

impl Case {
    fn run(&self, stage: &str) -> Value {
        let config = Config::load(&builtin::data_with(&self.config), Site::default(), None);
        let mut facts = Given::new(builtin::objects().map(std::sync::Arc::new));
        for kind in Kind::ALL {
            facts
                .catalog
                .served
                .insert(*kind, !self.lacks.contains(&kind.resource()));
        }
        let cx = Context {
            config: &config,
            facts: &facts,
        };
        let model = json!({"modelFormat": {"name": "sklearn"}, "storageUri": "s3://models/iris"});
        let mut service = json!({
            "metadata": {"name": "iris", "namespace": "team"},
            "spec": {"predictor": {"model": model}},
        });
        change(&mut service, &self.service);
        let mut observed = Observed::default();
        if self.running {
            observed = simulate::until_ready(Kind::InferenceService, &mut service, cx).1;
        }
        for (from, to) in &self.renamed {
            let rename = |value: &Value| value.to_string().replace(from, to).parse().unwrap();
            service = rename(&service);
            let children = observed.children.iter();
            observed.children = children
                .map(|((kind, name), child)| ((*kind, name.replace(from, to)), rename(child)))
                .collect();
        }
        change(&mut service, &self.edit);
        let mut pods = self.pods.clone();
        if self.rolling {
            begin_rollout(&mut observed, &mut pods);
        }
        for (id, patch) in &self.children {
            change(observed.children.get_mut(&id_of(id)).unwrap(), patch);
        }
        for (id, reason) in &self.failures {
            observed.failures.insert(id_of(id), Verdict::no(reason, ""));
        }
        observed.pods = Some(pods);
        let mode = config.mode_of(&service).unwrap();
        outline(stage, Scene::new(&service, mode, &observed, cx))
    }
}

#[test]
fn each_stage_returns_what_its_cases_say() {
    for stage in [
        "basis",
        "workloads",
        "health",
        "routes",
        "status",
        "rollouts",
    ] {
        let text = fs::read_to_string(format!("tests/cases/stages/{stage}.yaml")).unwrap();
        for document in manifest::parse(&text) {
            let case: Case = serde_json::from_value(document.unwrap().object).unwrap();
            let outline = case.run(stage);
            assert!(!case.expect.is_empty(), "{}", case.case);
            for (pointer, expected) in &case.expect {
                let actual = outline
                    .pointer(&format!("/{pointer}"))
                    .unwrap_or(&Value::Null);
                assert_eq!(actual, expected, "{stage}: {}: {pointer}", case.case);
            }
        }
    }
}
