//! Whatever is live and whoever owns it, the three-way merge gives all that is wanted.
#![no_main]

use arbitrary::Arbitrary;
use serde_json::{Value, json};
use usher::api::{self, Json, Kind};

/// The keys that the merge treats specially.
const KEYS: &[&str] = &[
    "annotations",
    "containers",
    "emptyDir",
    "env",
    "exec",
    "grpc",
    "httpGet",
    "labels",
    "metadata",
    "name",
    "periodSeconds",
    "port",
    "ports",
    "protocol",
    "readOnly",
    "readinessProbe",
    "replicas",
    "resources",
    "spec",
    "tcpSocket",
    "template",
    "timeoutSeconds",
    "value",
    "valueFrom",
    "volumeMounts",
    "volumes",
];
const MANAGERS: &[&str] = &["usher", "manager", "kubectl"];
const KINDS: &[Kind] = &[
    Kind::Deployment,
    Kind::KnativeService,
    Kind::Service,
    Kind::Hpa,
    Kind::Collector,
];

fn pick<T: Copy>(choices: &[T], choice: u8) -> T {
    choices[usize::from(choice) % choices.len()]
}

#[derive(Arbitrary, Debug)]
enum Tree {
    Number(u8),
    Text(u8),
    List(Vec<Tree>),
    Map(Vec<(u8, Tree)>),
}

impl Tree {
    fn value(&self) -> Value {
        match self {
            Tree::Number(number) => (number % 4).into(),
            Tree::Text(choice) => pick(&["", "a", "b", "TCP"], *choice).into(),
            Tree::List(items) => items.iter().map(Tree::value).collect(),
            Tree::Map(fields) => fields
                .iter()
                .map(|(key, field)| (pick(KEYS, *key), field.value()))
                .collect(),
        }
    }
}

/// Returns the `managedFields` field set of a manager that wrote this value.
fn fields(value: &Value) -> Value {
    let named = value.items().iter().filter(|item| item["name"].is_set());
    let items = named.map(|item| (format!("k:{}", json!({"name": item["name"]})), fields(item)));
    value
        .entries()
        .map(|(key, field)| (format!("f:{key}"), fields(field)))
        .chain(items)
        .collect()
}

fn contains(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(_) => part
            .entries()
            .all(|(key, field)| contains(&whole[key], field)),
        Value::Array(items) => items
            .iter()
            .all(|item| whole.items().iter().any(|other| contains(other, item))),
        _ => whole == part,
    }
}

libfuzzer_sys::fuzz_target!(|input: (u8, Tree, Tree, Vec<(u8, Option<Tree>)>)| {
    let (kind, live, wanted, writers) = input;
    let kind = pick(KINDS, kind);
    let entry = |(manager, written): &(u8, Option<Tree>)| {
        let written = written.as_ref().unwrap_or(&live).value();
        json!({"manager": pick(MANAGERS, *manager), "fieldsV1": {"f:spec": fields(&written)}})
    };
    let live = json!({
        "metadata": {"managedFields": writers.iter().map(entry).collect::<Value>()},
        "spec": live.value(),
    });
    let wanted = json!({"metadata": {}, "spec": wanted.value()});

    assert_eq!(
        api::changed(kind, &live, &live, api::TemplateUpdate::Follow),
        None
    );
    let mut merged =
        api::changed(kind, &live, &wanted, api::TemplateUpdate::Follow).unwrap_or(live);
    assert!(contains(&merged["spec"], &wanted["spec"]));
    let before = merged["spec"].clone();
    api::claim(&mut merged, &wanted);
    assert_eq!(merged["spec"], before);
});
