//! A cluster as KServe's second controller finds it: two CRDs, a role, hooks, a config and presets.

use super::{
    control_plane::{Cluster, TEAM, path},
    http::issue,
    manager::{HOME, Manager},
    objects::{self, object},
    process::{free_port, usher},
    until,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use usher::api::{Json, Kind};

/// The name of the second controller's ServiceAccount, role and Deployment.
pub const CONTROLLER: &str = "llmisvc-controller-manager";
pub const LEASE: &str = "llminferenceservice-kserve-controller-manager";
pub const KINDS: [Kind; 2] = [Kind::LlmService, Kind::LlmConfig];

pub fn service(name: &str, mut spec: Value) -> Value {
    spec.set_default("model", json!({"uri": "hf://acme/tiny"}));
    object(Kind::LlmService, name, json!({"spec": spec}))
}

pub fn settings(image: &str) -> Value {
    let ingress = json!({"kserveIngressGateway": "kserve/door", "ingressGateway": "kserve/old"});
    let initializer = json!({
        "image": image,
        "cpuRequest": "100m",
        "cpuLimit": "1",
        "memoryRequest": "100Mi",
        "memoryLimit": "1Gi",
    });
    let data =
        json!({"ingress": ingress.to_string(), "storageInitializer": initializer.to_string()});
    let body = json!({"metadata": {"namespace": HOME}, "data": data});
    object(Kind::ConfigMap, "inferenceservice-config", body)
}

/// Returns the second controller's ClusterRole. It grants no right to the main controller's kinds,
/// nor to the resources in `without`.
pub fn role(without: &[&str]) -> Value {
    let (read, all) = (
        "get list watch",
        "get list watch create update patch delete",
    );
    let grants = [
        (
            "configmaps pods localmodelcaches localmodelnamespacecaches",
            read,
        ),
        ("customresourcedefinitions endpointslices", read),
        ("events tokenreviews subjectaccessreviews", "create patch"),
        ("customresourcedefinitions/status", "update"),
        (
            "llminferenceservices llminferenceserviceconfigs leases",
            all,
        ),
        (
            "llminferenceservices/status llminferenceserviceconfigs/status",
            "get update patch",
        ),
        (
            "llminferenceservices/finalizers llminferenceserviceconfigs/finalizers",
            "update",
        ),
        (
            "secrets serviceaccounts services deployments leaderworkersets",
            all,
        ),
        (
            "roles rolebindings clusterrolebindings resourceclaimtemplates",
            all,
        ),
        ("gatewayclasses gateways httproutes inferencepools", all),
        (
            "inferencemodels inferenceobjectives inferencemodelrewrites inferencepoolimports",
            read,
        ),
        (
            "horizontalpodautoscalers scaledobjects variantautoscalings",
            all,
        ),
    ];
    let rules = grants.map(|(resources, verbs)| {
        let resources = Vec::from_iter(resources.split(' ').filter(|it| !without.contains(it)));
        json!({"apiGroups": ["*"], "resources": resources, "verbs": Vec::from_iter(verbs.split(' '))})
    });
    object(Kind::ClusterRole, CONTROLLER, json!({"rules": rules}))
}

pub struct Site {
    pub cluster: Cluster,
    /// The port that the hooks are served on.
    pub port: u16,
    pub authority: String,
}

impl Site {
    /// Sets up the controller's account, role and config, with no hook, CRD or preset yet.
    pub fn bare(cluster: Cluster) -> Site {
        cluster.add_namespace(HOME);
        let home = json!({"metadata": {"namespace": HOME}});
        cluster.apply(&object(Kind::ServiceAccount, CONTROLLER, home));
        cluster.apply(&role(&[]));
        let binding = json!({
            "subjects": [{"kind": "ServiceAccount", "name": CONTROLLER, "namespace": HOME}],
            "roleRef": {"kind": "ClusterRole", "name": CONTROLLER},
        });
        cluster.apply(&object(Kind::ClusterRoleBinding, CONTROLLER, binding));
        cluster.apply(&settings("initializer:1"));
        Site {
            authority: issue(&cluster.directory.path().join("certs")),
            port: free_port(),
            cluster,
        }
    }

    pub fn new(cluster: Cluster) -> Site {
        let site = Site::bare(cluster);
        site.define("v1alpha2");
        for preset in objects::read(["tests/fixtures/llm-presets.yaml".into()]) {
            site.cluster.apply(&preset);
        }
        site.register();
        site
    }

    fn address(&self, path: &str) -> Value {
        let url = format!("https://127.0.0.1:{}{path}", self.port);
        json!({"url": url, "caBundle": STANDARD.encode(&self.authority)})
    }

    /// Applies both LLM CRDs, which take any fields, with `stored` as their storage version.
    pub fn define(&self, stored: &str) {
        let versions = ["v1alpha1", "v1alpha2"].map(|name| {
            json!({
                "name": name,
                "served": true,
                "storage": name == stored,
                "subresources": {"status": {}},
                "schema": {"openAPIV3Schema": {"type": "object", "properties": {
                    "spec": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
                    "status": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
                }}},
            })
        });
        let hook =
            json!({"clientConfig": self.address("/convert"), "conversionReviewVersions": ["v1"]});
        for kind in KINDS {
            let spec = json!({
                "group": kind.group(),
                "scope": "Namespaced",
                "names": {"kind": kind.name(), "plural": kind.plural()},
                "versions": versions,
                "conversion": {"strategy": "Webhook", "webhook": hook},
            });
            let definition = object(Kind::Crd, &kind.resource(), json!({"spec": spec}));
            self.cluster.apply(&definition);
        }
        self.cluster.wait_for_definitions();
    }

    fn register(&self) {
        let hook = |verb: &str, kind: Kind| {
            let name = kind.name().to_lowercase();
            json!({
                "name": format!("{name}.example.com"),
                "clientConfig": self.address(&format!("/{verb}-serving-kserve-io-v1alpha2-{name}")),
                "sideEffects": "None",
                "admissionReviewVersions": ["v1"],
                "rules": [{
                    "apiGroups": [kind.group()],
                    "apiVersions": [kind.version()],
                    "resources": [kind.plural()],
                    "operations": ["CREATE", "UPDATE"],
                }],
            })
        };
        let mutating = json!({"webhooks": [hook("mutate", Kind::LlmService)]});
        let validating = json!({"webhooks": KINDS.map(|kind| hook("validate", kind))});
        for (kind, body) in [
            (Kind::MutatingWebhookConfiguration, mutating),
            (Kind::ValidatingWebhookConfiguration, validating),
        ] {
            self.cluster.apply(&object(kind, CONTROLLER, body));
        }
    }

    pub fn token(&self, namespace: &str, account: &str) -> String {
        let request = format!("{}/token", path(Kind::ServiceAccount, namespace, account));
        let granted = self.cluster.api.post(&request, &json!({"spec": {}}));
        granted.unwrap()["status"]["token"].text().to_owned()
    }

    /// Starts `usher serve` as the second controller, and does not wait for it to be ready. `url`
    /// is that of the API server, or of a relay.
    pub fn spawn(&self, url: &str, flags: &[&str]) -> Manager {
        let directory = self.cluster.directory.path();
        let token = self.token(HOME, CONTROLLER);
        let mut command = usher(&[&["serve"], flags].concat());
        command
            .arg("--cert-dir")
            .arg(directory.join("certs"))
            .env(
                "KUBECONFIG",
                self.cluster.kubeconfig_for(url, CONTROLLER, &token),
            )
            .env("POD_NAMESPACE", HOME);
        Manager::spawn(command, self.port, directory)
    }

    pub fn serve_through(&self, url: &str, flags: &[&str]) -> Manager {
        let manager = self.spawn(url, &[&["--llm"], flags].concat());
        manager.wait_until_ready();
        let faulty = service("probe", json!({"worker": {}}));
        until("the hooks to answer", || {
            let outcome = self.cluster.try_create(&faulty);
            outcome.is_err_and(|why| why.contains("spec.worker"))
        });
        manager
    }

    pub fn serve(&self, flags: &[&str]) -> Manager {
        self.serve_through(&self.cluster.url(), flags)
    }

    pub fn edit(&self, name: &str, patch: Value) {
        self.cluster
            .merge(&path(Kind::LlmService, TEAM, name), &patch);
    }
}
