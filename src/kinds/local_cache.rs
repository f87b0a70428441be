//! The hook for LocalModelCache, which KServe's manager served up to v0.16.
//!
//! The kind has no row: usher neither defines it nor registers this hook, and only answers a
//! registration that an older release left.

use super::row::{Hook, HookPurpose};
use crate::{
    facts::{Facts, fact::shelved},
    json::Json,
    object::{
        FieldPath, Findings, Kind, Rule, keys,
        view::{LocalCacheObject, Metadata},
    },
    rules::Request,
    text::quoted,
};
use serde_json::Value;

pub const VALIDATION: Hook = Hook::new(
    "/validate-serving-kserve-io-v1alpha1-localmodelcache",
    Kind::LocalModelCache,
    HookPurpose::Validate,
);

const CACHED_TWICE: Rule = Rule::refusal("cached-twice", "Another cache has the same model.", ());
const IN_USE: Rule = Rule::refusal(
    "cache-in-use",
    "A cache is being deleted while a service runs on it.",
    (),
);
pub const RULES: [Rule; 2] = [CACHED_TWICE, IN_USE];

pub fn validate(request: Request<'_>, out: &mut Findings) {
    let cache = LocalCacheObject::of(request.object);
    let source = cache.spec().source_model_uri();
    let mut all = shelved(&request.facts.catalog().local_caches, "").iter();
    if let Some(other) = all.find(|other| other.name != cache.name() && source == &other.source) {
        let message = format!(
            "is cached by {} already; use that cache, or delete it first",
            quoted(&other.name)
        );
        out.report(CACHED_TWICE, FieldPath::new("spec.sourceModelUri"), message);
    }
}

/// Refuses to delete a LocalModelCache that a service uses. Each service's label is checked, since
/// the cache's status may still list a service that is gone or no longer uses the cache.
pub fn validate_deletion(cache: &Value, facts: &dyn Facts, out: &mut Findings) {
    let runs_on_it = |user: &Metadata<'_>| {
        let (namespace, name) = (user.namespace().text(), user.name().text());
        let service = facts.object(Kind::InferenceService, namespace, name);
        let label = service.known().and_then(|it| it.label(keys::LOCAL_MODEL));
        label == Some(cache.name())
    };
    let users = LocalCacheObject::of(cache).status().inference_services();
    if let Some(user) = users.iter().find(runs_on_it) {
        let message = format!(
            "the service {} in {} runs on this cache; delete it, or give it another model, first",
            quoted(user.name().text()),
            quoted(user.namespace().text())
        );
        out.report(IN_USE, FieldPath::new("metadata.name"), message);
    }
}
