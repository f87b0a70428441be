//! Property tests of what must hold for any input. The seed is fixed; set `PROPTEST_RNG_SEED` or
//! `PROPTEST_CASES` to try other or more inputs.

use crate::support::objects::{self, object};
use proptest::{
    collection::{btree_map, vec},
    prelude::*,
    sample::{Index, select, subsequence},
    test_runner::RngSeed,
};
use serde_json::{Value, json};
use std::sync::{Arc, LazyLock};
use usher::api::{
    self, Config, Context, Given, Json, Kind, MeshSite, Model, Quantity, Site, Template,
    admit::{self, Request},
    is_model, keys, manifest,
    offline::{self, Inputs},
    report, simulate,
};

static CONFIG: LazyLock<Config> = LazyLock::new(|| {
    offline::built_in_config(Site {
        mesh: Some(MeshSite::default()),
        ..Site::default()
    })
});
static EXAMPLES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let mut all = objects::read(objects::files("examples", "yaml"));
    all.iter_mut()
        .for_each(|example| example.at("metadata").set("namespace", "team"));
    all
});
static FACTS: LazyLock<Given> = LazyLock::new(|| {
    Given::new(offline::stock(true).chain(EXAMPLES.clone().into_iter().map(Arc::new)))
});

fn seeded() -> ProptestConfig {
    let default = ProptestConfig::default();
    let rng_seed = if default.rng_seed == RngSeed::Random {
        RngSeed::Fixed(20)
    } else {
        default.rng_seed
    };
    ProptestConfig {
        rng_seed,
        failure_persistence: None,
        ..default
    }
}

fn request(object: &Value, kind: Kind) -> Request<'_> {
    Request {
        writer: &admit::Administrator,
        kind,
        object,
        old: None,
        config: &CONFIG,
        facts: &*FACTS,
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let awkward = select(
        &[
            "", "yes", "0644", "1e3", "~", "- a", "a: b", "# c", "a\nb\n", " a\n b", "---", "{{",
            "pvc://", "1Gi",
        ][..],
    );
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        select(vec![
            0,
            -1,
            1,
            100,
            i64::from(i32::MAX),
            i64::MAX,
            i64::MIN + 1
        ])
        .prop_map(Value::from),
        awkward.prop_map(Value::from),
        "(?s).{0,12}".prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 16, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            btree_map("(?s).{0,6}|name|<<", inner, 0..4).prop_map(Value::from_iter)
        ]
    })
}

fn pointers(value: &Value, at: &str, out: &mut Vec<String>) {
    let fields = value
        .entries()
        .map(|(key, field)| (key.replace('~', "~0").replace('/', "~1"), field));
    for (key, field) in fields.chain(
        value
            .items()
            .iter()
            .enumerate()
            .map(|(index, item)| (index.to_string(), item)),
    ) {
        out.push(format!("{at}/{key}"));
        pointers(field, &format!("{at}/{key}"), out);
    }
}

/// Generates an example with up to two of its values replaced by anything at all.
fn damaged_example() -> impl Strategy<Value = (Kind, Value)> {
    (
        select(&EXAMPLES[..]),
        vec((any::<Index>(), any_json()), 0..3),
    )
        .prop_map(|(mut example, edits)| {
            let kind = Kind::of(&example).unwrap();
            for (place, value) in edits {
                let mut all = Vec::new();
                pointers(&example, "", &mut all);
                *example.pointer_mut(place.get::<String>(&all)).unwrap() = value;
            }
            (kind, example)
        })
}

/// The annotations that make an injector act.
const POD_SETTINGS: &[(&str, &str)] = &[
    (keys::LOGGER, "true"),
    (keys::LOGGER_URL, "http://audit"),
    (keys::BATCHER, "true"),
    (keys::AGENT, "true"),
    (keys::METRIC_AGGREGATION, "true"),
    (keys::PROMETHEUS_SCRAPING, "true"),
    (keys::GKE_ACCELERATOR, "t4"),
    (keys::READ_ONLY, "false"),
    (keys::STORAGE_SECRET_NAME, "bucket-reader"),
    (keys::INITIALIZER_UID, "1000"),
    (keys::CONFIDENTIAL, "true"),
];

const URIS: &[&str] = &[
    "s3://b/m",
    "gs://b/m",
    "pvc://claim/m",
    "pvc://claim",
    "oci://r/m:1",
    "oci+native://r/m:1",
    "hf://o/m",
    "https://h/m",
];

fn model_pod() -> impl Strategy<Value = Value> {
    let sidecars = subsequence(
        vec![
            keys::QUEUE_PROXY_CONTAINER,
            keys::TRANSFORMER_CONTAINER,
            "proxy",
        ],
        0..=3,
    );
    let choices = (
        proptest::option::of(select(URIS)),
        select(&["default", "bucket-reader"][..]),
        any::<bool>(),
    );
    (
        subsequence(POD_SETTINGS, 0..=11),
        sidecars,
        choices,
        any_json(),
    )
        .prop_map(|(settings, sidecars, (uri, account, init), unknown)| {
            let container = |name: &str| {
                let env = json!([{"name": "OWN", "value": "1"}]);
                let mounts = json!([{"name": "own", "mountPath": "/own"}]);
                json!({
                    "name": name,
                    "image": "a",
                    "env": env,
                    "volumeMounts": mounts,
                    "ports": [{"containerPort": 8080}],
                    "future": unknown,
                })
            };
            // A pod that pulls its models has no URI of its own.
            let settings = settings
                .into_iter()
                .filter(|(key, _)| *key != keys::AGENT || uri.is_none());
            let puller = [
                (keys::AGENT_CONFIG_MAP, "models"),
                (keys::AGENT_CONFIG_PATH, "/c"),
                (keys::AGENT_MODEL_DIR, "/m"),
            ];
            let annotations: Value = settings
                .chain(puller)
                .chain(uri.map(|uri| (keys::SOURCE_URI, uri)))
                .collect();
            let containers: Value = [keys::MODEL_CONTAINER]
                .into_iter()
                .chain(sidecars)
                .map(container)
                .collect();
            let mut spec = json!({
                "serviceAccountName": account,
                "containers": containers,
                "volumes": [{"name": "own", "emptyDir": {}}],
                "future": unknown,
            });
            spec.set_some("initContainers", init.then(|| [container("warm-up")]));
            object(
                Kind::Pod,
                "iris",
                json!({
                    "metadata": {"labels": {keys::SERVICE: "iris"}, "annotations": annotations},
                    "spec": spec,
                }),
            )
        })
}

/// Whether everything in `part` is in `whole`, with the items of lists in any place.
pub fn contains(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => fields
            .iter()
            .all(|(key, field)| contains(&whole[key], field)),
        Value::Array(items) => items
            .iter()
            .all(|item| whole.items().iter().any(|other| contains(other, item))),
        _ => whole == part,
    }
}

fn patched(before: &Value, after: &Value) -> Value {
    let mut result = before.clone();
    let text = api::between(before, after).unwrap_or(b"[]".into());
    json_patch::patch(
        &mut result,
        &serde_json::from_slice::<json_patch::Patch>(&text).unwrap(),
    )
    .unwrap();
    result
}

fn variables() -> impl Strategy<Value = Value> {
    let names = subsequence(vec!["A", "B", "C", "D", "E"], 0..=5).prop_shuffle();
    (names, "[a-z]").prop_map(|(names, value)| json!({
        "env": names.iter().map(|name| json!({"name": name, "value": value})).collect::<Value>(),
    }))
}

const TEMPLATE_PIECES: &[&str] = &[
    "{{", "}}", "{{- ", " -}}", "if ", "else", "end", "with ", ".Name", " | ", "(", ")", "`", "\"",
    "printf ", "len ", "é",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn injection_is_idempotent_and_removes_nothing(pod in model_pod()) {
        let (once, findings) = admit::mutate(request(&pod, Kind::Pod));
        prop_assert!(!findings.refuses(), "{findings:?}");
        prop_assert!(contains(&once, &pod), "{}", json_patch::diff(&pod, &once));
        prop_assert!(!once.to_string().contains("replace-me"));
        prop_assert_eq!(&admit::mutate(request(&once, Kind::Pod)).0, &once);
    }

    #[test]
    fn any_object_gets_a_verdict_and_defaults_only_once((kind, mut object) in damaged_example()) {
        object.set("future", "kept");
        let (mut once, findings) = admit::mutate(request(&object, kind));
        prop_assert!(patched(&object, &once) == once && once["future"] == "kept");
        if !findings.refuses() {
            prop_assert_eq!(&admit::mutate(request(&once, kind)).0, &once);
        }
        let verdict = admit::validate(Request {
            old: Some(&object),
            ..request(&once, kind)
        });
        prop_assert!(
            verdict
                .iter()
                .all(|finding| !finding.to_string().contains('\n')),
            "{verdict:?}"
        );
        if is_model(&once) {
            let children = simulate::mesh(
                "team",
                vec![&mut once.clone()],
                Context {
                    config: &CONFIG,
                    facts: &*FACTS,
                },
            );
            prop_assert!(children.iter().any(|child| child["kind"] == "Service"));
            prop_assert!(
                serde_json::from_str::<Value>(&Model::new(&once).request(true).info.unwrap().key)
                    .is_ok()
            );
        }
        // A stored object may never have met a hook.
        if matches!(kind, Kind::InferenceService | Kind::InferenceGraph) {
            let (plan, _) = simulate::until_ready(
                kind,
                &mut once,
                Context {
                    config: &CONFIG,
                    facts: &*FACTS,
                },
            );
            let ready = usher::api::Verdict::ready(&plan.status);
            prop_assert!(ready.is_true() || !ready.message.is_empty(), "{ready:?}");
        }
    }

    #[test]
    fn a_patch_leads_from_any_value_to_any_other(
        before in any_json(),
        after in any_json(),
        key in "[a~/01]{0,3}",
    ) {
        let before = json!({&key: before, "same": [1]});
        let after = json!({&key: after, "same": [1]});
        prop_assert_eq!(&patched(&before, &after), &after);
        prop_assert_eq!(api::between(&before, &after).is_none(), before == after);
    }

    #[test] fn yaml_reads_back_as_it_was_written(value in any_json()) {
        let document = json!({"value": value});
        prop_assert_eq!(objects::parse(&manifest::to_yaml([&document])), [document]);
    }

    #[test]
    fn any_text_gets_findings_that_can_be_shown(
        example in select(&EXAMPLES[..]),
        edits in vec((any::<Index>(), "[-:&*!|>'\"%#{}\\[\\]\t\r\n é\u{1b}]{1,3}"), 1..4),
    ) {
        let mut text = manifest::to_yaml([&example]);
        for (place, junk) in edits {
            text.insert_str(text.floor_char_boundary(place.index(text.len())), &junk);
        }
        let mut inputs = Inputs::default();
        inputs.add("file".into(), text.as_bytes(), "team", &mut Default::default());
        let findings: Vec<_> = inputs
            .objects
            .iter()
            .map(|input| input.admit(None, &CONFIG, &*FACTS).1)
            .collect();
        let diagnostics = inputs.diagnose(inputs.objects.iter().zip(&findings));
        let shown = report::text(&diagnostics, &inputs.files, false);
        prop_assert!(
            !shown.contains('\u{1b}') && shown.matches("--> file").count() == diagnostics.len(),
            "{shown}"
        );
    }

    #[test]
    fn a_quantity_prints_as_an_equal_one(
        text in "[+-]?[0-9]{0,20}(\\.[0-9]{0,12})?([numkMGTPE]|[KMGTPE]i|e-?[0-9]{1,2})?",
    ) {
        if let Ok(quantity) = text.parse::<Quantity>() {
            prop_assert_eq!(quantity.to_string().parse::<Quantity>(), Ok(quantity));
        }
    }

    #[test]
    fn a_template_keeps_the_text_before_its_first_action(
        tail in vec(select(TEMPLATE_PIECES), 0..12),
    ) {
        let rendered = Template::parse(&format!("head.{}", tail.concat()))
            .and_then(|template| template.render(&json!({"Name": "n"})));
        prop_assert!(rendered.map_or_else(
            |error| !error.to_string().is_empty(),
            |text| text.starts_with("head.")
        ));
    }

    #[test]
    fn gos_encoding_is_json(value in any_json()) {
        let text = api::encode(&value, &api::Layout::Plain);
        prop_assert!(!text.contains(['<', '>', '&']));
        prop_assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), value);
    }

    #[test]
    fn a_merge_keeps_every_name_once_and_the_overlays_order(
        base in variables(),
        overlay in variables(),
    ) {
        let mut merged = base.clone();
        api::strategic(&mut merged, &overlay);
        let (own, inherited): (Vec<_>, Vec<_>) = merged["env"]
            .items()
            .iter()
            .cloned()
            .partition(|item| overlay["env"].named(item["name"].text()).is_some());
        let untouched: Vec<_> = base["env"]
            .items()
            .iter()
            .filter(|item| overlay["env"].named(item["name"].text()).is_none())
            .cloned()
            .collect();
        prop_assert_eq!((&own[..], inherited), (overlay["env"].items(), untouched));
    }

    #[test]
    fn one_write_ends_a_drift_and_spares_a_strangers_field(
        before in variables(),
        after in variables(),
    ) {
        let owner = json!([{"uid": "1", "controller": true}]);
        let child = |container: &Value| {
            json!({
                "metadata": {"ownerReferences": owner},
                "spec": {"containers": [container]},
            })
        };
        let mut live = child(&before);
        let wanted = child(&after);
        live["spec"]["paused"] = true.into();
        live["metadata"]["managedFields"] = json!([
            {"manager": "manager", "fieldsV1": {"f:spec": {"f:containers": {}}}},
            {"manager": "kubectl", "fieldsV1": {"f:spec": {"f:paused": {}}}},
        ]);
        let merged = api::changed(Kind::Deployment, &live, &wanted, api::TemplateUpdate::Follow).unwrap_or(live);
        prop_assert_eq!(
            &merged["spec"],
            &json!({"containers": [after], "paused": true})
        );
        prop_assert_eq!(api::changed(Kind::Deployment, &merged, &wanted, api::TemplateUpdate::Follow), None);
    }
}
