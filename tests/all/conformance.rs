//! Checks the offline commands and usher's CRDs against the cases of the conformance suite. The
//! environment variable `CONFORMANCE` gives the suite's path.

use crate::{
    properties::contains,
    support::{
        control_plane::{Cluster, path},
        objects::{self, files},
        process::{Output, free_port, run, usher},
    },
};
use serde_json::{Value, json};
use std::{collections::BTreeMap, fs, path::PathBuf};
use usher::api::{self, Json, Kind, admit, offline::Inputs};

fn suite() -> PathBuf {
    std::env::var_os("CONFORMANCE")
        .expect("CONFORMANCE must name the suite's folder")
        .into()
}

fn cases(topic: &str) -> Vec<Value> {
    let texts = files(suite().join("cases").join(topic), "jsonl")
        .into_iter()
        .map(|file| fs::read_to_string(file).unwrap());
    texts
        .flat_map(|text| {
            text.lines()
                .map(|line| serde_json::from_str(line).unwrap())
                .collect::<Vec<_>>()
        })
        .collect()
}

/// Returns the config, the runtimes and the storage container that KServe ships.
fn shipped() -> Vec<Value> {
    objects::read(
        ["inferenceservice-config", "runtimes", "storage-containers"]
            .map(|name| suite().join(format!("../kserve/{name}.yaml"))),
    )
}

/// Runs an offline command on the objects that a case's cluster holds, followed by `objects`.
fn offline(arguments: &[&str], shipped: &[Value], case: &Value, objects: &[&Value]) -> Output {
    let mut all = shipped.to_vec();
    let data = all[0].at("data");
    for (key, change) in case["config"].entries() {
        let mut section: Value =
            serde_json::from_str(data[key].text()).unwrap_or_else(|_| json!({}));
        section.extend_with(change);
        data.unset(key);
        data.set_some(
            key,
            if change.is_object() {
                section.to_string().into()
            } else {
                change.clone()
            },
        );
    }
    all.extend(
        case["given"]
            .items()
            .iter()
            .chain(objects.iter().copied())
            .cloned(),
    );
    run(
        usher(arguments).arg("-"),
        all.iter()
            .map(|object| format!("{object}\n"))
            .collect::<String>(),
    )
}

#[test]
#[ignore = "needs the conformance suite; .ci/run runs it"]
fn check_gives_the_verdict_of_the_api_server_and_its_hooks() {
    let shipped = shipped();
    let cluster = with_kserves_crds();
    let mut compared = 0;
    let mut wrong = Vec::new();
    // An update needs the stored object, which is live state.
    for case in cases("admission")
        .iter()
        .filter(|case| case["old"].is_null())
    {
        let subject = &case["object"];
        let output = offline(&["check", "--format=json"], &shipped, case, &[subject]);
        let line = shipped.len() + case["given"].items().len() + 1;
        let report: Value = serde_json::from_str(&output.out).unwrap();
        let refused = report["findings"]
            .items()
            .iter()
            .any(|finding| finding["line"] == line && finding["severity"] == "error");
        let fits_schema = || {
            subject["kind"] == "Pod"
                || store(&cluster, &defaulted(subject)).is_some() && is_known(&cluster, subject)
        };
        if refused == (case["expect"]["allowed"] == true && fits_schema()) {
            wrong.push(format!(
                "{} {}: {}",
                subject["kind"], case["name"], report["findings"]
            ));
        }
        compared += 1;
    }
    println!("compared {compared} cases");
    assert!(compared > 500 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs the conformance suite; .ci/run runs it"]
fn render_gives_the_children_that_the_controller_holds() {
    let shipped = shipped();
    let mut compared = 0;
    let mut wrong = Vec::new();
    for case in cases("reconcile") {
        let mut applied = BTreeMap::new();
        let mut held = BTreeMap::new();
        for step in case["steps"].items() {
            let key = format!("{}/{}", step["apply"]["kind"].text(), step["apply"].name());
            if applied.contains_key(&key) || depends_on_history(&case, step) {
                break;
            }
            applied.extend(step.get("apply").map(|object| (key, object)));
            held.extend(step["expect"].entries());
            held.retain(|_, object| object.is_set());
            let (owners, children): (Vec<_>, Vec<_>) = held.iter().partition(|(name, _)| {
                applied.contains_key(**name)
                    && (name.starts_with("Inference") || name.starts_with("Trained"))
            });
            if owners.is_empty()
                || !owners
                    .iter()
                    .all(|(_, owner)| contains(&owner["status"]["true"], &json!(["Ready"])))
            {
                continue;
            }
            let rendered = objects::parse(
                &offline(
                    &["render"],
                    &shipped,
                    &case,
                    &Vec::from_iter(applied.values().copied()),
                )
                .out,
            );
            let is_given = |name: &str| case["given"].items().iter().any(|given| id(given) == name);
            let missing = children
                .iter()
                .map(|(name, _)| name.to_string())
                .filter(|name| !is_given(name) && !rendered.iter().any(|child| id(child) == *name));
            let unlike = rendered
                .iter()
                .filter(|child| {
                    !held
                        .get(id(child).as_str())
                        .is_some_and(|held| agrees(held, child))
                })
                .map(id);
            let ignored = |name: &String| {
                case["ignore"]
                    .items()
                    .iter()
                    .any(|prefix| prefix.text().starts_with(name))
            };
            wrong.extend(
                missing
                    .chain(unlike)
                    .filter(|name| !ignored(name) && !is_excused(&case, name))
                    .map(|name| format!("{}: {name}", case["name"])),
            );
            compared += 1;
        }
    }
    println!("compared {compared} states");
    assert!(compared > 100 && wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Whether the child, or a part of it, is meant to differ from KServe's. The suite itself compares
/// the rest of the child.
fn is_excused(case: &Value, child: &str) -> bool {
    let start = format!("/{} ~^{child}", case["name"].text());
    // The suite itself lists this difference: the stable predictor's minimum falls only for a
    // canary with traffic.
    let has_canary = |step: &Value| step["apply"]["spec"]["canary"].is_set();
    let is_stable_floor = child == "HorizontalPodAutoscaler/iris-predictor"
        && case["steps"].items().iter().any(has_canary);
    let departures = fs::read_to_string(suite().join("cases/departures.txt")).unwrap();
    let excused = departures + include_str!("../../.ci/conformance-excused");
    is_stable_floor
        || ["\\.", "$"]
            .iter()
            .any(|end| excused.contains(&format!("{start}{end}")))
}

/// Returns `Kind/name`, which is how the cases name an object.
fn id(child: &Value) -> String {
    let kind = Kind::of(child).unwrap().to_string().replace(' ', "");
    format!("{kind}/{}", child.name())
}

/// Whether a step's outcome depends on what was in the cluster before, as an edit's does.
fn depends_on_history(case: &Value, step: &Value) -> bool {
    let is_edited = |given: &Value| {
        given["kind"] == step["apply"]["kind"] && given.name() == step["apply"].name()
    };
    let is_child = |given| Kind::of(given).is_some_and(|kind| Kind::CHILDREN.contains(&kind));
    ["merge", "status", "delete"]
        .iter()
        .any(|action| step[action].is_set())
        || case["given"]
            .items()
            .iter()
            .any(|given| is_edited(given) || is_child(given))
}

/// Whether the child that a case recorded (`held`) already has all that usher renders (`child`),
/// apart from defaults, so that the controller would have nothing to write.
fn agrees(held: &Value, child: &Value) -> bool {
    let mut child = child.clone();
    // The suite's Istio CRD is older than this field, and drops it.
    for rule in child.at("spec").each("http") {
        rule.get_mut("rewrite")
            .map(|rewrite| rewrite.unset("uriRegexRewrite"));
    }
    let marks = ["labels", "annotations"]
        .iter()
        .all(|key| held[key].entries().eq(child["metadata"][key].entries()));
    let models = |data: &Value| serde_json::from_str::<Value>(data["models.json"].text()).ok();
    let data = held["data"] == child["data"]
        || models(&child["data"])
            .is_some_and(|models| contains(&held["data"]["models.json"], &models));
    marks
        && data
        && contains(
            &api::normalized(held["spec"].clone()),
            &api::normalized(child["spec"].clone()),
        )
}

/// Returns the object with the mutating hook's defaults, since the API server checks the schema
/// only after those.
fn defaulted(object: &Value) -> Value {
    let inputs = Inputs::default();
    let kind = Kind::of(object).unwrap();
    admit::mutate(admit::Request {
        writer: &admit::Administrator,
        kind,
        object,
        old: None,
        config: &inputs.own_config(None),
        facts: &inputs.facts(),
    })
    .0
}

fn with_kserves_crds() -> Cluster {
    let cluster = Cluster::start();
    cluster
        .kubectl(
            &[
                "apply",
                "--server-side",
                "-f",
                suite().join("../kserve/crds").to_str().unwrap(),
            ],
            "",
        )
        .success();
    cluster.wait_for_definitions();
    cluster
}

fn create(cluster: &Cluster, object: &Value, options: &str) -> Result<Value, String> {
    let mut object = object.clone();
    object.at("metadata").unset("namespace");
    cluster.api.post(
        &format!(
            "{}?dryRun=All&{options}",
            path(Kind::of(&object).unwrap(), "team", "")
        ),
        &object,
    )
}

/// Returns what the CRD keeps of an object, less its metadata, or `None` if the object is refused.
fn store(cluster: &Cluster, object: &Value) -> Option<Value> {
    let mut stored = create(cluster, object, "fieldValidation=Ignore").ok()?;
    stored.unset("metadata");
    Some(stored)
}

fn is_known(cluster: &Cluster, object: &Value) -> bool {
    !create(cluster, object, "fieldValidation=Strict")
        .is_err_and(|why| why.contains("unknown field"))
}

#[test]
#[ignore = "needs the conformance suite; .ci/run runs it"]
fn the_crds_keep_every_field_that_kserves_keep() {
    let theirs = with_kserves_crds();
    let ours = Cluster::start();
    ours.install(free_port(), &[]);
    ours.remove_hooks();
    let defined = ours.list(Kind::Crd, "");
    let mut pending = [cases("admission"), cases("reconcile"), shipped()].concat();
    let mut compared = 0;
    let mut wrong = Vec::new();
    while let Some(mut value) = pending.pop() {
        if Kind::of(&value).is_none_or(|kind| {
            !defined
                .iter()
                .any(|definition| definition.name() == kind.resource())
        }) {
            pending.extend(
                value
                    .items()
                    .iter()
                    .chain(value.entries().map(|(_, field)| field))
                    .filter(|below| below.is_object() || below.is_array())
                    .cloned(),
            );
            continue;
        }
        value.set("metadata", json!({"name": "probe"}));
        if let Some(kept) = store(&theirs, &value) {
            compared += 1;
            wrong.extend(
                (!store(&ours, &value).is_some_and(|ours| contains(&ours, &kept)))
                    .then(|| format!("{kept}: {:?}", create(&ours, &value, ""))),
            );
        }
    }
    println!("compared {compared} objects");
    assert!(compared > 500 && wrong.is_empty(), "{}", wrong.join("\n"));
}
