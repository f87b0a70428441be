//! Turns a 403 into the rule to add. Each missing rule is logged once, and shows in a metric until a call succeeds.

use super::client::{ApiError, Target};
use crate::{api::Kind, telemetry::metrics::METRICS};
use std::{
    collections::BTreeSet,
    sync::{Mutex, PoisonError},
};

type Rule = (Kind, &'static str, &'static str, String);

static MISSING: Mutex<BTreeSet<Rule>> = Mutex::new(BTreeSet::new());

pub fn note<T>(
    verb: &'static str,
    target: Target<'_>,
    subresource: &'static str,
    outcome: Result<T, ApiError>,
) -> Result<T, ApiError> {
    // A quota or an admission policy answers 403 too, but only the authorizer names the verb.
    let denied = matches!(&outcome, Err(ApiError::Refused { code: 403, message, .. }) if message.contains(&format!("cannot {verb} resource")));
    let mut missing = MISSING.lock().unwrap_or_else(PoisonError::into_inner);
    if !denied && (missing.is_empty() || matches!(outcome, Err(ApiError::Unreachable(_)))) {
        return outcome;
    }
    let watches = ["list", "watch"].contains(&verb);
    let (kind, scope) = (target.kind, if watches { target.namespace } else { "" });
    let rule = (kind, subresource, verb, scope.to_owned());
    let resource = format!("{}{subresource}", kind.resource());
    let gauge =
        || METRICS.forbidden.get_or_create_owned(&vec![("resource", resource.clone()), ("verb", verb.to_owned())]);
    if !denied {
        if missing.remove(&rule) {
            gauge().set(0);
            tracing::info!(resource, verb, "the permission has been granted");
        }
        return outcome;
    }
    let place = if scope.is_empty() { String::new() } else { format!(" in the namespace {scope}") };
    let verbs = if watches { "list, watch" } else { verb };
    let advice = format!(
        "usher may not {verb} {resource}{place}; add to its role: {{apiGroups: [\"{}\"], resources: [{}{subresource}], verbs: [{verbs}]}}",
        kind.group(),
        kind.plural()
    );
    if missing.insert(rule) {
        gauge().set(1);
        tracing::error!("{advice}");
    }
    Err(ApiError::Forbidden(advice.into()))
}
