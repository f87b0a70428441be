//! One object of the inputs, and what the API server and the hooks would say of it.

use super::slips;
use crate::{
    admit,
    config::{
        Config, Site, builtin,
        features::Features,
        mesh::{self, Mesh, MeshSite},
    },
    facts::Facts,
    json::{Json, size::Size},
    kinds::{self, shape_of},
    manifest::Document,
    object::{FieldPath, Findings, Kind, Mode, Severity, keys, schema::Strictness, service},
    rules::Request,
    text::{nearest, quoted},
};
use serde_json::{Value, json};
use std::sync::Arc;

pub struct Input {
    pub file: usize,
    pub kind: Option<Kind>,
    /// As the API server would hand it to a hook.
    pub object: Arc<Value>,
    pub(super) document: Document,
}

fn as_received(kind: Kind, object: &mut Value, namespace: &str) {
    shape_of(kind).fill_defaults(object);
    if let Some(metadata) = object
        .get_mut("metadata")
        .filter(|metadata| metadata.is_object())
    {
        if kind.is_namespaced() && metadata["namespace"].text().is_empty() {
            metadata.set("namespace", namespace);
        }
        if let Some(stem) = metadata["generateName"].filled() {
            metadata.set_default("name", format!("{stem}xxxxx"));
        }
    }
}

impl Input {
    /// `namespace` is for an object that names none.
    pub(super) fn new(file: usize, mut document: Document, namespace: &str) -> Input {
        let kind = Kind::of(&document.object);
        let mut object = document.object.take();
        kind.into_iter()
            .for_each(|kind| as_received(kind, &mut object, namespace));
        Input {
            file,
            kind,
            object: Arc::new(object),
            document,
        }
    }

    pub(super) fn is_map(&self, name: &str) -> bool {
        self.kind == Some(Kind::ConfigMap) && self.object.name() == name
    }

    /// Whether it is one of KServe's objects, its config, or a model's pod. Any other is skipped.
    pub fn is_checked(&self) -> bool {
        match self.kind {
            Some(Kind::Pod) => self.object.label(keys::SERVICE).is_some(),
            Some(kind) => {
                kinds::defined(Features::ALL).any(|known| known == kind)
                    || self.is_map(keys::CONFIG_MAP)
                    || self.is_map(keys::MESH_CONFIG_MAP)
            }
            None => self.misnamed().is_some(),
        }
    }

    /// The rules see `model` where the file has a legacy key.
    pub(super) fn as_written(&self, path: &str) -> String {
        let predictor = service::predictor(&self.object);
        match (
            predictor.legacy_keys().next(),
            path.strip_prefix("spec.predictor.model"),
        ) {
            (Some(legacy), Some(rest)) if predictor.spec["model"].is_null() => {
                format!("spec.predictor.{}{rest}", legacy.key)
            }
            _ => path.to_owned(),
        }
    }

    /// An object that is evidently meant as one of KServe's, and would otherwise be skipped in
    /// silence.
    fn misnamed(&self) -> Option<(&'static str, String)> {
        let version = self.object["apiVersion"].text();
        let kind = self.object["kind"].text();
        let ours = version.starts_with("serving.k") && !version.starts_with("serving.knative");
        match kinds::defined(Features::ALL).find(|known| known.name() == kind) {
            Some(known) if ours || !version.contains('/') || version.contains("kserve") => Some((
                "apiVersion",
                format!("the kind {kind} needs {}", known.api_version()),
            )),
            None if ours && kind.is_empty() => Some(("kind", "is required; add it".into())),
            None if ours && !kind.is_ascii() => Some((
                "kind",
                format!(
                    "{} is not a kind; type it in plain ASCII letters",
                    quoted(kind)
                ),
            )),
            None if ours && !kind.starts_with("LLM") => {
                let meant = nearest(kind, kinds::defined(Features::ALL).map(Kind::name))?;
                Some((
                    "kind",
                    format!("{} is not a kind; did you mean {meant}?", quoted(kind)),
                ))
            }
            _ => None,
        }
    }

    /// The object as it would be stored, and all that the API server and the hooks would say of it.
    pub fn admit(
        &self,
        old: Option<&Value>,
        config: &Config,
        facts: &dyn Facts,
    ) -> (Value, Findings) {
        let mut out = Findings::default();
        let Some(kind) = self.kind.filter(|kind| *kind != Kind::ConfigMap) else {
            self.misnamed()
                .filter(|_| self.kind.is_none())
                .into_iter()
                .for_each(|(field, message)| out.deny(FieldPath::new(field), message));
            if self.is_map(keys::CONFIG_MAP) {
                check_config(&self.object["data"], &mut out);
            } else if self.is_map(keys::MESH_CONFIG_MAP)
                && let Err(problem) = Mesh::load(&MeshSite::default(), None, Some(&self.object))
            {
                out.deny(
                    FieldPath::new("data").field(mesh::USER_KEY),
                    problem
                        .trim_start_matches(mesh::USER_KEY)
                        .trim_start_matches(": "),
                );
            }
            return (Value::Null, out);
        };
        if let Err(excess) = Size::of(&self.object["spec"]).within(Size::OBJECT) {
            out.deny(
                FieldPath::new("spec"),
                format!("holds {excess}; make it smaller"),
            );
            return (Value::Null, out);
        }
        slips::helm_actions(&self.object["spec"], &|| FieldPath::new("spec"), &mut out);
        if kind != Kind::Pod {
            slips::metadata(&self.object, &mut out);
            shape_of(kind).check(&self.object, Strictness::Schema, &mut out);
            if self.object["spec"].is_null() {
                out.deny(FieldPath::new("spec"), "is required; add it");
            }
        }
        let request = Request {
            kind,
            object: &self.object,
            old,
            config,
            facts,
        };
        let (object, defaulting) = admit::mutate(request);
        let refused = defaulting.refuses();
        out.append(defaulting);
        if !refused && kind != Kind::Pod && self.object["spec"].is_set() {
            // What the schema has said of a field is not said again in a rule's words.
            let said: Vec<FieldPath> = out
                .of(Severity::Refusal)
                .map(|finding| finding.path.clone())
                .collect();
            let ruled = admit::validate(Request {
                object: &object,
                ..request
            });
            ruled
                .iter()
                .filter(|finding| !said.contains(&finding.path))
                .for_each(|finding| out.add(finding.clone()));
        }
        (object, out)
    }
}

fn check_config(data: &Value, out: &mut Findings) {
    let at = |key: &str| FieldPath::new("data").field(key);
    for (key, _) in data.entries().filter(|(_, section)| !section.is_string()) {
        out.deny(at(key), "must be a string that holds JSON; start it with |");
    }
    let mut whole = builtin::data(Mode::Standard);
    whole.extend_with(&json!(
        data.entries()
            .filter(|(_, section)| section.is_string())
            .collect::<std::collections::BTreeMap<_, _>>()
    ));
    Config::load(&whole, Site::default(), None)
        .faults
        .into_iter()
        .for_each(|fault| out.deny(at(fault.key), fault.problem));
}
