//! Turns an RBAC denial into the rule to add. Each missing rule is logged once for each namespace.
//! It shows in a metric until the same call is authorized there, or until it is forgotten because
//! nothing has needed it for a while.

use super::{error::ApiError, target::Target};
use crate::{object::Kind, telemetry::scoped::FORBIDDEN};
use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

/// The limit on how many missing RBAC rules are logged and shown in the metric at a time. Without
/// it, a rule that is missing everywhere would make a time series for each namespace.
const MOST_REPORTED: usize = 500;
/// How long a missing rule is remembered after its last refusal. Whatever still needs the rule asks
/// again sooner than this.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(1200);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct MissingRule {
    kind: Kind,
    subresource: &'static str,
    verb: &'static str,
    /// The namespace of the refused call, or empty for a call across the cluster.
    namespace: String,
}

/// The rules that usher's role lacks, each with the time of its last refusal.
static MISSING: Mutex<BTreeMap<MissingRule, Instant>> = Mutex::new(BTreeMap::new());

impl MissingRule {
    fn resource(&self) -> String {
        format!("{}{}", self.kind.resource(), self.subresource)
    }

    fn labels(&self) -> Vec<(&'static str, String)> {
        vec![
            ("resource", self.resource()),
            ("verb", self.verb.to_owned()),
            ("namespace", self.namespace.clone()),
        ]
    }

    fn advice(&self) -> String {
        let MissingRule {
            kind,
            subresource,
            verb,
            namespace,
        } = self;
        let place = if namespace.is_empty() {
            String::new()
        } else {
            format!(" in the namespace {namespace}")
        };
        let verbs = if ["list", "watch"].contains(verb) {
            "list, watch"
        } else {
            verb
        };
        format!(
            "usher may not {verb} {}{place}; add to its role: {{apiGroups: [\"{}\"], resources: \
             [{}{subresource}], verbs: [{verbs}]}}",
            self.resource(),
            kind.group(),
            kind.plural()
        )
    }
}

/// Passes on the outcome of a call, but turns an RBAC denial into advice on the rule to add. Also
/// keeps the log and the metric of missing rules current.
pub fn note<T>(
    verb: &'static str,
    target: Target<'_>,
    subresource: &'static str,
    outcome: Result<T, ApiError>,
) -> Result<T, ApiError> {
    // A quota or an admission policy answers 403 too, but only the authorizer names the verb.
    let denied = match &outcome {
        Err(error @ ApiError::Refused { message, .. }) if error.is_forbidden() => {
            message.contains(&format!("cannot {verb} resource"))
        }
        _ => false,
    };
    let mut missing = MISSING.lock().unwrap_or_else(PoisonError::into_inner);
    if !denied && (missing.is_empty() || outcome.as_ref().is_err_and(ApiError::is_transient)) {
        return outcome;
    }
    for (rule, _) in missing.extract_if(.., |_, refused| refused.elapsed() > FORGOTTEN_AFTER) {
        FORBIDDEN.remove(&rule.labels());
    }
    let rule = MissingRule {
        kind: target.kind,
        subresource,
        verb,
        namespace: target.namespace.to_owned(),
    };
    if !denied {
        if missing.remove(&rule).is_some() {
            FORBIDDEN.set(rule.labels(), 0);
            tracing::info!(
                resource = rule.resource(),
                verb,
                namespace = rule.namespace,
                "the permission has been granted"
            );
        }
        return outcome;
    }
    let advice = rule.advice();
    let is_new = !missing.contains_key(&rule);
    if is_new && missing.len() < MOST_REPORTED {
        FORBIDDEN.set(rule.labels(), 1);
        tracing::error!("{advice}");
    }
    if !is_new || missing.len() < MOST_REPORTED {
        missing.insert(rule, Instant::now());
    }
    Err(ApiError::Forbidden(advice.into()))
}
