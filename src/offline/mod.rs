//! Checks the objects in a set of files and renders their children, with no cluster. This is the
//! core of `usher check` and `usher render`.

mod input;
pub mod mermaid;
pub(crate) mod placed;
pub mod report;
pub(crate) mod rule_book;
mod rules;
pub(crate) mod sarif;
pub mod simulate;

pub use placed::File;

pub use input::Input;

use crate::{
    config::{Config, Site, builtin, mesh::MeshSite},
    facts::given::Given,
    json::Json,
    kinds::mesh::stock,
    manifest::{self, Allowance, Places},
    object::{
        Findings, Kind, Mode, Severity, keys,
        view::{KeyValues, Object},
    },
    text::quoted,
};
use placed::Diagnostic;
use serde_json::Value;
use std::{collections::HashSet, ops::Range, sync::Arc};

#[derive(Default)]
pub struct Inputs {
    pub files: Vec<File>,
    pub objects: Vec<Input>,
    /// The errors for text that could not be read as objects.
    pub unreadable: Vec<Diagnostic>,
    /// Whether ModelMesh mode is on. A Predictor or ModelMesh's ConfigMap among the inputs switches
    /// it on.
    pub mesh: bool,
}

impl Inputs {
    /// Reads one file's objects. Those that name no namespace get `namespace`. `allowance` bounds
    /// the memory that all the files of a command may take.
    pub fn add(&mut self, name: String, bytes: &[u8], namespace: &str, allowance: &mut Allowance) {
        let file = self.files.len();
        let mut fault = |at, message| {
            self.unreadable.push(Diagnostic {
                rule: rules::UNREADABLE.id,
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
        for document in manifest::parse_within(&text, allowance) {
            match document {
                Err(unreadable) => fault(unreadable.at, unreadable.message),
                Ok(document) => {
                    let input = Input::new(file, document, namespace);
                    self.mesh |=
                        input.kind == Some(Kind::Predictor) || input.is_map(keys::MESH_CONFIG_MAP);
                    self.objects.push(input);
                }
            }
        }
        self.files.push(File { name, text });
    }

    /// Returns the last ConfigMap of this name among the inputs.
    pub fn map(&self, name: &str) -> Option<&Value> {
        self.objects
            .iter()
            .rfind(|input| input.is_map(name))
            .map(|input| &*input.object)
    }

    /// Returns the config of a cluster that has only the inputs.
    pub fn own_config(&self, mode: Option<Mode>) -> Config {
        self.config(
            built_in_config(Site {
                mesh: self.mesh.then(MeshSite::default),
                ..Site::default()
            }),
            mode,
        )
    }

    /// Returns the config among the inputs, or `base` if they have none. `base` also stands in for
    /// a section that is invalid, or is required and missing.
    pub fn config(&self, base: Config, mode: Option<Mode>) -> Config {
        let mut config = match self.map(keys::CONFIG_MAP) {
            Some(map) => Config::load(
                KeyValues::of(map).data().json(),
                base.site.clone(),
                Some(&base),
            ),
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

    /// Returns the facts of an otherwise empty cluster that has every optional API, the stock
    /// runtimes, and the inputs.
    pub fn facts(&self) -> Given {
        let presets = self.objects.iter().filter_map(Input::as_installed_preset);
        let own = self.objects.iter().map(|input| input.object.clone());
        let mut facts = Given::new(stock(self.mesh).chain(presets).chain(own));
        facts.catalog.served = Kind::ALL.iter().map(|kind| (*kind, true)).collect();
        facts
    }

    /// Returns a warning for each key or object that is given twice. kubectl silently keeps the
    /// last of each.
    fn repetitions(&self) -> Vec<Diagnostic> {
        let mut all = Vec::new();
        let mut seen = HashSet::new();
        for input in &self.objects {
            let text = &self.files[input.file].text;
            let mut warn = |span: &Range<usize>, message: &str| {
                all.push(Diagnostic {
                    rule: rules::GIVEN_TWICE.id,
                    file: input.file,
                    span: span.clone(),
                    severity: Severity::Warning,
                    subject: String::new(),
                    field: String::new(),
                    message: message.into(),
                })
            };
            match input.document.repeated.iter().find(|key| {
                text.get((*key).clone()) == Some("kind") && text[..key.start].ends_with('\n')
            }) {
                Some(kind) => warn(
                    kind,
                    "a second object starts here and hides the first; put a line with --- \
                     between them",
                ),
                None if input.is_checked() => input.document.repeated.iter().for_each(|key| {
                    warn(
                        key,
                        "this key is given twice, and only the last counts; remove one",
                    )
                }),
                None => {}
            }
            if input.kind.is_some()
                && input.is_checked()
                && Object::of(&input.object)
                    .metadata()
                    .generate_name()
                    .is_missing()
                && !seen.insert((input.kind, input.object.namespace(), input.object.name()))
            {
                let start = input.document.range.end
                    - text[input.document.range.clone()].trim_start().len();
                warn(
                    &(start..start),
                    &format!(
                        "{} is among the inputs already, and this would replace it; rename or \
                         remove one",
                        quoted(input.object.name())
                    ),
                );
            }
        }
        all
    }

    /// Returns each finding with its place in its file, along with the diagnostics for unreadable
    /// text and for repetitions, in the order of the files.
    pub fn diagnose<'a>(
        &'a self,
        findings: impl IntoIterator<Item = (&'a Input, &'a Findings)>,
    ) -> Vec<Diagnostic> {
        let mut all = [self.unreadable.clone(), self.repetitions()].concat();
        let mut places: Option<(&Input, Places)> = None;
        for (input, finding) in findings
            .into_iter()
            .flat_map(|(input, findings)| findings.iter().map(move |finding| (input, finding)))
        {
            let same_text = |(last, _): &(&Input, Places)| {
                last.file == input.file && last.document.range == input.document.range
            };
            let known = places.take().filter(same_text).unwrap_or_else(|| {
                (
                    input,
                    Places::of(&self.files[input.file].text, &input.document.range),
                )
            });
            let field = input.as_written(finding.path.as_str());
            let diagnostic = Diagnostic {
                rule: finding.rule,
                file: input.file,
                span: places.insert(known).1.find(&input.document, &field),
                severity: finding.severity,
                subject: format!(
                    "{} {}",
                    Object::of(&input.object).kind().text(),
                    input.object.name()
                )
                .trim()
                .replace('\n', " "),
                field,
                message: finding.message.clone(),
            };
            all.push(diagnostic);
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

/// Returns the runtimes and the storage container of a fresh install.
pub fn stock(mesh: bool) -> impl Iterator<Item = Arc<Value>> {
    builtin::objects()
        .chain(mesh.then(stock::runtimes).into_iter().flatten())
        .map(Arc::new)
}
