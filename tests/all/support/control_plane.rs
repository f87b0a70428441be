//! A real etcd and kube-apiserver, with RBAC enforced. Kubernetes' controllers do not run, so the
//! tests write what those controllers would write.

use super::{
    http::{Http, issue},
    process::{Output, Process, free_port, run, usher},
    tools, until,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::TempDir;
use usher::api::{Json, Kind, Verdict};

/// The namespace that the tests' objects are in.
pub const TEAM: &str = "team";
pub const ADMIN_TOKEN: &str = "admin-of-a-test";

pub struct Cluster {
    pub api: Http,
    pub apiserver: Process,
    pub etcd: Process,
    pub port: u16,
    authority: String,
    pub directory: TempDir,
}

pub fn path(kind: Kind, namespace: &str, name: &str) -> String {
    let root = if kind.group().is_empty() {
        "api"
    } else {
        "apis"
    };
    let scope = if kind.is_namespaced() && !namespace.is_empty() {
        format!("/namespaces/{namespace}")
    } else {
        String::new()
    };
    format!(
        "/{root}/{}{scope}/{}/{name}",
        kind.api_version(),
        kind.plural()
    )
    .trim_end_matches('/')
    .to_owned()
}

pub fn path_of(object: &Value) -> String {
    path(Kind::of(object).unwrap(), object.namespace(), object.name())
}

pub fn etcd(directory: &Path, url: &str) -> Command {
    let mut command = Command::new(tools::control_plane("etcd"));
    let peer = format!("http://127.0.0.1:{}", free_port());
    command
        .arg("--data-dir")
        .arg(directory.join("etcd"))
        .env("ETCD_UNSUPPORTED_ARCH", "arm64");
    command.args([
        "--listen-client-urls",
        url,
        "--advertise-client-urls",
        url,
        "--listen-peer-urls",
        &peer,
    ]);
    command.args([
        "--initial-advertise-peer-urls",
        &peer,
        "--initial-cluster",
        &format!("default={peer}"),
    ]);
    command
}

impl Cluster {
    pub fn start() -> Cluster {
        Cluster::start_with(&[])
    }

    /// Starts etcd and an API server, which gets these further flags.
    pub fn start_with(flags: &[&str]) -> Cluster {
        let directory = TempDir::new().unwrap();
        let port = free_port();
        let home = directory.path();
        let store = format!("http://127.0.0.1:{}", free_port());
        let authority = issue(home);
        fs::write(
            home.join("tokens.csv"),
            format!("{ADMIN_TOKEN},admin,1,system:masters\n"),
        )
        .unwrap();
        let mut etcd = etcd(home, &store);
        let mut apiserver = Command::new(tools::control_plane("kube-apiserver"));
        etcd.arg("--unsafe-no-fsync");
        apiserver
            .current_dir(home)
            .args(flags)
            .args([
                format!("--etcd-servers={store}"),
                format!("--secure-port={port}"),
            ])
            .args([
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--tls-cert-file=tls.crt",
                "--tls-private-key-file=tls.key",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--allow-privileged=true",
                "--service-account-key-file=tls.crt",
                "--service-account-signing-key-file=tls.key",
                "--service-account-issuer=https://localhost",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--disable-admission-plugins=ServiceAccount",
                "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
                // A hook that names a Service is then looked up in its endpoints, so no call leaves
                // loopback.
                "--enable-aggregator-routing=true",
            ]);
        let cluster = Cluster {
            etcd: Process::start(etcd, &home.join("etcd.log")),
            apiserver: Process::start(apiserver, &home.join("apiserver.log")),
            api: Http::new(port, Some(&authority), Some(ADMIN_TOKEN)),
            port,
            authority,
            directory,
        };
        cluster.wait_until_up();
        cluster.add_namespace(TEAM);
        cluster.add_ingress_class("istio");
        cluster
    }

    pub fn wait_until_up(&self) {
        until("the API server", || self.api.get("/readyz").0 == 200);
    }

    pub fn add_namespace(&self, name: &str) {
        self.apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}));
    }

    pub fn add_ingress_class(&self, name: &str) {
        self.apply(&json!({
            "apiVersion": Kind::IngressClass.api_version(),
            "kind": Kind::IngressClass.name(),
            "metadata": {"name": name},
            "spec": {"controller": "example.com/ingress"},
        }));
    }

    /// Returns a client that sends no credentials.
    pub fn anonymous(&self) -> kube::Client {
        Http::new(self.port, Some(&self.authority), None).0
    }

    pub fn url(&self) -> String {
        format!("https://127.0.0.1:{}", self.port)
    }

    pub fn kubeconfig(&self, name: &str, token: &str) -> PathBuf {
        self.kubeconfig_for(&self.url(), name, token)
    }

    /// Writes a kubeconfig for this token, and returns its path. `url` is that of the API server,
    /// or of a relay.
    pub fn kubeconfig_for(&self, url: &str, name: &str, token: &str) -> PathBuf {
        let server =
            json!({"server": url, "certificate-authority-data": STANDARD.encode(&self.authority)});
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [
                {"name": "test", "context": {"cluster": "test", "user": "test", "namespace": TEAM}},
            ],
        });
        let file = self.directory.path().join(format!("{name}.kubeconfig"));
        fs::write(&file, config.to_string()).unwrap();
        file
    }

    pub fn as_admin(&self, mut command: Command, input: &str) -> Output {
        run(
            command.env("KUBECONFIG", self.kubeconfig("admin", ADMIN_TOKEN)),
            input,
        )
    }

    pub fn usher(&self, arguments: &[&str]) -> Output {
        self.as_admin(usher(arguments), "")
    }

    pub fn kubectl(&self, arguments: &[&str], input: &str) -> Output {
        let mut command = Command::new(tools::control_plane("kubectl"));
        command
            .arg("--cache-dir")
            .arg(self.directory.path().join("kubectl"))
            .args(arguments);
        self.as_admin(command, input)
    }

    pub fn get(&self, kind: Kind, namespace: &str, name: &str) -> Option<Value> {
        match self.api.get(&path(kind, namespace, name)) {
            (200, text) => Some(serde_json::from_str(&text).unwrap()),
            (404, _) => None,
            failure => panic!("cannot read the {kind} {name}: {failure:?}"),
        }
    }

    #[track_caller]
    pub fn appears(&self, kind: Kind, name: &str) -> Value {
        super::eventually(&format!("the {kind} {name}"), || self.get(kind, TEAM, name))
    }

    #[track_caller]
    pub fn disappears(&self, kind: Kind, name: &str) {
        until(&format!("the {kind} {name} to go"), || {
            self.get(kind, TEAM, name).is_none()
        });
    }

    pub fn list(&self, kind: Kind, namespace: &str) -> Vec<Value> {
        let mut list = self.get(kind, namespace, "").unwrap_or_default();
        let types = json!({"apiVersion": kind.api_version(), "kind": kind.name()});
        list.each("items")
            .iter_mut()
            .for_each(|item| item.extend_with(&types));
        list["items"].items().to_vec()
    }

    pub fn apply_as(&self, manager: &str, object: &Value) -> Result<Value, String> {
        let path = format!("{}?fieldManager={manager}&force=true", path_of(object));
        self.api
            .json("PATCH", &path, "application/apply-patch+yaml", object)
    }

    #[track_caller]
    pub fn apply(&self, object: &Value) -> Value {
        self.apply_as("test", object).unwrap()
    }

    /// Creates the object in a dry run. Returns what would be stored, or why it is refused.
    pub fn try_create(&self, object: &Value) -> Result<Value, String> {
        self.api.post(
            &format!(
                "{}?dryRun=All",
                path(Kind::of(object).unwrap(), object.namespace(), "")
            ),
            object,
        )
    }

    #[track_caller]
    pub fn merge(&self, path: &str, patch: &Value) -> Value {
        self.api
            .json("PATCH", path, "application/merge-patch+json", patch)
            .unwrap()
    }

    #[track_caller]
    pub fn delete(&self, kind: Kind, namespace: &str, name: &str) {
        self.api
            .json(
                "DELETE",
                &path(kind, namespace, name),
                "application/json",
                &Value::Null,
            )
            .unwrap();
    }

    /// Creates a CRD for the kind that takes any fields, and waits until it is served.
    pub fn define(&self, kind: Kind) {
        let schema = json!({
            "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
        });
        let version = json!({
            "name": kind.version(),
            "served": true,
            "storage": true,
            "schema": schema,
            "subresources": {"status": {}},
        });
        self.apply(&json!({
            "apiVersion": Kind::Crd.api_version(), "kind": Kind::Crd.name(),
            "metadata": {
                "name": kind.resource(),
                "annotations": {"api-approved.kubernetes.io": "unapproved, for a test"},
            },
            "spec": {
                "group": kind.group(),
                "scope": if kind.is_namespaced() { "Namespaced" } else { "Cluster" },
                "names": {"kind": kind.name(), "plural": kind.plural()},
                "versions": [version],
            },
        }));
        until("a CRD to be served", || self.get(kind, TEAM, "").is_some());
    }

    pub fn wait_for_definitions(&self) {
        let established = |definition: &Value| {
            Verdict::find(&definition["status"], "Established")
                .is_some_and(|verdict| verdict.is_true())
        };
        until("the CRDs to be established", || {
            self.list(Kind::Crd, "").iter().all(established)
        });
    }

    /// Marks the namespace's Deployments and Knative Services as ready, as their controllers would.
    pub fn roll_out(&self, namespace: &str) {
        let all_true = |kinds: &[&str]| {
            kinds
                .iter()
                .map(|kind| json!({"type": kind, "status": "True"}))
                .collect::<Value>()
        };
        for workload in [Kind::Deployment, Kind::KnativeService]
            .into_iter()
            .flat_map(|kind| self.list(kind, namespace))
        {
            let revision = format!("{}-00001", workload.name());
            let url = format!("http://{}.{namespace}.example.com", workload.name());
            let mut status = match Kind::of(&workload) {
                Some(Kind::Deployment) => {
                    json!({
                        "replicas": 1,
                        "updatedReplicas": 1,
                        "readyReplicas": 1,
                        "availableReplicas": 1,
                        "conditions": all_true(&["Available"]),
                    })
                }
                _ => {
                    json!({
                        "url": url,
                        "latestCreatedRevisionName": revision,
                        "latestReadyRevisionName": revision,
                        "conditions": all_true(&["ConfigurationsReady", "Ready", "RoutesReady"]),
                    })
                }
            };
            status.set(
                "observedGeneration",
                workload["metadata"]["generation"].clone(),
            );
            if workload["status"]["observedGeneration"] != status["observedGeneration"] {
                // The workload may have been deleted since it was listed.
                let _ = self.api.json(
                    "PATCH",
                    &format!("{}/status", path_of(&workload)),
                    "application/merge-patch+json",
                    &json!({"status": status}),
                );
            }
        }
    }

    pub fn verdict(&self, kind: Kind, name: &str) -> Verdict {
        Verdict::ready(&self.get(kind, TEAM, name).unwrap()["status"])
    }

    #[track_caller]
    pub fn becomes_ready(&self, kind: Kind, name: &str) {
        until(&format!("the {kind} {name} to be ready"), || {
            self.roll_out(TEAM);
            self.verdict(kind, name).is_true()
        });
    }

    /// Waits until the object reports this reason, and returns the message that comes with it.
    #[track_caller]
    pub fn reports(&self, kind: Kind, name: &str, reason: &str) -> String {
        let verdict = || Some(self.verdict(kind, name)).filter(|verdict| verdict.reason == reason);
        super::eventually(&format!("the {kind} {name} to report {reason}"), verdict).message
    }

    pub fn events(&self, name: &str, reason: &str) -> usize {
        self.list(Kind::Event, TEAM)
            .iter()
            .filter(|event| event["involvedObject"]["name"] == name && event["reason"] == reason)
            .count()
    }
}
