//! The alerts and the dashboard of `usher install --monitoring`, tried with promtool.

use crate::support::{
    objects::parse,
    process::{run, usher},
    tools,
};
use serde_json::{Value, json};
use std::{fs, process::Command};
use tempfile::TempDir;
use usher::api::Json;

fn installed(is_it: impl Fn(&Value) -> bool) -> Value {
    let all = run(&mut usher(&["install", "--dry-run", "--monitoring"]), "").success();
    parse(&all).into_iter().find(is_it).unwrap()
}

fn alerts() -> Value {
    installed(|object| object["kind"] == "PrometheusRule")["spec"].take()
}

/// Writes the files to a folder, and checks that promtool succeeds on the last of them.
fn promtool(command: [&str; 2], files: &[(&str, String)]) {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let mut promtool = Command::new(tools::promtool());
    promtool
        .current_dir(folder.path())
        .args(command)
        .arg(files.last().unwrap().0);
    let output = run(&mut promtool, "");
    assert_eq!(output.code, 0, "{}{}", output.out, output.err);
}

#[test]
fn each_alert_fires_when_it_should_and_only_then() {
    let cases = fs::read_to_string("tests/alerts.yaml").unwrap();
    let alerts = alerts();
    for alert in alerts["groups"][0]["rules"].items() {
        let name = alert["alert"].text();
        assert!(cases.contains(name), "add {name} to tests/alerts.yaml");
    }
    let files = [("rules.yaml", alerts.to_string()), ("cases.yaml", cases)];
    promtool(["test", "rules"], &files);
}

#[test]
fn each_alert_links_to_its_own_section() {
    for alert in alerts()["groups"][0]["rules"].items() {
        let name = alert["alert"].text();
        let link = alert["annotations"]["runbook_url"].text();
        let (page, anchor) = link.split_once('#').unwrap();
        assert_eq!(anchor, name.to_lowercase());
        let page = fs::read_to_string(page).unwrap();
        assert!(page.contains(&format!("# {name}\n")), "{name}");
    }
}

#[test]
fn every_panel_has_a_valid_query() {
    let map = installed(|object| object.name() == "usher-dashboard");
    let dashboard: Value = serde_json::from_str(map["data"]["usher.json"].text()).unwrap();
    let panels = dashboard["panels"].items().iter();
    let rules = panels.map(|panel| {
        json!({"record": format!("panel{}", panel["id"]), "expr": panel["targets"][0]["expr"]})
    });
    let rules = json!({"groups": [{"name": "panels", "rules": Value::from_iter(rules)}]});
    promtool(["check", "rules"], &[("rules.yaml", rules.to_string())]);
}
