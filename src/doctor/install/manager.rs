//! The manager's Deployment, and the CRDs that it needs.

use super::doctor::{Doctor, Manager};
use crate::{
    certificates::names::NAME,
    cluster::Target,
    config::features::Features,
    controller::lease::{self, Holder},
    doctor::report::Outcome,
    install::{
        InstallError, Step, describe,
        existing::Scope,
        progress,
        take_over::{self, Controller},
    },
    json::Json,
    kinds,
    object::{
        Kind,
        view::{Deployment, PodSpec},
    },
    plan::State,
};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

impl Doctor<'_> {
    pub async fn manager(&mut self, home: &str) -> Result<Manager, InstallError> {
        let own = self
            .client
            .get(Target::new(Kind::Deployment, home, NAME))
            .await
            .to("read usher's Deployment")?;
        let deployment = match own {
            Some(own) => Some(own),
            None => {
                let managers = take_over::managers(self.client, "").await?;
                managers.into_iter().min_by_key(|manager| {
                    (manager.namespace() != home, !take_over::is_taken(manager))
                })
            }
        };
        let Some(deployment) = deployment else {
            return self.manager_outside(home).await;
        };
        let pod = Deployment::of(&deployment).pod();
        self.availability("manager", &deployment);
        if Deployment::of(&deployment).available() > 0 {
            self.upgrade(&deployment).await;
        }
        let image = take_over::image(&deployment);
        self.report.conclude("image", image.to_owned());
        if take_over::elects(&deployment) {
            self.leader("leader", deployment.namespace(), Controller::Main)
                .await;
        }
        let (namespaces, features) = scope_of(pod);
        let account = pod
            .service_account_name()
            .filled()
            .unwrap_or("default")
            .into();
        Ok(Manager {
            home: deployment.namespace().into(),
            account,
            namespaces,
            features,
        })
    }

    pub fn availability(&mut self, check: &'static str, deployment: &Value) {
        let name = describe(Kind::Deployment, deployment);
        match Deployment::of(deployment).available() {
            0 => {
                let namespace = deployment.namespace();
                let fix = format!("see kubectl -n {namespace} describe pods, and their logs");
                let problem = format!("{name} has no available pod");
                self.report.note(check, Outcome::Fail, problem, fix);
            }
            count => self
                .report
                .conclude(check, format!("{name} has {count} available")),
        }
    }

    async fn manager_outside(&mut self, home: &str) -> Result<Manager, InstallError> {
        let fix = "run usher install, or name its namespace with --namespace; a manager \
                       outside the cluster has none";
        self.report.note(
            "manager",
            Outcome::Warn,
            format!("there is no Deployment in {home}"),
            fix,
        );
        if let Ok(Some(_)) = Holder::read(self.client, home, lease::NAME).await {
            self.leader("leader", home, Controller::Main).await;
        }
        let Scope {
            namespaces,
            features,
        } = Scope::by_roles(self.client, home).await?;
        let namespaces = namespaces
            .into_iter()
            .filter(|namespace| !namespace.is_empty())
            .collect();
        Ok(Manager {
            home: home.into(),
            account: NAME.into(),
            namespaces,
            features,
        })
    }

    async fn upgrade(&mut self, deployment: &Value) {
        let verdict = progress::rollout(self.client, deployment).await;
        let (outcome, lead, fix) = match verdict.state {
            State::True => return,
            State::Unknown => (Outcome::Warn, "it is under way", "wait, and run this again"),
            State::False => (
                Outcome::Fail,
                "it is stuck",
                "correct that, or install the earlier image again",
            ),
        };
        self.report.note(
            "upgrade",
            outcome,
            format!("{lead}. {}", verdict.message),
            fix,
        );
    }

    pub async fn leader(&mut self, check: &'static str, home: &str, controller: Controller) {
        // Two minutes is far more than a lease lasts, since this host's clock may be off.
        let long_ago = Timestamp::now() - SignedDuration::from_mins(2);
        let (problem, fix) = match Holder::read(self.client, home, controller.lease()).await {
            Ok(Some(holder)) if holder.renewed > Some(long_ago) && holder.is_usher => {
                let version = holder.version.as_deref().unwrap_or("of the first release");
                let message = format!(
                    "{} leads, and is usher {version}; this command is {}",
                    holder.pod,
                    env!("CARGO_PKG_VERSION")
                );
                return self.report.conclude(check, message);
            }
            Ok(Some(holder)) if holder.renewed > Some(long_ago) => (
                format!("{} leads, and is not usher", holder.pod),
                "run usher install --take-over, or wait for that to end",
            ),
            Ok(_) => (
                "nobody holds the lease, so nothing is reconciled".to_owned(),
                "see the logs of the manager's pods",
            ),
            Err(error) => (
                format!("the lease cannot be read: {error}"),
                "run this as a user who may get leases",
            ),
        };
        self.report.note(check, Outcome::Warn, problem, fix);
    }

    pub fn definitions(&mut self, manager: &Manager) {
        let mut needed = Vec::from_iter(kinds::defined(manager.features));
        needed.retain(|kind| manager.reach().covers(*kind));
        needed.sort_by_key(|kind| !kind.is_namespaced());
        for kind in needed {
            // A missing cluster-scoped kind only warns, since namespaces can bring their own
            // runtimes and storage.
            let status = if kind.is_namespaced() {
                Outcome::Fail
            } else {
                Outcome::Warn
            };
            if self.lacks(kind) {
                self.report.note(
                    "crds",
                    status,
                    format!("{} is not served", kind.resource()),
                    "run usher install, or apply KServe's CRDs",
                );
            }
        }
        self.report
            .conclude("crds", "KServe's kinds are served".into());
    }
}

/// Returns the namespaces that a manager's pod watches, and whether it runs the mesh, by its flags.
fn scope_of(pod: PodSpec<'_>) -> (Vec<String>, Features) {
    let containers = pod.containers().iter();
    let mut arguments = containers.flat_map(|container| container.args().texts());
    let mut namespaces = Vec::new();
    let mut mesh = false;
    while let Some(argument) = arguments.next() {
        let (flag, value) = argument
            .split_once('=')
            .map_or((argument, None), |(flag, value)| (flag, Some(value)));
        match flag {
            "--modelmesh" | "-modelmesh" => mesh = true,
            "--watch-namespaces" | "-watch-namespaces" => {
                namespaces.extend(
                    value
                        .or_else(|| arguments.next())
                        .unwrap_or_default()
                        .split(',')
                        .map(str::to_owned),
                );
            }
            _ => {}
        }
    }
    (namespaces, Features::with_mesh(mesh))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_namespace_named_modelmesh_is_not_the_flag() {
        let scope = |args: &[&str]| {
            let (namespaces, features) =
                scope_of(PodSpec::of(&json!({"containers": [{"args": args}]})));
            (namespaces, features.mesh)
        };
        assert_eq!(
            scope(&["--watch-namespaces=modelmesh"]),
            (vec!["modelmesh".into()], false)
        );
        assert_eq!(
            scope(&["-watch-namespaces", "modelmesh"]),
            (vec!["modelmesh".into()], false)
        );
        assert_eq!(scope(&["--modelmesh"]), (Vec::new(), true));
    }
}
