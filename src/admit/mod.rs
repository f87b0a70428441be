//! Admission: the defaults and rules of each kind. The hooks and `usher check` both come through
//! here.

mod advice;
mod common;
mod defaults;
mod graph;
pub mod hooks;
mod mesh;
mod runtime;
mod scaling;
mod service;
mod storage;
mod trained_model;

use crate::{
    api::{
        Facts, FieldPath, Findings, Json, Kind,
        findings::{Finding, Obstacle, Severity},
        schema::{Strictness, shape_of},
    },
    config::Config,
    inject,
    render::Context,
};
use serde_json::Value;
use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
};

/// An object on its way in.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub kind: Kind,
    pub object: &'a Value,
    /// The stored version, on an update.
    pub old: Option<&'a Value>,
    pub config: &'a Config,
    pub facts: &'a dyn Facts,
}

impl<'a> Request<'a> {
    fn context(&self) -> Context<'a> {
        Context {
            config: self.config,
            facts: self.facts,
        }
    }

    /// Nothing may hold up a deletion.
    fn is_exempt(&self) -> bool {
        self.old.is_some() && self.object.is_terminating()
    }

    fn misshapen(&self) -> Option<Findings> {
        let mut out = Findings::default();
        shape_of(self.kind).check(self.object, Strictness::Types, &mut out);
        out.refuses().then_some(out)
    }
}

/// The object with its defaults, or for a pod with what is injected. If the findings refuse, it is
/// to be ignored.
pub fn mutate(request: Request<'_>) -> (Value, Findings) {
    let mut object = request.object.clone();
    let mut out = Findings::default();
    let outcome = match (request.misshapen(), request.kind) {
        (Some(faults), _) => return (object, if request.is_exempt() { out } else { faults }),
        (None, Kind::InferenceService) => defaults::service(&mut object, request, &mut out),
        (None, Kind::Pod) => inject::pod(
            &mut object,
            request.object.namespace(),
            request.config,
            request.facts,
        ),
        (None, _) => Ok(()),
    };
    match outcome {
        Err(_) if request.is_exempt() => return (request.object.clone(), out),
        Err(Obstacle { path, message, .. }) => out.deny(path, message),
        Ok(()) => {}
    }
    (object, out)
}

/// Every fault and doubt in an object that has its defaults.
pub fn validate(request: Request<'_>) -> Findings {
    by_rules(request, |request, out| {
        match request.kind {
            Kind::InferenceService => service::validate(request, out),
            Kind::InferenceGraph => graph::validate(request, out),
            Kind::TrainedModel => trained_model::validate(request, out),
            Kind::ServingRuntime | Kind::ClusterServingRuntime => runtime::validate(request, out),
            _ => {}
        }
        mesh::validate(request, out);
    })
}

/// Only what ModelMesh mode adds, for the hooks that are its own.
pub fn validate_for_mesh(request: Request<'_>) -> Findings {
    by_rules(request, mesh::validate)
}

fn by_rules(request: Request<'_>, rules: fn(Request<'_>, &mut Findings)) -> Findings {
    // A terminating runtime can still be selected, so a change to its spec is checked.
    let is_runtime = matches!(
        request.kind,
        Kind::ServingRuntime | Kind::ClusterServingRuntime
    );
    if request.is_exempt()
        && !(is_runtime
            && request
                .old
                .is_some_and(|old| old["spec"] != request.object["spec"]))
    {
        return Findings::default();
    }
    if let Some(faults) = request.misshapen() {
        return faults;
    }
    let mut out = Findings::default();
    rules(request, &mut out);
    out
}

/// For an object in a namespace that this install does not watch. It is not changed, and nothing
/// that rests on this install's config or facts is held against it. That leaves the wiring of a
/// graph, which no manager accepts broken.
pub fn elsewhere(kind: Kind, object: &Value) -> Findings {
    let mut out = Findings::default();
    if kind == Kind::InferenceGraph && !object.is_terminating() {
        graph::wiring(object, &mut out);
    }
    let message = "this install of usher does not watch it, and will not run the object; add it \
                   to --watch-namespaces";
    out.warn(FieldPath::new("metadata.namespace"), message);
    out
}

/// For an object that is too large to read. Nothing is made for it, so it is safe to admit one that
/// is `on_its_way_out`.
pub(crate) fn too_large(excess: Obstacle, on_its_way_out: bool) -> Findings {
    let severity = if on_its_way_out {
        Severity::Warning
    } else {
        Severity::Refusal
    };
    let mut out = Findings::default();
    out.add(Finding {
        severity,
        path: excess.path,
        message: excess.message,
    });
    out
}

/// Faults that KServe admits, so that stored objects may have them. Each has an identity that
/// survives unrelated edits.
#[derive(Default)]
struct Ratchet(Vec<(u64, Finding)>);

impl Ratchet {
    fn deny(&mut self, identity: impl Hash, path: FieldPath, message: impl Into<String>) {
        let identity = BuildHasherDefault::<DefaultHasher>::default().hash_one(identity);
        self.0.push((
            identity,
            Finding {
                severity: Severity::Refusal,
                path,
                message: message.into(),
            },
        ));
    }

    /// Refuses what `rules` find in the object, but only warns of what they find in the old one
    /// too.
    fn run(request: Request<'_>, rules: impl Fn(&Value, &mut Ratchet), out: &mut Findings) {
        let mut now = Ratchet::default();
        let mut before = Ratchet::default();
        rules(request.object, &mut now);
        if let Some(old) = request.old.filter(|_| !now.0.is_empty()) {
            rules(old, &mut before);
        }
        let inherited: HashSet<_> = before.0.iter().map(|(identity, _)| identity).collect();
        for (identity, finding) in now.0 {
            out.add(if inherited.contains(&identity) {
                Finding {
                    severity: Severity::Warning,
                    ..finding
                }
            } else {
                finding
            });
        }
    }
}
