//! `usher check` and `usher render` as people and CI systems call them.

use crate::support::{
    assert_mentions,
    objects::parse,
    process::{run, usher},
};
use serde_json::{Value, json};
use std::{fs, process::Stdio};
use tempfile::TempDir;

const FAULTY: &str = "examples/faulty/iris.yaml";

#[test]
fn the_readme_shows_the_real_diagnostic() {
    let output = run(&mut usher(&["check", FAULTY]), "");
    assert_eq!(output.code, 1);
    assert_mentions(&fs::read_to_string("README.md").unwrap(), &[output.out.trim_end()]);
}

#[test]
fn every_format_gives_the_same_place() {
    let printed = |format| run(&mut usher(&["check", "-f", FAULTY, "--format", format]), "").out;
    let [json, sarif] = ["json", "sarif"].map(|format| serde_json::from_str::<Value>(&printed(format)).unwrap());
    assert_eq!([&json["findings"][0]["line"], &json["findings"][0]["column"]], [10, 7]);
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(*place, json!({"artifactLocation": {"uri": FAULTY}, "region": {"startLine": 10, "startColumn": 7}}));
    assert!(printed("github").starts_with(&format!("::error file={FAULTY},line=10,col=7,")));
}

#[test]
fn a_file_gives_the_same_children_however_it_was_saved() {
    let clean = fs::read_to_string("examples/graph.yaml").unwrap();
    let (expected, objects) = (run(&mut usher(&["render", "-"]), &clean).success(), parse(&clean));
    let saved: [Vec<u8>; 6] = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("---\n# Source: chart/empty.yaml\n---\n{clean}---\n").into(),
        format!("{:#}", json!({"apiVersion": "v1", "kind": "List", "items": objects})).into(),
        objects.iter().map(|object| format!("{object}\n")).collect::<String>().into(),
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
    assert_mentions(&(output.out + &output.err), &["missing.yaml", "not valid UTF-8", "did you mean storageUri"]);
}

#[test]
fn text_from_a_file_cannot_drive_a_terminal_or_a_workflow() {
    let hostile = fs::read_to_string(FAULTY).unwrap().replace("name: iris", r#"name: "a\e[2J\n::error::b""#);
    for format in ["text", "github"] {
        let printed = run(&mut usher(&["check", "-", "--format", format]), &hostile).out;
        assert!(!printed.contains('\u{1b}') && !printed.contains("\n::error::b"), "{printed}");
    }
}

#[test]
fn a_broken_secret_is_not_shown() {
    let output = run(&mut usher(&["check", "-"]), "kind: Secret\nstringData:\n  password: \"hunter2\n");
    assert!(output.code == 1 && !output.out.contains("hunter2"), "{output:?}");
}

#[test]
fn the_mode_decides_the_children() {
    let kinds = |mode| parse(&run(&mut usher(&["render", "examples/model.yaml", "--mode", mode]), "").success());
    assert!(kinds("Standard").iter().any(|child| child["kind"] == "Deployment"));
    assert!(kinds("Knative").iter().any(|child| child["apiVersion"] == "serving.knative.dev/v1"));
}

#[test]
fn draws_the_path_of_a_request() {
    let arguments = ["render", "--format=mermaid", "examples/graph.yaml", "examples/transformer.yaml"];
    insta::assert_snapshot!(run(&mut usher(&arguments), "").success());
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut child = usher(&["install", "--dry-run"]).stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn completes_in_a_shell() {
    assert_mentions(&run(&mut usher(&["completion", "bash"]), "").success(), &["--deny-warnings", "doctor"]);
}
