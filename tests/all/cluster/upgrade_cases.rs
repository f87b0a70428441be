//! Runs one table of upgrades against the installer and against the chart, since each has its own
//! code for them.

use super::helm::{helm, without_hooks};
use crate::support::{
    control_plane::{Cluster, path, path_of},
    objects::{parse, service},
    tools,
};
use serde::Deserialize;
use serde_json::{Value, json};
use std::fs;
use usher::api::{Json, Kind};

const RUNTIME: Kind = Kind::ClusterServingRuntime;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    runtimes: Vec<RuntimeCase>,
    config: Vec<ConfigCase>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuntimeCase {
    case: String,
    name: String,
    #[serde(default)]
    missing: bool,
    edit: Option<Value>,
    beside: Option<Value>,
    service: Option<Value>,
    expect: Fate,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Fate {
    Updated,
    Left,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConfigCase {
    case: String,
    key: String,
    /// The value that the first install is given.
    first: Option<String>,
    edit: Option<String>,
    /// The value that the upgrade is given.
    second: Option<String>,
    expect: String,
}

impl RuntimeCase {
    fn stage(&self, cluster: &Cluster) {
        if self.missing {
            cluster.delete(RUNTIME, "", &self.name);
        }
        if let Some(edit) = &self.edit {
            cluster.merge(&path(RUNTIME, "", &self.name), edit);
        }
        if let Some(object) = &self.beside {
            cluster.apply(object);
        }
        if let Some(patch) = &self.service {
            let mut object = service(&self.name);
            json_patch::merge(&mut object, patch);
            let status = json!({"status": object.unset("status")});
            cluster.apply(&object);
            cluster.merge(&(path_of(&object) + "/status"), &status);
        }
    }
}

/// Runs the table of upgrades, and checks each outcome. `install` must install or upgrade with
/// exactly the values of the `--set` flag that it is given.
fn upgrades_as_the_table_says(install: impl Fn(&Cluster, &str)) {
    let text = fs::read_to_string("tests/cases/upgrades/runtimes-and-config.yaml").unwrap();
    let table: Table = serde_json::from_value(parse(&text).remove(0)).unwrap();
    let values = |registry: &str, given: fn(&ConfigCase) -> &Option<String>| {
        let pair = |it: &ConfigCase| Some(format!(",config.{}={}", it.key, given(it).as_ref()?));
        let pairs = String::from_iter(table.config.iter().filter_map(pair));
        format!("--set=registry={registry}{pairs}")
    };
    let cluster = Cluster::start();
    let spec = |name: &str| cluster.get(RUNTIME, "", name).map(|it| it["spec"].clone());

    install(&cluster, &values("first.test", |it| &it.first));
    table.runtimes.iter().for_each(|case| case.stage(&cluster));
    for case in &table.config {
        let (section, key) = case.key.split_once('.').unwrap();
        if let Some(edit) = &case.edit {
            cluster.edit_config(section, &json!({key: edit}));
        }
    }
    let before = Vec::from_iter(table.runtimes.iter().map(|case| spec(&case.name)));

    install(&cluster, &values("second.test", |it| &it.second));
    for (case, before) in table.runtimes.iter().zip(before) {
        let fate = if spec(&case.name) == before {
            Fate::Left
        } else {
            Fate::Updated
        };
        assert_eq!(fate, case.expect, "{}", case.case);
    }
    for case in &table.config {
        let (section, key) = case.key.split_once('.').unwrap();
        assert_eq!(cluster.config(section)[key], case.expect, "{}", case.case);
    }
}

#[test]
fn by_the_installer() {
    upgrades_as_the_table_says(|cluster, values| {
        let arguments = ["install", "--wait=false", "--reset-values", values];
        cluster.usher(&arguments).success();
        // No pod would answer the hooks here.
        cluster.remove_hooks();
    });
}

#[test]
fn by_the_chart() {
    // Helm 4 sets a key in a section that somebody has edited only when it is told to.
    let forces: &[&str] = &["--force-conflicts"];
    for (program, flags) in [(tools::helm_3(), &[][..]), (tools::helm(), forces)] {
        upgrades_as_the_table_says(|cluster, values| {
            let chart = without_hooks(cluster);
            let arguments = [
                "upgrade",
                "--install",
                "--create-namespace",
                "usher",
                &chart,
                values,
            ];
            helm(cluster, &program, &[&arguments, flags].concat()).success();
        });
    }
}
