//! Admission: hands an object to the defaults and the rules of its kind. The hooks and `usher
//! check` both come through here.

pub mod hooks;

pub use crate::rules::{Request, writer::Administrator};
use crate::{
    json::Json,
    kinds::{
        self, local_cache, mesh,
        pod::CANNOT_INJECT,
        row::{Admission, Row},
    },
    object::{
        FieldPath, Finding, Findings, Kind, Obstacle, Severity, reasons, schema::Strictness,
        view::Object,
    },
    rules::{
        general::{NOT_WATCHED, TOO_LARGE},
        mode::CONFIG_UNUSABLE,
    },
};
use serde_json::Value;

/// Returns the object with its defaults filled in, or a pod after injection, along with the
/// findings. If any finding is a refusal, ignore the returned object.
pub fn mutate(request: Request<'_>) -> (Value, Findings) {
    let mut object = request.object.clone();
    let mut out = Findings::default();
    if let Some(faults) = misshapen(request) {
        return (object, if request.is_exempt() { out } else { faults });
    }
    let mutate = admission(request.kind).and_then(|admission| admission.mutate);
    match mutate.map(|mutate| mutate(&mut object, request, &mut out)) {
        Some(Err(_)) if request.is_exempt() => return (request.object.clone(), out),
        Some(Err(obstacle)) => {
            let rule = if obstacle.reason == reasons::INVALID_CONFIG {
                CONFIG_UNUSABLE
            } else {
                CANNOT_INJECT
            };
            out.report(rule, obstacle.path, obstacle.message);
        }
        Some(Ok(())) | None => {}
    }
    (object, out)
}

/// Returns every refusal and warning for an object that already has its defaults.
pub fn validate(request: Request<'_>) -> Findings {
    by_rules(request, kinds::ROWS)
}

/// Returns only the findings of the rules that ModelMesh mode adds, for that mode's own hooks.
pub fn validate_for_mesh(request: Request<'_>) -> Findings {
    by_rules(request, &[mesh::ROW])
}

fn by_rules(request: Request<'_>, rows: &[Row]) -> Findings {
    let mut out = Findings::default();
    let is_in_use = admission(request.kind).is_some_and(|own| own.is_used_while_terminating);
    let is_edited = || {
        request.old.is_some_and(|old| {
            Object::of(old).any_spec().json() != Object::of(request.object).any_spec().json()
        })
    };
    if request.is_exempt() && !(is_in_use && is_edited()) {
        return out;
    }
    kinds::shape_of(request.kind).check_admitted(request.object, &mut out);
    if out.refuses() {
        return out;
    }
    if request.kind == Kind::LocalModelCache {
        local_cache::validate(request, &mut out);
    }
    let features = request.config.site.features();
    for row in rows.iter().filter(|row| features.has(row.feature)) {
        let judges = row.kind == request.kind || row.admission.also_judges.contains(&request.kind);
        if let Some(validate) = row.admission.validate
            && judges
        {
            validate(request, &mut out);
        }
    }
    out
}

/// Whether a deletion of this kind is judged at all.
pub(crate) fn guards_deletion(kind: Kind) -> bool {
    kind == Kind::LocalModelCache
        || admission(kind).is_some_and(|it| it.validate_deletion.is_some())
}

/// Judges the deletion of an object whose kind `guards_deletion` accepts.
pub(crate) fn deletion(request: Request<'_>) -> Findings {
    let mut out = Findings::default();
    match admission(request.kind).and_then(|it| it.validate_deletion) {
        Some(validate) => validate(request, &mut out),
        None => local_cache::validate_deletion(request.object, request.facts, &mut out),
    }
    out
}

fn admission(kind: Kind) -> Option<&'static Admission> {
    kinds::row_of(kind).map(|row| &row.admission)
}

fn misshapen(request: Request<'_>) -> Option<Findings> {
    let mut out = Findings::default();
    kinds::shape_of(request.kind).check(request.object, Strictness::Types, &mut out);
    out.refuses().then_some(out)
}

/// Judges an object in a namespace that this install does not watch. The object is not changed, and
/// no rule that depends on this install's config or facts is run. Only a graph's nodes and steps
/// are still checked, since no manager accepts a graph in which they are broken.
pub fn elsewhere(kind: Kind, object: &Value) -> Findings {
    let mut out = Findings::default();
    let validate = admission(kind).and_then(|admission| admission.validate_elsewhere);
    if let Some(validate) = validate
        && !object.is_terminating()
    {
        validate(object, &mut out);
    }
    let message = "this install of usher does not watch it, and will not run the object; add it \
                   to --watch-namespaces";
    out.report(NOT_WATCHED, FieldPath::new("metadata.namespace"), message);
    out
}

/// Returns the finding for an object that is too large to read. Nothing is made for such an object,
/// so a warning is enough if it shrinks or is being deleted.
pub(crate) fn too_large(excess: Obstacle, severity: Severity) -> Findings {
    let mut out = Findings::default();
    out.add(Finding {
        rule: TOO_LARGE.id,
        severity,
        path: excess.path,
        message: excess.message,
    });
    out
}
