//! Whether each hook is registered, trusted and reached.

use super::doctor::{Doctor, Manager};
use crate::{
    admit::hooks,
    certificates::authority::REGISTRATIONS,
    cluster::ApiError,
    doctor::report::Outcome,
    install::{InstallError, Step},
    json::Json,
    kinds::{self, row::Hook},
};
use serde_json::Value;

impl Doctor<'_> {
    /// Only the API server can tell whether it trusts and reaches a hook, so it is sent something
    /// that the hook refuses.
    pub async fn hooks(&mut self, manager: &Manager) -> Result<(), InstallError> {
        let mut registered = Vec::new();
        for kind in REGISTRATIONS {
            registered.extend(
                self.client
                    .all(kind, "", "")
                    .await
                    .to("list the registrations")?
                    .iter()
                    .flat_map(|all| all["webhooks"].items().to_vec()),
            );
        }
        let namespace = manager.namespaces.first().map_or("default", String::as_str);
        for hook in &hooks::to_register(manager.reach(), manager.features) {
            let calls = |webhook: &Value| {
                webhook["clientConfig"]["service"]["path"] == hook.path
                    || webhook["clientConfig"]["url"].text().ends_with(hook.path)
            };
            if !registered.iter().any(calls) {
                self.report.note(
                    "hooks",
                    Outcome::Fail,
                    format!("nothing is registered for {}", hook.path),
                    "run usher install",
                );
            } else if let Some(probe) = probe(hook, namespace).filter(|_| !self.lacks(hook.kind))
                && let Some((status, problem, fix)) =
                    diagnose(self.client.try_create(hook.kind, &probe).await)
            {
                self.report.note(
                    "hooks",
                    status,
                    format!("the hook for {}: {problem}", hook.kind.plural()),
                    fix,
                );
            }
        }
        self.report.conclude(
            "hooks",
            "the API server trusts every hook, and each answers".into(),
        );
        Ok(())
    }
}

/// An object that fits the schema and that the hook refuses. Defaulting is tried along with
/// validation.
fn probe(hook: &Hook, namespace: &str) -> Option<Value> {
    let kind = hook.kind;
    let admission = &kinds::row_of(kind)?.admission;
    if hook.mutates && admission.validate.is_some() {
        return None;
    }
    let mut probe = admission.probe?();
    probe.set("apiVersion", kind.api_version());
    probe.set("kind", kind.name());
    let metadata = probe.at("metadata");
    metadata.set("name", "usher-doctor");
    metadata.set_some("namespace", kind.is_namespaced().then_some(namespace));
    Some(probe)
}

fn diagnose(outcome: Result<Value, ApiError>) -> Option<(Outcome, String, &'static str)> {
    let Err(error) = outcome else {
        return Some((
            Outcome::Fail,
            "it was not called".into(),
            "check the registration's selectors and failurePolicy, or run usher install",
        ));
    };
    let message = error.to_string();
    let (status, fix) = match () {
        () if message.contains("denied the request") => return None,
        () if message.contains("x509") || message.contains("tls:") => (
            Outcome::Fail,
            "the caBundle does not fit the served certificate; run usher install again, or check \
             cert-manager's injector",
        ),
        () if message.contains("failed calling webhook") => (
            Outcome::Fail,
            "check that the manager's pods are ready, and that the API server may reach their \
             port 9443",
        ),
        () => (
            Outcome::Warn,
            "it could not be tried; run this as a user who may create such objects",
        ),
    };
    Some((status, message, fix))
}
