//! Whether each hook is registered, trusted and reached.

use super::doctor::{Doctor, Manager};
use crate::{
    admit::hooks,
    certificates::authority::REGISTRATIONS,
    config::features::Feature,
    doctor::report::Outcome,
    install::{
        InstallError, Step,
        probe::{self, Reply},
    },
    json::Json,
};
use serde_json::Value;

impl Doctor<'_> {
    pub async fn hooks(&mut self, manager: &Manager) -> Result<(), InstallError> {
        let (check, to_register) = if manager.features.has(Feature::Main) {
            ("hooks", "run usher install")
        } else {
            ("llm-hooks", "apply the registrations from KServe's release")
        };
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
                    check,
                    Outcome::Fail,
                    format!("nothing is registered for {}", hook.path),
                    to_register,
                );
            } else if !self.lacks(hook.kind)
                && let Some(reply) = probe::send(self.client, hook, namespace).await
                && let Some((status, problem, fix)) = diagnose(reply)
            {
                self.report.note(
                    check,
                    status,
                    format!("the hook for {}: {problem}", hook.kind.plural()),
                    fix,
                );
            }
        }
        self.report.conclude(
            check,
            "the API server trusts every hook, and each answers".into(),
        );
        Ok(())
    }
}

fn diagnose(reply: Reply) -> Option<(Outcome, String, &'static str)> {
    Some(match reply {
        Reply::Answered => return None,
        Reply::NotCalled => (
            Outcome::Fail,
            "it was not called".into(),
            "check the registration's selectors and failurePolicy, or run usher install",
        ),
        Reply::Untrusted(message) => (
            Outcome::Fail,
            message,
            "the caBundle does not fit the served certificate; run usher install again, or check \
             cert-manager's injector",
        ),
        Reply::Unreached(message) => (
            Outcome::Fail,
            message,
            "check that the manager's pods are ready, and that the API server may reach their \
             webhook port, which is 9443 by default",
        ),
        Reply::Untried(message) => (
            Outcome::Warn,
            message,
            "it could not be tried; run this as a user who may create such objects",
        ),
    })
}
