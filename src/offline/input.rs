//! One object of the inputs, and what the API server and the hooks would say of it.

use super::rules;
use crate::{
    admit,
    config::{Config, Site, features::Features, llm::LlmSite},
    facts::Facts,
    json::{Json, size::Size},
    kinds::{self, llm::presets, shape_of},
    manifest::Document,
    object::{
        FieldPath, Findings, Kind, Severity, keys,
        schema::{Strictness, rules::MISSING_FIELD},
        service,
        view::{KeyValues, Metadata, Object},
    },
    rules::{Request, general::TOO_LARGE},
    text::{nearest, quoted},
};
use serde_json::Value;
use std::sync::Arc;

pub struct Input {
    pub file: usize,
    pub kind: Option<Kind>,
    /// The object as the API server would hand it to a hook.
    pub object: Arc<Value>,
    pub(super) document: Document,
    names_namespace: bool,
}

fn as_received(kind: Kind, object: &mut Value, namespace: &str) {
    shape_of(kind).fill_defaults(object);
    if let Some(metadata) = object
        .get_mut("metadata")
        .filter(|metadata| metadata.is_object())
    {
        if kind.is_namespaced() && Metadata::of(metadata).namespace().text().is_empty() {
            metadata.set("namespace", namespace);
        }
        if let Some(stem) = Metadata::of(metadata).generate_name().filled() {
            metadata.set_default("name", format!("{stem}xxxxx"));
        }
    }
}

impl Input {
    /// Makes an input of a document. A namespaced object that names no namespace gets `namespace`.
    pub(super) fn new(file: usize, mut document: Document, namespace: &str) -> Input {
        let kind = Kind::of(&document.object);
        let mut object = document.object.take();
        let names_namespace = !object.namespace().is_empty();
        kind.into_iter()
            .for_each(|kind| as_received(kind, &mut object, namespace));
        Input {
            file,
            kind,
            object: Arc::new(object),
            document,
            names_namespace,
        }
    }

    /// Returns a copy of the object in usher's home namespace, if it is an LLM preset that names no
    /// namespace. KServe's preset files name no namespace, and are installed in KServe's namespace.
    pub(super) fn as_installed_preset(&self) -> Option<Arc<Value>> {
        let is_preset = self.kind == Some(Kind::LlmConfig)
            && presets::is_preset(self.object.name(), &LlmSite::default());
        (is_preset && !self.names_namespace).then(|| {
            let mut preset = Value::clone(&self.object);
            preset.at("metadata").set("namespace", Site::default().home);
            Arc::new(preset)
        })
    }

    /// Whether the object belongs to KServe's second controller, that of LLMInferenceServices.
    pub(crate) fn is_of_llm(&self) -> bool {
        self.kind.is_some_and(Kind::is_of_llm)
    }

    pub(super) fn is_map(&self, name: &str) -> bool {
        self.kind == Some(Kind::ConfigMap) && self.object.name() == name
    }

    /// Whether the object is checked: one of KServe's objects, KServe's config, or a model's pod.
    /// Any other object is skipped.
    pub fn is_checked(&self) -> bool {
        match self.kind {
            Some(Kind::Pod) => self.object.label(keys::SERVICE).is_some(),
            Some(kind) => {
                kinds::written(Features::ALL).any(|known| known == kind)
                    || self.is_map(keys::CONFIG_MAP)
                    || self.is_map(keys::MESH_CONFIG_MAP)
            }
            None => self.misnamed().is_some(),
        }
    }

    /// Returns a finding's path as the file spells it. The rules see `model` where the file has a
    /// legacy key, such as `sklearn`.
    pub(super) fn as_written(&self, path: &str) -> String {
        let predictor = service::predictor(&self.object);
        match (
            predictor.legacy_keys().next(),
            path.strip_prefix("spec.predictor.model"),
        ) {
            (Some(legacy), Some(rest)) if predictor.view().model().is_missing() => {
                format!("spec.predictor.{}{rest}", legacy.key)
            }
            _ => path.to_owned(),
        }
    }

    /// Returns the field at fault and a message, if the object is evidently meant as one of
    /// KServe's but has a wrong `apiVersion` or `kind`. It would otherwise be skipped in silence.
    fn misnamed(&self) -> Option<(&'static str, String)> {
        let version = Object::of(&self.object).api_version().text();
        let kind = Object::of(&self.object).kind().text();
        let ours = version.starts_with("serving.k") && !version.starts_with("serving.knative");
        match kinds::written(Features::ALL).find(|known| known.name() == kind) {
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
            None if ours => {
                let meant = nearest(kind, kinds::written(Features::ALL).map(Kind::name))?;
                Some((
                    "kind",
                    format!("{} is not a kind; did you mean {meant}?", quoted(kind)),
                ))
            }
            _ => None,
        }
    }

    fn check_without_hooks(&self, out: &mut Findings) {
        if self.is_map(keys::CONFIG_MAP) {
            rules::config(KeyValues::of(&self.object), out);
        } else if self.is_map(keys::MESH_CONFIG_MAP) {
            rules::mesh_config(&self.object, out);
        } else if self.kind.is_none()
            && let Some((field, message)) = self.misnamed()
        {
            out.report(rules::MISNAMED_KIND, FieldPath::new(field), message);
        }
    }

    /// Returns the object as it would be stored, and all that the API server and the hooks would
    /// say of it.
    pub fn admit(
        &self,
        old: Option<&Value>,
        config: &Config,
        facts: &dyn Facts,
    ) -> (Value, Findings) {
        let mut out = Findings::default();
        let Some(kind) = self.kind.filter(|kind| *kind != Kind::ConfigMap) else {
            self.check_without_hooks(&mut out);
            return (Value::Null, out);
        };
        let spec = Object::of(&self.object).any_spec();
        let at = || FieldPath::new("spec");
        if let Err(excess) = Size::of(spec.json()).within(Size::OBJECT) {
            out.report(TOO_LARGE, at(), format!("holds {excess}; make it smaller"));
            return (Value::Null, out);
        }
        rules::helm_actions(spec.json(), &at, &mut out);
        if kind != Kind::Pod {
            rules::metadata(Object::of(&self.object), &mut out);
            shape_of(kind).check(&self.object, Strictness::Schema, &mut out);
            if spec.is_missing() {
                out.report(MISSING_FIELD, at(), "is required; add it");
            }
        }
        let request = Request {
            writer: &admit::Administrator,
            kind,
            object: &self.object,
            old,
            config,
            facts,
        };
        let (object, defaulting) = admit::mutate(request);
        let refused = defaulting.refuses();
        out.append(defaulting);
        if !refused && kind != Kind::Pod && spec.is_set() {
            // A field that is already refused gets no second finding from the rules.
            let said: Vec<FieldPath> = out
                .of(Severity::Refusal)
                .map(|finding| finding.path.clone())
                .collect();
            let ruled = admit::validate(Request {
                object: &object,
                ..request
            });
            for finding in ruled.iter() {
                if !said.contains(&finding.path) {
                    out.add(finding.clone());
                }
            }
        }
        (object, out)
    }
}
