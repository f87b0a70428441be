//! The rules for the mode that an object would run in.

use super::{report::Report, request::Request};
use crate::{
    object::{
        Kind, Mode, Rule, keys,
        view::{Object, Text},
    },
    text::quoted,
};

pub const UNKNOWN_MODE: Rule = Rule::ratcheted(
    "unknown-mode",
    "The `deploymentMode` annotation names no mode.",
    (),
);

pub const KNATIVE_MISSING: Rule = Rule::ratcheted(
    "knative-missing",
    "It would run in Knative mode, and Knative Serving is not installed. Only a warning with \
     `--missing-knative=warn`, or while that is not known.",
    (),
);

pub const CONFIG_UNUSABLE: Rule = Rule::refusal(
    "config-unusable",
    "It needs a section of the config that was never good. Only a warning where admission can do \
     without the section.",
    (),
);

const NO_KNATIVE: &str = "this object would run in Knative (Serverless) mode, but Knative \
                          Serving is not installed; set this annotation to Standard, or install \
                          Knative Serving";

fn annotation<'a>(request: &Request<'a>) -> Text<'a> {
    Object::of(request.object)
        .annotations()
        .get(keys::DEPLOYMENT_MODE)
}

/// Returns the value of the `deploymentMode` annotation, if it names no mode.
fn miswritten<'a>(request: &Request<'a>) -> Option<&'a str> {
    annotation(request)
        .get()
        .filter(|written| Mode::parse(written).is_none())
}

pub fn unknown_mode(request: &Request<'_>, out: &mut Report<'_>) {
    if let Some(written) = miswritten(request) {
        let message = format!(
            "{} is not a mode; use Standard, Knative or ModelMesh",
            quoted(written)
        );
        out.add_as(written, annotation(request), message);
    }
}

pub fn knative_missing(request: &Request<'_>, mode: Option<Mode>, out: &mut Report<'_>) {
    if mode != Some(Mode::Knative) {
        return;
    }
    let at = annotation(request);
    match request.facts.catalog().served.get(&Kind::KnativeService) {
        Some(false) if request.config.site.tolerate_missing_knative => out.tolerate(at, NO_KNATIVE),
        Some(false) if miswritten(request).is_none() => out.add(at, NO_KNATIVE),
        Some(_) => {}
        None => out.tolerate(
            at,
            "Knative mode needs Knative Serving, and it is not known whether that is installed; \
             if it is not, use Standard",
        ),
    }
}
