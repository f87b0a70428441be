//! Runs the cases in `tests/cases/plans`. The tests of a service's stages use the same case format.
//!
//! The first document of a file is the object to plan, and the other objects are the rest of the
//! cluster. Each case patches these objects, and says what the plan must then contain.

use crate::{
    config::{Config, Site, builtin},
    facts::{given::Given, tests::Staged},
    json::Json,
    kinds::{
        llm::usage,
        row::{Parent, Work},
        trained_model, work_of,
    },
    manifest,
    object::Kind,
    offline::simulate,
    plan::{ChildId, Context, Failure, Observed, Plan, Verdict, standing::Standing},
};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{collections::BTreeMap, fs, path::Path, sync::Arc};

const NOW: &str = "2027-01-01T00:00:00Z";

/// One test case from a YAML file. The fields that change an object are JSON merge patches.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    case: String,
    config: Value,
    /// The resources that the cluster does not serve.
    lacks: Vec<String>,
    /// The minor version of Kubernetes.
    kubernetes: Option<u32>,
    /// A kind of which no object can be read.
    unreadable: Option<String>,
    /// The patches for the file's other objects, by `Kind/name`. Null removes an object.
    others: BTreeMap<String, Value>,
    /// Further objects in the cluster. `Facts::members` returns them whatever name it is asked for,
    /// so an LLMInferenceService among them counts as using every LLMInferenceServiceConfig.
    beside: Vec<Value>,
    /// The other members of the object's routing group. Each is a patch on a copy of the object,
    /// which is then brought to Ready.
    members: Vec<Value>,
    /// Whether an older route has already claimed every host, path and model name.
    taken: bool,
    /// A patch on the object, applied before its children are made.
    change: Value,
    /// Whether the object's children exist and are ready, and its status says so.
    running: bool,
    /// The text to replace in the running object and its children, as if another release had named
    /// them.
    renamed: BTreeMap<String, String>,
    /// A patch on the object, applied after its children are made.
    edit: Value,
    /// Whether the predictor's Deployment has one pod of a new template beside an old one that
    /// serves. The names of their ReplicaSets end in `new` and `old`.
    rolling: bool,
    /// The patches for the object's live children, by `Kind/name`.
    children: BTreeMap<String, Value>,
    /// Why children could not be written, by `Kind/name`.
    failures: BTreeMap<String, String>,
    pods: Vec<Value>,
    /// The values that the outline of the result must hold, by JSON pointer.
    expect: BTreeMap<String, Value>,
}

/// All that a plan is made from.
pub struct World<'a> {
    pub object: &'a Value,
    pub observed: &'a Observed,
    pub cx: Context<'a>,
}

fn change(object: &mut Value, patch: &Value) {
    if patch.is_set() {
        json_patch::merge(object, patch);
    }
}

fn kind_of(text: &str) -> Kind {
    let is_meant = |kind: &&Kind| kind.to_string() == text || format!("{kind:?}") == text;
    *Kind::ALL.iter().find(is_meant).unwrap()
}

fn id_of(text: &str) -> ChildId {
    let (kind, name) = text.split_once('/').unwrap();
    (kind_of(kind), name.to_owned())
}

pub fn said(verdict: &Verdict) -> String {
    format!("{:?} {}", verdict.state, verdict.reason)
        .trim()
        .to_owned()
}

pub fn wanted(plan: &Plan) -> Value {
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

/// Returns a status with each condition as a field of its own, such as `Ready: False Stopped`.
pub fn flattened(mut status: Value) -> Value {
    for condition in status["conditions"].take().items() {
        status.set(condition["type"].text(), said(&Verdict::read(condition)));
    }
    status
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
    fn facts(&self, others: &[Value]) -> Staged {
        let mut all = [others, &self.beside].concat();
        for (id, patch) in &self.others {
            let (kind, name) = id_of(id);
            let is_meant = |it: &Value| Kind::of(it) == Some(kind) && it.name() == name;
            let index = all.iter().position(is_meant).unwrap();
            json_patch::merge(&mut all[index], patch);
        }
        let given = Given::new(builtin::objects().chain(all).map(Arc::new));
        let mut facts = Staged::new(given, &self.lacks);
        facts.given.catalog.kubernetes_minor = self.kubernetes;
        facts.knows_entrances = !others.is_empty();
        facts
    }

    /// Adds the other members of the object's routing group, with their routes.
    fn add_members(&self, object: &Value, config: &Config, facts: &mut Staged) {
        facts.members = Vec::from_iter(self.beside.iter().cloned().map(Arc::new));
        let ready = |mut member: Value, facts: &Staged| {
            let cx = Context { config, facts };
            let observed = simulate::until_ready(Kind::LlmService, &mut member, cx).1;
            (member, observed)
        };
        if !self.members.is_empty() {
            facts.members.push(ready(object.clone(), facts).0.into());
        }
        for patch in &self.members {
            let mut member = object.clone();
            change(&mut member, patch);
            let (member, observed) = ready(member, facts);
            for ((kind, _), child) in observed.children {
                facts.given.replace(kind, child.into());
            }
            facts.members.push(member.into());
        }
    }

    fn run(&self, objects: &[Value], outline: impl Fn(World<'_>) -> Value) -> Value {
        let config = &Config::load(&builtin::data_with(&self.config), Site::default(), None);
        let mut facts = self.facts(&objects[1..]);
        let mut object = objects[0].clone();
        change(&mut object, &self.change);
        self.add_members(&object, config, &mut facts);
        let mut observed = Observed::default();
        if self.running {
            let cx = Context {
                config,
                facts: &facts,
            };
            observed = simulate::until_ready(Kind::of(&object).unwrap(), &mut object, cx).1;
        }
        for (from, to) in &self.renamed {
            let rename = |value: &Value| value.to_string().replace(from, to).parse().unwrap();
            object = rename(&object);
            let children = observed.children.iter();
            observed.children = children
                .map(|((kind, name), child)| ((*kind, name.replace(from, to)), rename(child)))
                .collect();
        }
        change(&mut object, &self.edit);
        let mut pods = self.pods.clone();
        if self.rolling {
            begin_rollout(&mut observed, &mut pods);
        }
        for (id, patch) in &self.children {
            change(observed.children.get_mut(&id_of(id)).unwrap(), patch);
        }
        for (id, reason) in &self.failures {
            observed
                .failures
                .insert(id_of(id), Failure::Blocked(Verdict::no(reason, "")));
        }
        observed.pods = Some(pods);
        if self.taken {
            let metadata = json!({"creationTimestamp": "2020-01-01T00:00:00Z"});
            let (version, kind) = (Kind::HttpRoute.api_version(), Kind::HttpRoute.name());
            let route = json!({"apiVersion": version, "kind": kind, "metadata": metadata});
            facts.claimants.push(route.into());
        }
        facts.unreadable = self.unreadable.as_ref().map(|kind| kind_of(kind));
        let facts = &facts;
        outline(World {
            object: &object,
            observed: &observed,
            cx: Context { config, facts },
        })
    }
}

/// Runs the cases of one file. `objects` come before those in the file.
pub fn check_file(file: &Path, mut objects: Vec<Value>, outline: impl Fn(World<'_>) -> Value) {
    let documents = manifest::parse(&fs::read_to_string(file).unwrap());
    let documents = documents.into_iter().map(|it| it.unwrap().object);
    let (cases, own): (Vec<_>, Vec<_>) = documents.partition(|it| it.get("case").is_some());
    objects.extend(own);
    assert!(!cases.is_empty(), "{file:?}");
    let mut failures = String::new();
    for case in cases {
        let case: Case = serde_json::from_value(case).unwrap();
        let outline = case.run(&objects, &outline);
        assert!(!case.expect.is_empty(), "{}", case.case);
        for (pointer, expected) in &case.expect {
            let actual = outline.pointer(&format!("/{pointer}"));
            let actual = actual.unwrap_or(&Value::Null);
            if actual != expected {
                failures += &format!("{}\n  {pointer} is {actual}, not {expected}\n", case.case);
            }
        }
    }
    assert!(failures.is_empty(), "in {file:?}:\n{failures}");
}

fn of_parent(parent: &Parent, world: &World<'_>) -> Value {
    let World {
        object,
        observed,
        cx,
    } = *world;
    if object.is_terminating() {
        let waits = parent.finalizer.as_ref().and_then(|it| it.waits);
        let status = waits.and_then(|waits| waits(object, NOW, cx));
        return json!({"status": status.map(flattened)});
    }
    let plan = (parent.plan)(object, observed, cx);
    let pruned = plan.unwanted(observed);
    let pruned = pruned.map(|((kind, name), _)| format!("{kind}/{name}"));
    let mut outline = wanted(&plan);
    outline.set("pruned", pruned.collect::<Value>());
    outline.set("obstacle", plan.obstacle.as_ref().map(|it| it.reason));
    outline.set("status", flattened(plan.status));
    outline
}

/// Returns what the reconciler of the object's kind would do, in few words.
fn outline(world: World<'_>) -> Value {
    let World { object, cx, .. } = world;
    let mut outline = match work_of(Kind::of(object).unwrap()) {
        Work::Parent(parent) => of_parent(parent, &world),
        Work::TrainedModels => {
            let name = trained_model::plan::holder(object);
            let parent = cx.facts.object(Kind::InferenceService, "team", name);
            let models = std::slice::from_ref(object);
            let parent = parent.known().map(Arc::as_ref);
            let plan = trained_model::plan::plan(models, parent, None, NOW).remove(0);
            json!({"status": flattened(plan.status), "listed": plan.listed})
        }
        Work::LlmConfig => {
            let users = cx.facts.members(Kind::LlmService, "team", "");
            let names = users.iter().map(|user| (user.namespace(), user.name()));
            json!({"status": flattened(usage::status(object, &names.collect(), NOW))})
        }
        Work::MeshModel | Work::None => panic!("this kind has no plan"),
    };
    outline.set("standing", said(&Standing::of(object).latest));
    outline
}

#[test]
fn each_plan_holds_what_its_cases_say() {
    insta::glob!("../../../tests/cases/plans", "*.yaml", |file| {
        check_file(file, Vec::new(), outline);
    });
}
