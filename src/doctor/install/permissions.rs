//! Whether the manager's account may do all that usher's own role allows.

use super::doctor::{Doctor, Manager};
use crate::{
    cluster::watched::on_demand,
    config::features::Feature,
    controller::lease,
    doctor::report::Outcome,
    install::{InstallError, Step, manifests::grants},
    object::Kind,
};
use futures::future::try_join_all;
use serde_json::json;

impl Doctor<'_> {
    pub async fn permissions(&mut self, manager: &Manager) -> Result<(), InstallError> {
        let everywhere = [String::new()];
        let scopes = if manager.namespaces.is_empty() {
            &everywhere[..]
        } else {
            &manager.namespaces
        };
        let (check, mut serving, at_home) = if manager.features.has(Feature::Main) {
            (
                "permissions",
                grants::for_serving(manager.reach()),
                grants::AT_HOME,
            )
        } else {
            (
                "llm-role",
                grants::for_llm(),
                grants::at_home(lease::LLM_NAME),
            )
        };
        serving.extend(
            manager
                .features
                .mesh
                .then(grants::for_mesh)
                .into_iter()
                .flatten(),
        );
        let rules = scopes
            .iter()
            .flat_map(|scope| serving.iter().map(move |rule| (scope, rule)));
        for (scope, rule) in rules.chain(at_home.iter().map(|rule| (&manager.home, rule))) {
            // A service that needs an optional rule says so in its status.
            if self.lacks(rule.kind) || on_demand(manager.features).contains(&rule.kind) {
                continue;
            }
            let group = rule.kind.group();
            let missing = self.denied_verbs(manager, scope, rule).await?.join(", ");
            if !missing.is_empty() {
                let resource = rule.resource();
                let place = if scope.is_empty() {
                    "cluster-wide".to_owned()
                } else {
                    format!("in {scope}")
                };
                let fix = format!(
                    "add to its role: {{apiGroups: [\"{group}\"], resources: [{resource}], \
                     verbs: [{missing}]}}"
                );
                self.report.note(
                    check,
                    Outcome::Fail,
                    format!("{} may not {missing} {resource} {place}", manager.account),
                    fix,
                );
            }
        }
        self.report.conclude(
            check,
            format!("{} may do all that it needs to", manager.user()),
        );
        Ok(())
    }

    async fn denied_verbs(
        &self,
        manager: &Manager,
        scope: &str,
        rule: &grants::Grant,
    ) -> Result<Vec<&'static str>, InstallError> {
        let groups = [
            "system:authenticated".to_owned(),
            "system:serviceaccounts".to_owned(),
            format!("system:serviceaccounts:{}", manager.home),
        ];
        let reviews = rule.verbs.iter().map(async |verb| {
            let asked = json!({
                "namespace": scope,
                "group": rule.kind.group(),
                "resource": rule.kind.plural(),
                "subresource": rule.subresource,
                "verb": verb,
                "name": rule.name,
            });
            let kind = Kind::AccessReview;
            let review = json!({
                "apiVersion": kind.api_version(),
                "kind": kind.name(),
                "spec": {"user": manager.user(), "groups": groups, "resourceAttributes": asked},
            });
            let answer = self.client.create(kind, &review).await;
            answer.map(|answer| (answer["status"]["allowed"] != true).then_some(*verb))
        });
        let denied = try_join_all(reviews)
            .await
            .to("review the manager's permissions")?;
        Ok(denied.into_iter().flatten().collect())
    }
}
