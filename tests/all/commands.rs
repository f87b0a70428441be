//! `usher check` and `usher render` as people and CI systems call them.

use crate::support::{
    assert_mentions,
    objects::{object, parse},
    process::{run, usher},
};
use serde_json::{Value, json};
use std::{fs, process::Stdio};
use tempfile::TempDir;
use usher::api::{Kind, keys, manifest::to_yaml};

const FAULTY: &str = "examples/faulty/iris.yaml";

#[test]
fn the_readme_shows_the_real_diagnostic() {
    let output = run(&mut usher(&["check", FAULTY]), "");
    assert_eq!(output.code, 1);
    assert_mentions(
        &fs::read_to_string("README.md").unwrap(),
        &[output.out.trim_end()],
    );
}

#[test]
fn every_format_gives_the_same_place() {
    let printed = |format| run(&mut usher(&["check", "-f", FAULTY, "--format", format]), "").out;
    let [json, sarif] =
        ["json", "sarif"].map(|format| serde_json::from_str::<Value>(&printed(format)).unwrap());
    assert_eq!(
        [&json["findings"][0]["line"], &json["findings"][0]["column"]],
        [10, 7]
    );
    let rule = &sarif["runs"][0]["results"][0]["ruleId"];
    assert_eq!([&json["findings"][0]["rule"], rule], ["unknown-field"; 2]);
    let described = sarif["runs"][0]["tool"]["driver"]["rules"]
        .as_array()
        .unwrap();
    assert!(
        described
            .iter()
            .any(|one| one["id"] == *rule && one["shortDescription"]["text"].is_string())
    );
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(
        *place,
        json!({"artifactLocation": {"uri": FAULTY}, "region": {"startLine": 10, "startColumn": 7}})
    );
    assert!(printed("github").starts_with(&format!("::error file={FAULTY},line=10,col=7,")));
}

#[test]
fn a_file_gives_the_same_children_however_it_was_saved() {
    let clean = fs::read_to_string("examples/graph.yaml").unwrap();
    let expected = run(&mut usher(&["render", "-"]), &clean).success();
    let objects = parse(&clean);
    let saved: [Vec<u8>; 6] = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        format!("---\n# Source: chart/empty.yaml\n---\n{clean}---\n").into(),
        format!(
            "{:#}",
            json!({"apiVersion": "v1", "kind": "List", "items": objects})
        )
        .into(),
        objects
            .iter()
            .map(|object| format!("{object}\n"))
            .collect::<String>()
            .into(),
        clean.trim_end().into(),
    ];
    for bytes in saved {
        assert_eq!(
            run(&mut usher(&["render", "-"]), &bytes).success(),
            expected,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn one_bad_file_hides_no_other() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.yaml"), b"kind: \xff").unwrap();
    fs::copy(FAULTY, folder.path().join("b.yml")).unwrap();
    let output = run(usher(&["check", "missing.yaml"]).arg(folder.path()), "");
    assert_eq!(output.code, 2);
    assert_mentions(
        &(output.out + &output.err),
        &["missing.yaml", "not valid UTF-8", "did you mean storageUri"],
    );
}

#[test]
fn text_from_a_file_cannot_drive_a_terminal_or_a_workflow() {
    let hostile = fs::read_to_string(FAULTY)
        .unwrap()
        .replace("name: iris", r#"name: "a\e[2J\n::error::b""#);
    for format in ["text", "github"] {
        let printed = run(&mut usher(&["check", "-", "--format", format]), &hostile).out;
        assert!(
            !printed.contains('\u{1b}') && !printed.contains("\n::error::b"),
            "{printed}"
        );
    }
}

#[test]
fn a_broken_secret_is_not_shown() {
    let output = run(
        &mut usher(&["check", "-"]),
        "kind: Secret\nstringData:\n  password: \"hunter2\n",
    );
    assert!(
        output.code == 1 && !output.out.contains("hunter2"),
        "{output:?}"
    );
}

#[test]
fn the_mode_decides_the_children() {
    let kinds = |mode| {
        parse(
            &run(
                &mut usher(&["render", "examples/model.yaml", "--mode", mode]),
                "",
            )
            .success(),
        )
    };
    assert!(
        kinds("Standard")
            .iter()
            .any(|child| child["kind"] == "Deployment")
    );
    assert!(
        kinds("Knative")
            .iter()
            .any(|child| child["apiVersion"] == "serving.knative.dev/v1")
    );
}

#[test]
fn draws_the_path_of_a_request() {
    let arguments = [
        "render",
        "--format=mermaid",
        "examples/graph.yaml",
        "examples/transformer.yaml",
    ];
    insta::assert_snapshot!(run(&mut usher(&arguments), "").success());
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut child = usher(&["install", "--dry-run"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn completes_in_a_shell() {
    assert_mentions(
        &run(&mut usher(&["completion", "bash"]), "").success(),
        &["--deny-warnings", "doctor"],
    );
}

#[test]
fn a_secret_that_shares_a_line_with_a_fault_is_not_shown() {
    let secret =
        json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"password": "hunter2"}});
    let faulty =
        json!({"apiVersion": "serving.kserve.io/v1beta1", "kind": "InferenceService", "oops": 1});
    let output = run(
        &mut usher(&["check", "-"]),
        json!({"kind": "List", "items": [secret, faulty]}).to_string(),
    );
    assert_mentions(&output.out, &["oops", "<stdin>:1:"]);
    assert!(!output.out.contains("hunter2"), "{output:?}");
}

#[test]
fn no_format_lets_a_c1_control_reach_the_terminal() {
    let hostile = fs::read_to_string(FAULTY)
        .unwrap()
        .replace("iris", "\"ir\u{9b}is\"");
    for format in ["text", "json", "sarif", "github"] {
        let output = run(&mut usher(&["check", "-", "--format", format]), &hostile);
        assert!(
            output.code == 1 && !output.out.contains('\u{9b}'),
            "{output:?}"
        );
    }
}

#[test]
fn sarif_doubles_braces_and_names_files_by_uri() {
    let folder = TempDir::new().unwrap();
    let outside = folder.path().join("a b.yaml");
    let legacy = object(
        Kind::InferenceService,
        "iris",
        json!({"spec": {"predictor": {"sklearn": {}}}}),
    );
    fs::write(&outside, legacy.to_string()).unwrap();
    let inside = fs::canonicalize(FAULTY).unwrap();
    let printed = run(
        usher(&["check", "--format=sarif"]).arg(outside).arg(inside),
        "",
    )
    .out;
    assert_mentions(
        &printed,
        &[
            "model: {{modelFormat",
            "\"file:///",
            "a%20b.yaml",
            &format!("\"{FAULTY}\""),
        ],
    );
}

#[test]
fn a_mesh_pod_that_would_be_refused_is_an_error() {
    let mut example = parse(&fs::read_to_string("examples/modelmesh.yaml").unwrap());
    let spec = json!({
        "multiModel": true,
        "grpcEndpoint": "port:8085",
        "grpcDataEndpoint": "port:8001",
        "supportedModelFormats": [{"name": "sklearn", "autoSelect": true}],
        "containers": [{"name": "server", "image": "server"}],
        "labels": {keys::SERVICE: "iris"},
        "annotations": {keys::SOURCE_URI: "s3://models/iris"},
    });
    example.push(object(
        Kind::ClusterServingRuntime,
        "own",
        json!({"spec": spec}),
    ));
    let output = run(&mut usher(&["render", "--pods", "-"]), to_yaml(&example));
    assert_eq!(output.code, 1);
    assert_mentions(&output.err, &["mesh would be refused", "kserve-container"]);
}

#[test]
fn a_kind_in_look_alike_letters_is_not_skipped() {
    let output = run(
        &mut usher(&["check", "-"]),
        "apiVersion: serving.kserve.io/v1beta1\nkind: ＩｎｆｅｒｅｎｃｅＳｅｒｖｉｃｅ\n",
    );
    assert!(
        output.code == 1 && output.out.contains("ASCII"),
        "{output:?}"
    );
}

#[test]
fn a_missing_preset_is_named_and_no_key_is_rendered() {
    let (service, presets) = (
        "tests/pods/llm-stages.yaml",
        "tests/fixtures/llm-presets.yaml",
    );
    let alone = run(&mut usher(&["check", service]), "");
    assert_mentions(
        &(alone.out + &alone.err),
        &["kserve-config-llm-scheduler", "carries no presets"],
    );
    run(
        &mut usher(&["check", "--deny-warnings", service, presets]),
        "",
    )
    .success();
    let rendered = run(&mut usher(&["render", service, presets]), "").success();
    assert!(rendered.contains("kind: InferencePool") && !rendered.contains("tls.key"));
}

#[test]
fn json_is_one_list_of_what_yaml_shows() {
    let graph = fs::read_to_string("examples/graph.yaml").unwrap();
    let childless = to_yaml(&[object(Kind::ServiceAccount, "models", json!({}))]);
    for (input, has_children) in [(graph, true), (childless, false)] {
        let rendered = |format| run(&mut usher(&["render", "--format", format, "-"]), &input).out;
        let items = parse(&rendered("yaml"));
        assert_eq!(!items.is_empty(), has_children);
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
        assert_eq!(rendered("json"), format!("{list:#}\n"));
    }
}
