//! Runs the cases in `tests/cases/rules`. The first document of each file is a valid object, and
//! each case changes that object so that it breaks one rule.

use super::*;
use crate::{
    admit,
    config::{Config, Site, builtin, mesh::MeshSite},
    facts::tests::Staged,
    json::Json,
    manifest,
    object::{Severity, rule::Class},
    offline::{Inputs, placed::Diagnostic},
    rules::writer::{Right, Writer},
};
use serde::Deserialize;
use serde_json::Value;
use std::{fs, path::Path, sync::Arc};

const SNAPSHOTS: &str = "../../../tests/cases/rules/snapshots";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Case {
    rule: String,
    /// The path of the finding.
    at: String,
    /// A JSON merge patch on the file's valid object.
    change: Value,
    /// A patch on the changed object that gives its stored version. The case is then an update.
    stored: Option<Value>,
    /// Text to add to the file, such as further objects.
    beside: String,
    /// The changes to the built-in config: for each section, a patch or its whole text.
    config: Value,
    /// The resources that the cluster does not serve.
    lacks: Vec<String>,
    /// The minor version of Kubernetes.
    kubernetes: Option<u32>,
    mesh: bool,
    /// Whether the rule only warns in this case, whatever its class.
    only_warns: bool,
    unwatched: bool,
    deleted: bool,
    /// Whether every host that the object asks for is already taken by another service.
    hosts_taken: bool,
    /// Whether the user who writes the object may write KServe's kinds and nothing else.
    tenant: bool,
}

struct Tenant;

impl Writer for Tenant {
    fn may(&self, _: Right) -> bool {
        false
    }
}

fn patched(mut value: Value, patch: &Value) -> Value {
    if patch.is_set() {
        json_patch::merge(&mut value, patch);
    }
    value
}

impl Case {
    fn diagnose(&self, object: &Value, stored: Option<&Value>) -> Vec<Diagnostic> {
        let mut inputs = Inputs::default();
        let text = format!("{object}\n---\n{}", self.beside);
        inputs.add(
            "case".into(),
            text.as_bytes(),
            "team",
            &mut Default::default(),
        );
        inputs.mesh |= self.mesh;
        let site = Site {
            mesh: inputs.mesh.then(MeshSite::default),
            ..Site::default()
        };
        let mut config = Config::load(&builtin::data_with(&self.config), site, None);
        config.load_mesh(None, None).unwrap();
        let mut given = inputs.facts();
        given.catalog.kubernetes_minor = self.kubernetes;
        let cluster = Staged {
            claimants: Vec::from_iter(self.hosts_taken.then(Arc::default)),
            ..Staged::new(given, &self.lacks)
        };
        let input = &inputs.objects[0];
        let request = |kind| admit::Request {
            writer: &Tenant,
            kind,
            object: &input.object,
            old: stored,
            config: &config,
            facts: &cluster,
        };
        let findings = match input.kind {
            Some(kind) if self.unwatched => admit::elsewhere(kind, &input.object),
            Some(kind) if self.deleted => admit::deletion(request(kind)),
            Some(kind) if self.tenant => {
                let object = &admit::mutate(request(kind)).0;
                admit::validate(admit::Request {
                    object,
                    ..request(kind)
                })
            }
            _ => input.admit(stored, &config, &cluster).1,
        };
        inputs.diagnose([(input, &findings)])
    }

    fn finding(&self, object: &Value, stored: Option<&Value>) -> Diagnostic {
        let all = self.diagnose(object, stored);
        let book = by_id();
        assert!(
            all.iter().all(|found| book.contains_key(found.rule)),
            "{all:#?}"
        );
        let own = all
            .iter()
            .find(|found| found.rule == self.rule && found.field == self.at);
        own.unwrap_or_else(|| panic!("no {} at {} in {all:#?}", self.rule, self.at))
            .clone()
    }
}

fn read(file: &Path) -> (Value, Vec<Case>) {
    let documents = manifest::parse(&fs::read_to_string(file).unwrap());
    let all = documents
        .into_iter()
        .map(|document| document.unwrap().object);
    let (cases, mut objects): (Vec<_>, Vec<_>) = all.partition(|one| one.get("rule").is_some());
    let sound = objects.remove(0);
    let mut cases: Vec<Case> = serde_json::from_value(cases.into()).unwrap();
    // The first case is the unchanged object. It names no rule, and must draw no finding.
    cases.insert(0, Case::default());
    for case in &mut cases {
        case.beside += &manifest::to_yaml(&objects);
    }
    (sound, cases)
}

#[test]
fn each_case_breaks_its_rule() {
    let book = by_id();
    insta::glob!("../../../tests/cases/rules", "*.yaml", |file| {
        let (sound, mut cases) = read(file);
        let clean = cases.remove(0).diagnose(&sound, None);
        assert!(clean.is_empty(), "{clean:#?}");
        let mut messages = String::new();
        for case in cases {
            let object = patched(sound.clone(), &case.change);
            let stored = case.stored.as_ref().map(|old| patched(object.clone(), old));
            let found = case.finding(&object, stored.as_ref());
            let class = book[case.rule.as_str()].class;
            let warns = case.only_warns || class == Class::Warning;
            assert_eq!(found.severity == Severity::Warning, warns, "{found:?}");
            if class == Class::Ratcheted {
                let kept = case.finding(&object, Some(&object));
                assert_eq!(kept.severity, Severity::Warning, "{kept:?}");
            }
            messages += &format!("{}\n  {}: {}\n", case.rule, found.field, found.message);
        }
        insta::with_settings!({snapshot_path => SNAPSHOTS, prepend_module_to_snapshot => false}, {
            insta::assert_snapshot!("says", messages);
        });
    });
}

#[test]
fn every_rule_has_a_case() {
    let mut untried = by_id();
    for file in fs::read_dir("tests/cases/rules").unwrap() {
        let file = file.unwrap().path();
        if file.is_file() {
            for case in read(&file).1 {
                untried.remove(case.rule.as_str());
            }
        }
    }
    let untried = Vec::from_iter(untried.keys());
    assert!(untried.is_empty(), "add to tests/cases/rules: {untried:?}");
}

#[test]
fn an_id_has_one_meaning() {
    let book = by_id();
    for rule in chapters().into_iter().flat_map(|chapter| chapter.rules) {
        assert_eq!(
            (rule.summary, rule.class),
            (book[rule.id].summary, book[rule.id].class)
        );
    }
}
