//! Compares admission with a real API server, on generated objects. If usher has no finding, the
//! API server must accept every child. If usher says that a child would be refused, the API server
//! must refuse one.
//!
//! `GENERATED` sets the number of objects, and `GENERATED_SEED` sets the random seed.

mod generator;

use crate::support::{
    control_plane::{ADMIN_TOKEN, Cluster},
    objects::{self, object},
    process::{Process, run, usher},
    until,
};
use generator::Generator;
use serde_json::{Value, json};
use std::{collections::BTreeMap, env, path::PathBuf, process::Command};
use usher::api::{Context, Json, Kind, builtin, keys, offline::Inputs, simulate};

const NAMESPACES: [&str; 6] = ["team", "team", "team", "team", "baseline", "restricted"];
const BATCH: usize = 100;
/// The rules whose findings do not predict that a child is refused. An object with only these
/// findings must still have all its children accepted by the API server.
const HARMLESS: [&str; 9] = [
    "cannot-scale",
    "canary-without-traffic",
    "image-rewritten",
    "knative-drops",
    "no-effect",
    "overruled",
    "predictor-unreachable",
    "shadowed",
    "wrong-port",
];
const OF_A_CHILD: [&str; 2] = ["knative-refuses", "kubernetes-refuses"];

fn number(variable: &str, default: usize) -> usize {
    env::var(variable).map_or(default, |text| text.parse().unwrap())
}

/// Starts a cluster with the PriorityClass and the RuntimeClass that the grammar names, and a
/// namespace for each of two Pod Security levels. Returns those namespaces too.
fn prepared() -> (Cluster, Vec<Value>) {
    let cluster = Cluster::start();
    let namespaces = ["baseline", "restricted"].map(|level| {
        let labels = json!({"pod-security.kubernetes.io/enforce": level});
        cluster.apply(&object(
            Kind::Namespace,
            level,
            json!({"metadata": {"labels": labels}}),
        ))
    });
    let classes = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: \
                   usual}, value: 1}\n---\n{apiVersion: node.k8s.io/v1, kind: RuntimeClass, \
                   metadata: {name: usual}, handler: runc}";
    cluster
        .kubectl(&["apply", "--filename=-"], &format!("---\n{classes}"))
        .success();
    (cluster, namespaces.into())
}

fn config_with_gateways() -> Value {
    let mut data = builtin::data(usher::api::Mode::Standard);
    let mut ingress: Value = serde_json::from_str(data["ingress"].text()).unwrap();
    ingress.set("enableGatewayApi", true);
    data.set("ingress", ingress.to_string());
    object(Kind::ConfigMap, keys::CONFIG_MAP, json!({"data": data}))
}

/// Returns the findings of `usher check`, by the object's name.
fn findings(text: &str) -> BTreeMap<String, Vec<Value>> {
    let output = run(&mut usher(&["check", "--output=json", "-"]), text);
    let report: Value = serde_json::from_str(&output.out).unwrap();
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for finding in report["findings"].items() {
        let (_, name) = finding["object"].text().split_once(' ').unwrap();
        all.entry(name.to_owned())
            .or_default()
            .push(finding.clone());
    }
    all
}

/// Creates the parent's children and their pods in a dry run, and returns the message of the first
/// refusal.
fn refusal(cluster: &Cluster, mut parent: Value, cx: Context<'_>) -> Option<String> {
    let (plan, _) = simulate::until_ready(Kind::of(&parent).unwrap(), &mut parent, cx);
    simulate::objects(plan, &parent, &[])
        .iter()
        .find_map(|child| {
            // Only a Deployment's pods are tried here, since Knative dry-runs a revision's pod
            // itself.
            let pods =
                (Kind::of(child) == Some(Kind::Deployment)).then(|| simulate::pods(child, cx));
            let of_pod = || match pods? {
                Ok(pods) => pods.iter().find_map(|pod| cluster.try_create(pod).err()),
                Err(obstacle) => Some(obstacle.to_string()),
            };
            // Knative's trial pod does not pass the pod hook, which confines KServe's own
            // containers.
            let is_real = |why: &String| {
                !(why.contains("dry run failed")
                    && why.contains("PodSecurity")
                    && ["storage-initializer", "modelcar"]
                        .iter()
                        .any(|name| why.contains(name)))
            };
            cluster
                .try_create(child)
                .err()
                .filter(is_real)
                .or_else(of_pod)
        })
}

#[derive(Debug, Default)]
struct Tally {
    silent: usize,
    refused_for_a_child: usize,
    others: usize,
    wrong: Vec<String>,
}

impl Tally {
    fn try_batch(&mut self, cluster: &Cluster, given: &[Value], parents: &[Value]) {
        let items = [given, parents].concat();
        let text = json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
        let findings = findings(&text);
        let mut inputs = Inputs::default();
        inputs.add(
            "generated".into(),
            text.as_bytes(),
            "team",
            &mut Default::default(),
        );
        let config = &inputs.own_config(None);
        let facts = &inputs.facts();
        for input in &inputs.objects[given.len()..] {
            let all = findings.get(input.object.name()).into_iter().flatten();
            let said =
                Vec::from_iter(all.filter(|finding| !HARMLESS.contains(&finding["rule"].text())));
            let mut errors = said
                .iter()
                .filter(|finding| finding["severity"] == "error")
                .peekable();
            let is_refused =
                errors.peek().is_some() && errors.all(|it| OF_A_CHILD.contains(&it["rule"].text()));
            let has_no_children = said.iter().any(|it| it["rule"] == "cannot-render");
            if has_no_children || (!said.is_empty() && !is_refused) {
                self.others += 1;
                continue;
            }
            *if is_refused {
                &mut self.refused_for_a_child
            } else {
                &mut self.silent
            } += 1;
            let admitted = input.admit(None, config, facts).0;
            match refusal(cluster, admitted, Context { config, facts }) {
                Some(why) if !is_refused => self
                    .wrong
                    .push(format!("admitted in silence: {why}\n{}", input.object)),
                None if is_refused => self.wrong.push(format!(
                    "refused in vain: {}\n{}",
                    json!(said),
                    input.object
                )),
                _ => {}
            }
        }
    }
}

fn try_generated(cluster: &Cluster, given: &[Value], mode: &str, count: usize) {
    let mut generator = Generator::new(number("GENERATED_SEED", 15) as u64);
    let parents = Vec::from_iter(
        (0..count).map(|index| generator.object(&format!("m{index}"), &NAMESPACES, mode)),
    );
    let mut tally = Tally::default();
    for (index, batch) in parents.chunks(BATCH).enumerate() {
        let gateways = (index % 2 == 1).then(config_with_gateways);
        tally.try_batch(cluster, &[given, gateways.as_slice()].concat(), batch);
    }
    let wrong = std::mem::take(&mut tally.wrong);
    println!("{tally:?}");
    assert!(
        wrong.is_empty(),
        "{} of {count}:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
    assert!(
        tally.silent > count / 20 && tally.refused_for_a_child > count / 20,
        "{tally:?}"
    );
}

#[test]
fn the_api_server_agrees_with_admission() {
    let (cluster, given) = prepared();
    match env::var_os("CONFORMANCE").map(|suite| PathBuf::from(suite).join("../kserve/addon-crds"))
    {
        Some(folder) if folder.exists() => {
            let real =
                objects::read(["gateway-api.yaml", "keda.yaml"].map(|file| folder.join(file)));
            real.iter()
                .for_each(|definition| drop(cluster.apply(definition)));
            cluster.wait_for_definitions();
        }
        _ => {
            println!(
                "With no conformance suite, the CRDs of the Gateway API and KEDA take any fields."
            );
            cluster.define(Kind::HttpRoute);
            cluster.define(Kind::ScaledObject);
        }
    }
    try_generated(&cluster, &given, "Standard", number("GENERATED", 300));
}

#[test]
#[ignore = "needs KNATIVE, a program that runs Knative Serving's webhook for the cluster in \
            KUBECONFIG"]
fn knative_agrees_with_admission() {
    let (cluster, mut given) = prepared();
    cluster.define(Kind::VirtualService);
    let mut knative = Command::new(env::var_os("KNATIVE").unwrap());
    knative.env("KUBECONFIG", cluster.kubeconfig("knative", ADMIN_TOKEN));
    let _knative = Process::start(knative, &cluster.directory.path().join("knative.log"));
    let containers = json!([{"image": "a/b", "name": "queue-proxy"}]);
    let faulty = object(
        Kind::KnativeService,
        "probe",
        json!({"spec": {"template": {"spec": {"containers": containers}}}}),
    );
    until("Knative's hook", || {
        cluster
            .try_create(&faulty)
            .is_err_and(|why| why.contains("reserved"))
    });
    for mut map in cluster.list(Kind::ConfigMap, "knative-serving") {
        map.extend_with(&json!({"apiVersion": "v1", "kind": "ConfigMap"}));
        given.push(map);
    }
    try_generated(&cluster, &given, "Knative", number("GENERATED", 1000));
}
