//! The verdicts and children of a set of files, with no cluster: the core of `usher check` and `usher render`.

pub mod mermaid;
pub mod report;
pub mod simulate;
mod slips;

use crate::{
    admit::{self, Request},
    api::{
        Facts, FieldPath, Findings, Json, Kind,
        facts::Given,
        findings::{Severity, nearest},
        keys, quoted,
        schema::{Strictness, shape_of},
        service::{self, Mode},
    },
    config::{
        Config, Site, builtin,
        mesh::{self, Mesh, MeshSite},
    },
    manifest::{self, Document, Places},
    mesh::stock,
};
use report::Diagnostic;
use serde_json::{Value, json};
use std::{collections::HashSet, ops::Range, sync::Arc};

const ADMITTED: [Kind; 7] = [
    Kind::Predictor,
    Kind::InferenceService,
    Kind::InferenceGraph,
    Kind::TrainedModel,
    Kind::ServingRuntime,
    Kind::ClusterServingRuntime,
    Kind::ClusterStorageContainer,
];

pub struct File {
    pub name: String,
    pub text: String,
}

/// One object of the inputs, as the API server would hand it to a hook.
pub struct Input {
    pub file: usize,
    pub kind: Option<Kind>,
    pub object: Arc<Value>,
    document: Document,
}

#[derive(Default)]
pub struct Inputs {
    pub files: Vec<File>,
    pub objects: Vec<Input>,
    /// What could not be read as objects.
    pub unreadable: Vec<Diagnostic>,
    /// Whether ModelMesh mode is on. A Predictor or its config among the inputs switches it on.
    pub mesh: bool,
}

impl Inputs {
    /// `namespace` is for the objects that name none.
    pub fn add(&mut self, name: String, bytes: &[u8], namespace: &str) {
        let file = self.files.len();
        let mut fault = |at, message| {
            self.unreadable.push(Diagnostic {
                file,
                span: at..at,
                severity: Severity::Refusal,
                subject: String::new(),
                field: String::new(),
                message,
            })
        };
        let text = manifest::decode(bytes).unwrap_or_else(|message| {
            fault(0, message);
            String::new()
        });
        for document in manifest::parse(&text) {
            match document {
                Err(unreadable) => fault(unreadable.at, unreadable.message),
                Ok(mut document) => {
                    let (kind, mut object) = (Kind::of(&document.object), document.object.take());
                    kind.into_iter().for_each(|kind| as_received(kind, &mut object, namespace));
                    let input = Input { file, kind, object: Arc::new(object), document };
                    self.mesh |= kind == Some(Kind::Predictor) || input.is_map(keys::MESH_CONFIG_MAP);
                    self.objects.push(input);
                }
            }
        }
        self.files.push(File { name, text });
    }

    /// The last ConfigMap of this name.
    pub fn map(&self, name: &str) -> Option<&Value> {
        self.objects.iter().rfind(|input| input.is_map(name)).map(|input| &*input.object)
    }

    /// The config of a cluster that has only the inputs.
    pub fn own_config(&self, mode: Option<Mode>) -> Config {
        self.config(built_in_config(Site { mesh: self.mesh.then(MeshSite::default), ..Site::default() }), mode)
    }

    /// The inputs' config over `base`, which also stands in for a section that is bad or cannot be left out.
    pub fn config(&self, base: Config, mode: Option<Mode>) -> Config {
        let mut config = match self.map(keys::CONFIG_MAP) {
            Some(map) => Config::load(&map["data"], base.site.clone(), Some(&base)),
            None => base,
        };
        if let Some(user) = self.map(keys::MESH_CONFIG_MAP) {
            // A fault is reported where the ConfigMap itself is checked.
            let _ = config.load_mesh(self.map(keys::MESH_DEFAULTS_MAP), Some(user));
        }
        if let Some(mode) = mode {
            config.set_default_mode(mode);
        }
        config
    }

    /// An otherwise empty cluster that has every optional API, the stock runtimes, and the inputs.
    pub fn facts(&self) -> Given {
        let mut facts = Given::new(stock(self.mesh).chain(self.objects.iter().map(|input| input.object.clone())), true);
        facts.catalog.served = Kind::ALL.iter().map(|kind| (*kind, true)).collect();
        facts
    }

    /// Keys and objects that are given twice. kubectl keeps the last of each without a word.
    fn repetitions(&self) -> Vec<Diagnostic> {
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        for input in &self.objects {
            let text = &self.files[input.file].text;
            let mut warn = |span: &Range<usize>, message: &str| {
                all.push(Diagnostic {
                    file: input.file,
                    span: span.clone(),
                    severity: Severity::Warning,
                    subject: String::new(),
                    field: String::new(),
                    message: message.into(),
                })
            };
            match input
                .document
                .repeated
                .iter()
                .find(|key| text.get((*key).clone()) == Some("kind") && text[..key.start].ends_with('\n'))
            {
                Some(kind) => {
                    warn(kind, "a second object starts here and hides the first; put a line with --- between them")
                }
                None if input.is_checked() => input
                    .document
                    .repeated
                    .iter()
                    .for_each(|key| warn(key, "this key is given twice, and only the last counts; remove one")),
                None => {}
            }
            let runs = matches!(
                input.kind,
                Some(Kind::InferenceService | Kind::InferenceGraph | Kind::TrainedModel | Kind::Predictor)
            );
            if runs
                && input.object["metadata"]["generateName"].is_null()
                && !seen.insert((input.kind, input.object.namespace(), input.object.name()))
            {
                let start = input.document.range.end - text[input.document.range.clone()].trim_start().len();
                warn(
                    &(start..start),
                    &format!(
                        "{} is among the inputs already, and this would replace it; rename or remove one",
                        quoted(input.object.name())
                    ),
                );
            }
        }
        all
    }

    /// Places the findings of each object in its file.
    pub fn diagnose<'a>(&'a self, findings: impl IntoIterator<Item = (&'a Input, &'a Findings)>) -> Vec<Diagnostic> {
        let mut all = [self.unreadable.clone(), self.repetitions()].concat();
        let mut places: Option<(&Input, Places)> = None;
        for (input, finding) in
            findings.into_iter().flat_map(|(input, findings)| findings.iter().map(move |finding| (input, finding)))
        {
            let same_text =
                |(last, _): &(&Input, Places)| last.file == input.file && last.document.range == input.document.range;
            let known = places
                .take()
                .filter(same_text)
                .unwrap_or_else(|| (input, Places::of(&self.files[input.file].text, &input.document.range)));
            let field = input.as_written(finding.path.as_str());
            all.push(Diagnostic {
                file: input.file,
                span: places.insert(known).1.find(&input.document, &field),
                severity: finding.severity,
                subject: format!("{} {}", input.object["kind"].text(), input.object.name()).trim().replace('\n', " "),
                field,
                message: finding.message.clone(),
            });
        }
        all.sort_by_key(|diagnostic| (diagnostic.file, diagnostic.span.start));
        all
    }
}

pub fn built_in_config(site: Site) -> Config {
    let mut config = Config::load(&builtin::data(Mode::Standard), site, None);
    let _ = config.load_mesh(None, None);
    config
}

/// The runtimes and the storage container of a fresh install.
pub fn stock(mesh: bool) -> impl Iterator<Item = Arc<Value>> {
    builtin::objects().chain(mesh.then(stock::runtimes).into_iter().flatten()).map(Arc::new)
}

fn as_received(kind: Kind, object: &mut Value, namespace: &str) {
    shape_of(kind).fill_defaults(object);
    if let Some(metadata) = object.get_mut("metadata").filter(|metadata| metadata.is_object()) {
        if kind.is_namespaced() && metadata["namespace"].text().is_empty() {
            metadata.set("namespace", namespace);
        }
        if let Some(stem) = metadata["generateName"].filled() {
            metadata.set_default("name", format!("{stem}xxxxx"));
        }
    }
}

impl Input {
    fn is_map(&self, name: &str) -> bool {
        self.kind == Some(Kind::ConfigMap) && self.object.name() == name
    }

    /// Whether it is one of KServe's objects, its config, or a model's pod. Any other is skipped.
    pub fn is_checked(&self) -> bool {
        match self.kind {
            Some(Kind::Pod) => self.object.label(keys::SERVICE).is_some(),
            Some(kind) => {
                ADMITTED.contains(&kind) || self.is_map(keys::CONFIG_MAP) || self.is_map(keys::MESH_CONFIG_MAP)
            }
            None => self.misnamed().is_some(),
        }
    }

    /// The rules see `model` where the file has a legacy key.
    fn as_written(&self, path: &str) -> String {
        let predictor = service::predictor(&self.object);
        match (predictor.legacy_keys().next(), path.strip_prefix("spec.predictor.model")) {
            (Some(legacy), Some(rest)) if predictor.spec["model"].is_null() => {
                format!("spec.predictor.{}{rest}", legacy.key)
            }
            _ => path.to_owned(),
        }
    }

    /// An object that is evidently meant as one of KServe's, and would otherwise be skipped in silence.
    fn misnamed(&self) -> Option<(&'static str, String)> {
        let (version, kind) = (self.object["apiVersion"].text(), self.object["kind"].text());
        let ours = version.starts_with("serving.k") && !version.starts_with("serving.knative");
        match ADMITTED.into_iter().find(|known| known.name() == kind) {
            Some(known) if ours || !version.contains('/') || version.contains("kserve") => {
                Some(("apiVersion", format!("the kind {kind} needs {}", known.api_version())))
            }
            None if ours && kind.is_empty() => Some(("kind", "is required; add it".into())),
            None if ours && !kind.starts_with("LLM") => {
                let meant = nearest(kind, ADMITTED.map(Kind::name))?;
                Some(("kind", format!("{} is not a kind; did you mean {meant}?", quoted(kind))))
            }
            _ => None,
        }
    }

    /// The object as it would be stored, and all that the API server and the hooks would say of it.
    pub fn admit(&self, old: Option<&Value>, config: &Config, facts: &dyn Facts) -> (Value, Findings) {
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
                    problem.trim_start_matches(mesh::USER_KEY).trim_start_matches(": "),
                );
            }
            return (Value::Null, out);
        };
        slips::helm_actions(&self.object["spec"], &|| FieldPath::new("spec"), &mut out);
        if kind != Kind::Pod {
            slips::metadata(&self.object, &mut out);
            shape_of(kind).check(&self.object, Strictness::Schema, &mut out);
            if self.object["spec"].is_null() {
                out.deny(FieldPath::new("spec"), "is required; add it");
            }
        }
        let request = Request { kind, object: &self.object, old, config, facts };
        let (object, defaulting) = admit::mutate(request);
        let refused = defaulting.refuses();
        out.append(defaulting);
        if !refused && kind != Kind::Pod && self.object["spec"].is_set() {
            // What the schema has said of a field is not said again in a rule's words.
            let said: Vec<FieldPath> = out.of(Severity::Refusal).map(|finding| finding.path.clone()).collect();
            let ruled = admit::validate(Request { object: &object, ..request });
            ruled.iter().filter(|finding| !said.contains(&finding.path)).for_each(|finding| out.add(finding.clone()));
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
        data.entries().filter(|(_, section)| section.is_string()).collect::<std::collections::BTreeMap<_, _>>()
    ));
    Config::load(&whole, Site::default(), None)
        .faults
        .into_iter()
        .for_each(|fault| out.deny(at(fault.key), fault.problem));
}
