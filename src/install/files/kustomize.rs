//! Generates the kustomize files: the base, and a component and an overlay for each optional
//! feature, such as `monitoring`.

use super::text::{compact, yaml};
use crate::{
    certificates::names::NAME,
    install::manifests::{self, definitions, options::Options},
    json::Json,
    object::Kind,
};
use serde_json::{Value, json};

/// The name of each kustomize component, with the value that it switches on.
const SWITCHES: [(&str, &str); 6] = [
    ("cert-manager", "certManager"),
    ("kubeflow", "kubeflow"),
    ("modelmesh", "modelMesh"),
    ("monitoring", "monitoring"),
    ("network-policy", "networkPolicy"),
    ("openshift", "openShift"),
];

/// The patterns in which usher's namespace is only part of a string. `@` stands for the namespace.
const MENTIONS: [&str; 4] = ["usher.@.svc", "@/usher", "namespace='@'", "usher in @"];

pub fn files() -> Vec<(String, String)> {
    let options = Options::default();
    let base = manifests::all(&options);
    let others = base.iter().filter(|it| Kind::of(it) != Some(Kind::Crd));
    let images =
        json!({"images": [{"kind": "ClusterStorageContainer", "path": "spec/container/image"}]});
    let mut files = vec![
        (
            "crds/crds.yaml".to_owned(),
            compact(&definitions::all(&options)),
        ),
        listing("crds", json!({"resources": ["crds.yaml"]})),
        ("base/usher.yaml".to_owned(), yaml(others)),
        ("base/fields.yaml".to_owned(), yaml([&images])),
        listing(
            "base",
            json!({"resources": ["../crds", "usher.yaml"], "configurations": ["fields.yaml"]}),
        ),
    ];
    for (name, value) in SWITCHES {
        let switched = manifests::all(&Options::new(&options.home, &json!({value: true})));
        files.extend(component(name, &options.home, &base, &switched));
        let own = format!("../../components/{name}");
        let overlay = json!({"resources": ["../../base"], "components": [own]});
        files.push(listing(&format!("overlays/{name}"), overlay));
    }
    let placed = files.into_iter();
    placed
        .map(|(path, text)| (format!("kustomize/{path}"), text))
        .collect()
}

fn listing(folder: &str, mut fields: Value) -> (String, String) {
    fields.set_default("apiVersion", "kustomize.config.k8s.io/v1beta1");
    fields.set_default("kind", "Kustomization");
    (format!("{folder}/kustomization.yaml"), yaml([&fields]))
}

fn counterpart<'a>(object: &Value, among: &'a [Value]) -> Option<&'a Value> {
    let mut all = among.iter();
    all.find(|other| Kind::of(other) == Kind::of(object) && other.name() == object.name())
}

fn component(name: &str, home: &str, base: &[Value], switched: &[Value]) -> Vec<(String, String)> {
    let folder = format!("components/{name}");
    // Replacements run before an overlay's `namespace`, and only a variable is resolved after it.
    let variable = format!(
        "USHER_NAMESPACE_FOR_{}",
        name.replace('-', "_").to_uppercase()
    );
    let movable = |object: &Value| {
        let text = MENTIONS.iter().fold(object.to_string(), |text, mention| {
            text.replace(
                &mention.replace('@', home),
                &mention.replace('@', &format!("$({variable})")),
            )
        });
        text.parse::<Value>().unwrap_or_default()
    };
    let moved = Vec::from_iter(switched.iter().map(movable));
    let added = Vec::from_iter(moved.iter().filter(|it| counterpart(it, base).is_none()));
    let patches = Vec::from_iter(
        base.iter()
            .filter_map(|it| patch(it, counterpart(it, &moved))),
    );

    let mut files = Vec::new();
    let mut fields = json!({"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"});
    fields.set_some("patches", Some(patches).filter(|all| !all.is_empty()));
    if !added.is_empty() {
        fields.set("resources", ["added.yaml"]);
        files.push((format!("{folder}/added.yaml"), yaml(added)));
    }
    if moved != switched {
        let source = json!({"apiVersion": "v1", "kind": "Service", "name": NAME});
        let field = json!({"fieldPath": "metadata.namespace"});
        fields.set(
            "vars",
            json!([{"name": variable, "objref": source, "fieldref": field}]),
        );
        fields.set("configurations", ["fields.yaml"]);
        let places = json!({"varReference": [
            {"kind": "Certificate", "path": "spec/dnsNames"},
            {"kind": "ConfigMap", "path": "data"},
            {"kind": "PrometheusRule", "path": "spec/groups/rules/expr"},
        ]});
        files.push((format!("{folder}/fields.yaml"), yaml([&places])));
    }
    files.push(listing(&folder, fields));
    files
}

fn patch(before: &Value, after: Option<&Value>) -> Option<Value> {
    let target = json!({"kind": before["kind"], "name": before.name()});
    let patch = match after {
        Some(after) if after == before => return None,
        Some(after) => {
            let mut operations = json!({"all": json_patch::diff(before, after)});
            operations.each("all").iter_mut().for_each(append_anywhere);
            operations["all"].take()
        }
        None => json!({
            "$patch": "delete",
            "apiVersion": before["apiVersion"],
            "kind": before["kind"],
            "metadata": {"name": before.name()},
        }),
    };
    Some(json!({"target": target, "patch": format!("{patch:#}")}))
}

/// Makes a JSON Patch `add` at a list index append instead, since another component may have made
/// the list shorter.
fn append_anywhere(operation: &mut Value) {
    let last = operation["path"].text().rsplit_once('/');
    if let Some((list, _)) = last.filter(|(_, index)| index.parse::<usize>().is_ok())
        && operation["op"] == "add"
    {
        let path = format!("{list}/-");
        operation.set("path", path);
    }
}
