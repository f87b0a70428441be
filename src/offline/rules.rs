//! Mistakes in a file that no hook ever sees: the API server refuses them first, or kubectl hides
//! them.

use crate::{
    config::{
        Config, Site, builtin,
        mesh::{Mesh, MeshSite, USER_KEY},
    },
    json::Json,
    no_effect::{
        NO_EFFECT,
        config_keys::{self, Unknown},
    },
    object::{
        FieldPath, Findings, Kind, Mode, Rule, names,
        view::{KeyValues, Object},
    },
    text::quoted,
};
use serde_json::Value;

pub const UNREADABLE: Rule = Rule::refusal(
    "unreadable",
    "The text is not YAML or JSON that kubectl would read, or is over a limit.",
    (),
);

pub const GIVEN_TWICE: Rule = Rule::warning(
    "given-twice",
    "A key or an object is given twice, and kubectl would keep only the last.",
    (),
);

pub const MISNAMED_KIND: Rule = Rule::refusal(
    "misnamed-kind",
    "The `apiVersion` or the `kind` is a slip for one of KServe's.",
    (),
);

pub const INVALID_CONFIG: Rule = Rule::refusal(
    "invalid-config",
    "A section of `inferenceservice-config`, or ModelMesh's config, cannot be used.",
    (),
);

pub const INVALID_METADATA: Rule = Rule::refusal(
    "invalid-metadata",
    "A name, a namespace, a label or an annotation is one that the API server refuses.",
    (),
);

pub const UNRENDERED_TEMPLATE: Rule = Rule::warning(
    "unrendered-template",
    "A value still holds a Helm template.",
    (),
);

pub const ALL: [Rule; 7] = [
    UNREADABLE,
    GIVEN_TWICE,
    MISNAMED_KIND,
    INVALID_CONFIG,
    INVALID_METADATA,
    UNRENDERED_TEMPLATE,
    NO_EFFECT,
];

pub fn metadata(object: Object<'_>, out: &mut Findings) {
    let at = FieldPath::new("metadata");
    let namespace = object.metadata().namespace().filled();
    if let Some(namespace) = namespace.filter(|namespace| !names::is_dns_label(namespace)) {
        let message = format!(
            "{} cannot name a namespace; use lower-case letters, digits and hyphens",
            quoted(namespace)
        );
        out.report(INVALID_METADATA, at.field("namespace"), message);
    }
    // Services and graphs have a stricter rule of their own for names.
    let name = object.metadata().name();
    let has_own_rule = Kind::of(object.json()).is_some_and(|kind| kind.parent_label().is_some());
    if !has_own_rule && !names::is_subdomain(name.text()) {
        let message = format!(
            "{} cannot name an object; use at most 253 lower-case letters, digits, and inner \
             hyphens or dots",
            quoted(name.text())
        );
        out.report(INVALID_METADATA, at.field("name"), message);
    }
    for (key, value) in object.labels().iter() {
        if !names::is_qualified(key) || !names::is_label_value(value.text()) {
            let message = "a label's name and value have at most 63 letters, digits, and inner - \
                           _ or .; change it, or use an annotation";
            out.report(INVALID_METADATA, at.field("labels").field(key), message);
        }
    }
    for (index, _) in object
        .metadata()
        .finalizers()
        .texts()
        .enumerate()
        .filter(|(_, name)| !names::is_qualified(name))
    {
        out.report(
            INVALID_METADATA,
            at.field("finalizers").index(index),
            "is no finalizer's name; write it as domain/name",
        );
    }
    let annotations = object.annotations();
    for key in annotations
        .keys()
        .filter(|key| !names::is_qualified(&key.to_lowercase()))
    {
        let message = "an annotation's name has at most 63 letters, digits, and inner - _ or ., \
                       after an optional domain and /; change it";
        out.report(
            INVALID_METADATA,
            at.field("annotations").field(key),
            message,
        );
    }
    if annotations
        .iter()
        .map(|(key, value)| key.len() + value.text().len())
        .sum::<usize>()
        > names::MOST_ANNOTATION_BYTES
    {
        out.report(
            INVALID_METADATA,
            at.field("annotations"),
            "hold over 256 KiB together; shorten them",
        );
    }
}

/// Warns of each string with an unrendered Helm template. This looks for `.Values`, `.Release` and
/// `.Chart`, which a runtime's own templates never name.
pub fn helm_actions(value: &Value, at: &dyn Fn() -> FieldPath, out: &mut Findings) {
    let action = value.text().split_once("{{").unwrap_or_default().1;
    if [".Values", ".Release", ".Chart"]
        .iter()
        .any(|root| action.contains(root))
    {
        out.report(
            UNRENDERED_TEMPLATE,
            at(),
            "holds an unrendered {{ }} template; check the output of helm template",
        );
    }
    value
        .items()
        .iter()
        .enumerate()
        .for_each(|(index, item)| helm_actions(item, &|| at().index(index), out));
    value
        .entries()
        .for_each(|(key, field)| helm_actions(field, &|| at().field(key), out));
}

pub fn config(map: KeyValues<'_>, out: &mut Findings) {
    let at = |key: &str| FieldPath::new("data").field(key);
    let mut whole = builtin::data(Mode::Standard);
    for (key, section) in map.data().iter() {
        match section.get() {
            Some(text) => whole.set(key, text),
            None => out.report(
                INVALID_CONFIG,
                at(key),
                "must be a string that holds JSON; start it with |",
            ),
        }
    }
    for Unknown { section, message } in config_keys::unknown(map.data()) {
        out.report(NO_EFFECT, at(section), message);
    }
    for fault in Config::load(&whole, Site::default(), None).faults {
        out.report(INVALID_CONFIG, at(fault.key), fault.problem);
    }
}

pub fn mesh_config(map: &Value, out: &mut Findings) {
    if let Err(problem) = Mesh::load(&MeshSite::default(), None, Some(map)) {
        let problem = problem
            .trim_start_matches(USER_KEY)
            .trim_start_matches(": ");
        out.report(
            INVALID_CONFIG,
            FieldPath::new("data").field(USER_KEY),
            problem,
        );
    }
}
