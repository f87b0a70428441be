//! The checks of an install, whether usher's own or one that it took over.

use crate::{
    admit::hooks,
    certificates::{authority::REGISTRATIONS, names::NAME},
    cluster::{
        self, ApiError, Client, Target,
        discovery::{self, Served},
    },
    config::{
        Config, Site,
        features::{Features, Reach},
        mesh::{Mesh, MeshSite},
    },
    controller::lease,
    install::{InstallError, Step, describe, existing::Scope, manifests::roles, take_over},
    json::Json,
    kinds::{self, mesh::etcd, row::Hook},
    object::{
        Kind, Mode, keys,
        view::{Deployment, KeyValues, PodSpec},
    },
};
use futures::future::try_join_all;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Ok,
    Warn,
    Fail,
}

#[derive(Serialize)]
pub struct Check {
    pub check: &'static str,
    pub status: Outcome,
    pub message: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub fix: String,
}

/// Whom the manager runs as, and where.
struct Manager {
    home: String,
    account: String,
    /// Empty in cluster scope.
    namespaces: Vec<String>,
    features: Features,
}

impl Manager {
    fn reach(&self) -> Reach {
        Reach::of(&self.namespaces)
    }

    fn user(&self) -> String {
        format!("system:serviceaccount:{}:{}", self.home, self.account)
    }
}

struct Doctor<'a> {
    client: &'a Client,
    served: Served,
    checks: Vec<Check>,
}

pub async fn examine(client: &Client, home: &str) -> Result<Vec<Check>, InstallError> {
    let kinds = [
        cluster::FOR_ADMISSION,
        &cluster::for_reconciling(Features::ALL),
    ]
    .concat();
    let mut doctor = Doctor {
        client,
        served: discovery::served(client, &kinds)
            .await
            .to("reach the cluster")?,
        checks: Vec::new(),
    };
    let manager = doctor.manager(home).await?;
    doctor.definitions(&manager);
    doctor.permissions(&manager).await?;
    doctor.config(&manager).await?;
    doctor.hooks(&manager).await?;
    if manager.features.mesh {
        doctor.mesh(&manager).await?;
    }
    Ok(doctor.checks)
}

impl Doctor<'_> {
    fn note(
        &mut self,
        check: &'static str,
        status: Outcome,
        message: String,
        fix: impl Into<String>,
    ) {
        self.checks.push(Check {
            check,
            status,
            message,
            fix: fix.into(),
        });
    }

    /// Says that all is well, unless this check has said otherwise.
    fn conclude(&mut self, check: &'static str, message: String) {
        if self.checks.iter().all(|earlier| earlier.check != check) {
            self.note(check, Outcome::Ok, message, "");
        }
    }

    fn lacks(&self, kind: Kind) -> bool {
        self.served.get(&kind) == Some(&false)
    }

    async fn manager(&mut self, home: &str) -> Result<Manager, InstallError> {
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
            let fix = "run usher install, or name its namespace with --namespace; a manager \
                       outside the cluster has none";
            self.note(
                "manager",
                Outcome::Warn,
                format!("there is no Deployment in {home}"),
                fix,
            );
            let Scope {
                namespaces,
                features,
            } = Scope::by_roles(self.client, home).await?;
            let namespaces = namespaces
                .into_iter()
                .filter(|namespace| !namespace.is_empty())
                .collect();
            return Ok(Manager {
                home: home.into(),
                account: NAME.into(),
                namespaces,
                features,
            });
        };
        let name = describe(Kind::Deployment, &deployment);
        let pod = Deployment::of(&deployment).pod();
        match Deployment::of(&deployment).available() {
            0 => self.note(
                "manager",
                Outcome::Fail,
                format!("{name} has no available pod"),
                format!(
                    "see kubectl -n {} describe pods, and their logs",
                    deployment.namespace()
                ),
            ),
            count => self.conclude("manager", format!("{name} has {count} available")),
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

    fn definitions(&mut self, manager: &Manager) {
        let mut needed = Vec::from_iter(kinds::defined(manager.features));
        needed.retain(|kind| manager.reach().covers(*kind));
        needed.sort_by_key(|kind| !kind.is_namespaced());
        for kind in needed {
            // Namespaces can bring their own runtimes and storage.
            let status = if kind.is_namespaced() {
                Outcome::Fail
            } else {
                Outcome::Warn
            };
            if self.lacks(kind) {
                self.note(
                    "crds",
                    status,
                    format!("{} is not served", kind.resource()),
                    "run usher install, or apply KServe's CRDs",
                );
            }
        }
        self.conclude("crds", "KServe's kinds are served".into());
    }

    async fn permissions(&mut self, manager: &Manager) -> Result<(), InstallError> {
        let everywhere = [String::new()];
        let scopes = if manager.namespaces.is_empty() {
            &everywhere[..]
        } else {
            &manager.namespaces
        };
        let serving = roles::for_serving(manager.reach(), manager.features);
        let rules = scopes
            .iter()
            .flat_map(|scope| serving.iter().map(move |rule| (scope, rule)));
        for (scope, rule) in rules.chain(roles::AT_HOME.iter().map(|rule| (&manager.home, rule))) {
            if self.lacks(rule.kind) {
                continue;
            }
            let group = rule.kind.group();
            let resource = rule.kind.plural();
            let missing = self.denied_verbs(manager, scope, rule).await?.join(", ");
            if !missing.is_empty() {
                let resource = [resource, rule.subresource]
                    .join("/")
                    .trim_end_matches('/')
                    .to_owned();
                let place = if scope.is_empty() {
                    "cluster-wide".to_owned()
                } else {
                    format!("in {scope}")
                };
                let fix = format!(
                    "add to its role: {{apiGroups: [\"{group}\"], resources: [{resource}], \
                     verbs: [{missing}]}}"
                );
                self.note(
                    "permissions",
                    Outcome::Fail,
                    format!("{} may not {missing} {resource} {place}", manager.account),
                    fix,
                );
            }
        }
        self.conclude(
            "permissions",
            format!("{} may do all that it needs to", manager.user()),
        );
        Ok(())
    }

    async fn denied_verbs(
        &self,
        manager: &Manager,
        scope: &str,
        rule: &roles::Grant,
    ) -> Result<Vec<&'static str>, InstallError> {
        let groups = [
            "system:authenticated".to_owned(),
            "system:serviceaccounts".to_owned(),
            format!("system:serviceaccounts:{}", manager.home),
        ];
        let reviews = rule.verbs.iter().map(async |verb| {
            let name = if rule.kind == Kind::Lease && *verb != "create" {
                lease::NAME
            } else {
                rule.name
            };
            let asked = json!({
                "namespace": scope,
                "group": rule.kind.group(),
                "resource": rule.kind.plural(),
                "subresource": rule.subresource,
                "verb": verb,
                "name": name,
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

    async fn config(&mut self, manager: &Manager) -> Result<(), InstallError> {
        let place = format!("{}/{}", manager.home, keys::CONFIG_MAP);
        let edit = format!(
            "kubectl -n {} edit configmap {}",
            manager.home,
            keys::CONFIG_MAP
        );
        let Some(map) = self
            .client
            .get(Target::new(
                Kind::ConfigMap,
                &manager.home,
                keys::CONFIG_MAP,
            ))
            .await
            .to("read the config")?
        else {
            self.note(
                "config",
                Outcome::Fail,
                format!("the ConfigMap {place} does not exist"),
                "run usher install, or restore it",
            );
            return Ok(());
        };
        let config = Config::load(KeyValues::of(&map).data().json(), Site::default(), None);
        for fault in &config.faults {
            self.note(
                "config",
                Outcome::Fail,
                format!("the key {} cannot be used: {}", fault.key, fault.problem),
                &edit,
            );
        }
        self.conclude("config", format!("every section of {place} is sound"));
        self.mode(&config, &edit);
        Ok(())
    }

    /// `edit` is the command that opens the config.
    fn mode(&mut self, config: &Config, edit: &str) {
        let Ok(mode) = config.mode_of(&Value::Null) else {
            return;
        };
        let ingress = config.ingress.get().ok();
        if mode == Mode::Knative && self.lacks(Kind::KnativeService) {
            let fix = format!(
                "install Knative Serving, or set deploy.defaultDeploymentMode to Standard: {edit}"
            );
            self.note(
                "mode",
                Outcome::Fail,
                "the default mode is Knative, but Knative Serving is not installed".into(),
                fix,
            );
        } else if mode == Mode::Knative
            && self.lacks(Kind::VirtualService)
            && ingress.is_some_and(|ingress| !ingress.disable_istio_virtual_host)
        {
            self.note(
                "mode",
                Outcome::Warn,
                "Istio is not installed, so services get no host of their own".into(),
                format!("set ingress.disableIstioVirtualHost: {edit}"),
            );
        }
        if ingress.is_some_and(|ingress| ingress.enable_gateway_api) && self.lacks(Kind::HttpRoute)
        {
            self.note(
                "mode",
                Outcome::Fail,
                "the config asks for HTTPRoutes, which are not served".into(),
                format!("install the Gateway API, or unset ingress.enableGatewayApi: {edit}"),
            );
        }
        self.conclude(
            "mode",
            format!("the default mode, {mode}, has what it needs"),
        );
    }

    async fn mesh(&mut self, manager: &Manager) -> Result<(), InstallError> {
        let client = self.client;
        let home = &manager.home;
        let read = async |kind, name: &str| {
            client
                .get(Target::new(kind, home, name))
                .await
                .to(format!("read the {kind} {name}"))
        };
        let defaults = read(Kind::ConfigMap, keys::MESH_DEFAULTS_MAP).await?;
        let user = read(Kind::ConfigMap, keys::MESH_CONFIG_MAP).await?;
        let outcome = match Mesh::load(&MeshSite::default(), defaults.as_ref(), user.as_ref()) {
            Err(problem) => Err((
                problem,
                format!("kubectl -n {home} edit configmap {}", keys::MESH_CONFIG_MAP),
            )),
            Ok(mesh) => {
                let secret = read(Kind::Secret, &mesh.etcd_secret).await?.ok_or(format!(
                    "the Secret {home}/{} does not exist",
                    mesh.etcd_secret
                ));
                let example = r#"{"endpoints": "http://HOST:2379"}"#;
                let fix = format!(
                    "kubectl -n {home} create secret generic {} --from-literal={}='{example}'",
                    mesh.etcd_secret,
                    etcd::KEY
                );
                secret
                    .and_then(|secret| etcd::Connection::read(&secret))
                    .map_err(|problem| (problem, fix))
            }
        };
        if let Err((problem, fix)) = outcome {
            self.note("modelmesh", Outcome::Fail, problem, fix);
        }
        self.conclude(
            "modelmesh",
            "its config and its etcd secret are sound".into(),
        );
        Ok(())
    }

    /// Only the API server can tell whether it trusts and reaches a hook, so it is sent something
    /// that the hook refuses.
    async fn hooks(&mut self, manager: &Manager) -> Result<(), InstallError> {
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
                self.note(
                    "hooks",
                    Outcome::Fail,
                    format!("nothing is registered for {}", hook.path),
                    "run usher install",
                );
            } else if let Some(probe) = probe(hook, namespace).filter(|_| !self.lacks(hook.kind))
                && let Some((status, problem, fix)) =
                    diagnose(self.client.try_create(hook.kind, &probe).await)
            {
                self.note(
                    "hooks",
                    status,
                    format!("the hook for {}: {problem}", hook.kind.plural()),
                    fix,
                );
            }
        }
        self.conclude(
            "hooks",
            "the API server trusts every hook, and each answers".into(),
        );
        Ok(())
    }
}

/// The namespaces that a manager's pod watches, and whether it runs the mesh, by its flags.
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
    (namespaces, Features { mesh })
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

#[cfg(test)]
mod tests {
    use super::*;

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
