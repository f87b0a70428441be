//! Builds the pod of a multi-model runtime: the runtime's containers, plus ModelMesh's containers.
//! Every list is in the order that upstream's controller uses.

use super::{
    etcd, model,
    runtime::{Endpoint, Labels, MESH_CONTAINER},
};
use crate::{
    config::mesh::{Helper, Mesh},
    facts::{runtime::Runtime, secret::Secret},
    go::{self, Quantity},
    inject::volumes::Access,
    json::{Json, only},
    object::{
        container::{ContainerJson, variable},
        keys,
        view::{Int64, RuntimeSpec, Text, Variable},
    },
};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const GRACE_SECONDS: i64 = 90;
const ADAPTER_PORT: &str = "8085";
const PULLER_PORT: i64 = 8086;
const SOCKET_VOLUME: &str = "domain-socket";
const MESH_FOLDER: &str = "/opt/kserve/mmesh";
const CONSTRAINTS_FOLDER: &str = "/etc/watson/mmesh/config";

pub struct MeshPod<'a> {
    pub runtime: &'a Runtime,
    pub mesh: &'a Mesh,
    pub claims: BTreeSet<&'a str>,
    pub tls: Option<&'a Secret>,
}

/// Whether a runtime's pods download models, and so mount the storage Secret.
pub fn downloads(spec: RuntimeSpec<'_>) -> bool {
    spec.built_in_adapter().is_set() || !spec.storage_helper().disabled().is_on()
}

fn helper(name: &str, helper: &Helper, env: &[(&str, &dyn ToString)]) -> Value {
    let env: Value = env
        .iter()
        .map(|(name, value)| variable(name, &value.to_string()))
        .collect();
    json!({"name": name, "image": helper.image, "resources": helper.resources, "env": env})
}

fn unprivileged() -> Value {
    json!({"capabilities": {"drop": ["ALL"]}})
}

/// Makes a container stop only after the mesh has moved its models elsewhere. It also drops all
/// capabilities, unless the container has its own `securityContext`.
fn outlast_mesh(container: &mut Value) {
    container.set(
        "lifecycle",
        json!({"preStop": {"httpGet": {"path": "/prestop", "port": 8090}}}),
    );
    container.set_default("securityContext", unprivileged());
}

fn socket_mount(endpoint: Text<'_>) -> Option<Value> {
    Endpoint::folder(endpoint.json()).map(|folder| Access::Writable.mount(SOCKET_VOLUME, folder))
}

fn models_mount() -> Value {
    Access::Writable.mount("models-dir", "/models")
}

fn storage_mount() -> Value {
    Access::ReadOnly.mount("storage-config", "/storage-config")
}

impl MeshPod<'_> {
    pub fn spec(&self) -> Value {
        let spec = self.runtime.view();
        let mut containers = vec![self.mesh_container()];
        containers.extend(
            spec.containers()
                .iter()
                .map(|own| self.server(own.json().clone())),
        );
        containers.extend(spec.built_in_adapter().is_set().then(|| self.adapter()));
        containers.extend(self.mesh.rest_port.map(|port| self.proxy(port)));
        let last = containers.len() - 1;
        containers.swap(0, last);
        containers.extend(self.has_puller().then(|| self.puller()));

        let mut pod = only(spec.json(), &["affinity", "nodeSelector", "tolerations"]);
        pod.extend_with(&json!({
            "containers": containers,
            "volumes": self.volumes(),
            "serviceAccountName": self.mesh.account,
            "terminationGracePeriodSeconds": GRACE_SECONDS,
        }));
        for secret in self
            .mesh
            .pull_secrets
            .iter()
            .chain(spec.image_pull_secrets().json().items())
        {
            pod.add_named("imagePullSecrets", only(secret, &["name"]));
        }
        let architectures = json!({
            "key": "kubernetes.io/arch",
            "operator": "In",
            "values": ["amd64", "arm64", "s390x"],
        });
        let required = pod
            .at("affinity")
            .at("nodeAffinity")
            .at("requiredDuringSchedulingIgnoredDuringExecution");
        required
            .list("nodeSelectorTerms")
            .push(json!({"matchExpressions": [architectures]}));
        go::normalized(pod)
    }

    fn has_puller(&self) -> bool {
        self.runtime.view().built_in_adapter().is_missing() && downloads(self.runtime.view())
    }

    fn any_socket(&self) -> Option<Value> {
        let spec = self.runtime.view();
        socket_mount(spec.grpc_data_endpoint()).or_else(|| socket_mount(spec.grpc_endpoint()))
    }

    fn claim_mounts(&self) -> impl Iterator<Item = Value> {
        self.claims
            .iter()
            .map(|claim| Access::ReadOnly.mount(claim, &format!("/pvc_mounts/{claim}")))
    }

    fn volumes(&self) -> Vec<Value> {
        let spec = self.runtime.view();
        let secret =
            |name: &str, secret: &str| json!({"name": name, "secret": {"secretName": secret}});
        let limits = spec
            .containers()
            .iter()
            .filter_map(|own| own.resources().limits().get("memory").get());
        let memory = limits
            .fold(Quantity::default(), |sum, limit| sum.plus(&limit))
            .units();
        let room = Quantity::bytes(memory.saturating_add(memory / 2)).to_string();
        let mut volumes = spec.volumes().json().items().to_vec();
        volumes.push(json!({"name": "models-dir", "emptyDir": {"sizeLimit": room}}));
        volumes.extend(
            self.any_socket()
                .map(|_| json!({"name": SOCKET_VOLUME, "emptyDir": {}})),
        );
        volumes
            .extend(downloads(spec).then(|| secret("storage-config", &self.mesh.storage_secret)));
        volumes.extend(self.claims.iter().map(|claim| {
            json!({
                "name": claim,
                "persistentVolumeClaim": {"claimName": claim, "readOnly": true},
            })
        }));
        volumes.push(json!({
            "name": keys::MESH_CONSTRAINTS_MAP,
            "configMap": {"name": keys::MESH_CONSTRAINTS_MAP},
        }));
        volumes.push(secret("etcd-config", &self.mesh.etcd_secret));
        volumes.extend(self.tls.map(|tls| secret("tls-certs", &tls.name)));
        volumes
    }

    fn server(&self, mut container: Value) -> Value {
        let own = std::mem::take(container.list("volumeMounts"));
        container.list("volumeMounts").extend(
            [models_mount()]
                .into_iter()
                .chain(self.claim_mounts())
                .chain(own)
                .chain(self.any_socket()),
        );
        outlast_mesh(&mut container);
        container
    }

    fn adapter(&self) -> Value {
        let spec = self.runtime.view();
        let settings = spec.built_in_adapter();
        let server = settings.server_type().text();
        let number = |field: Int64<'_>| field.get().unwrap_or(0);
        let name = format!("{server}-adapter");
        let port = number(settings.runtime_management_port());
        let mut adapter = helper(
            &name,
            &self.mesh.storage,
            &[
                (
                    "ADAPTER_PORT",
                    &spec
                        .grpc_endpoint()
                        .text()
                        .strip_prefix("port:")
                        .unwrap_or(ADAPTER_PORT),
                ),
                ("RUNTIME_PORT", &port),
                (
                    "RUNTIME_DATA_ENDPOINT",
                    &spec
                        .grpc_data_endpoint()
                        .get()
                        .map_or_else(|| format!("port:{port}"), str::to_owned),
                ),
            ],
        );
        let memory =
            json!({"resourceFieldRef": {"containerName": server, "resource": "requests.memory"}});
        adapter
            .list("env")
            .push(json!({"name": "CONTAINER_MEM_REQ_BYTES", "valueFrom": memory}));
        adapter.set_env(
            "MEM_BUFFER_BYTES",
            &number(settings.mem_buffer_bytes()).to_string(),
        );
        adapter.set_env(
            "LOADTIME_TIMEOUT",
            &number(settings.model_loading_timeout_millis()).to_string(),
        );
        adapter.set_env("USE_EMBEDDED_PULLER", "true");
        let image = spec
            .containers()
            .named(server)
            .map_or("", |container| container.image().text());
        adapter.set_env(
            "RUNTIME_VERSION",
            image.split_once(':').unwrap_or_default().1,
        );
        self.tune(&mut adapter);
        adapter.set("command", [format!("/opt/app/{name}")]);
        adapter.list("volumeMounts").extend(
            [models_mount()]
                .into_iter()
                .chain(self.claim_mounts())
                .chain([storage_mount()])
                .chain(self.any_socket()),
        );
        outlast_mesh(&mut adapter);
        adapter
    }

    /// Sets the adapter container's environment variables from the runtime's annotations and
    /// `builtInAdapter.env`. These values override usher's defaults.
    fn tune(&self, adapter: &mut Value) {
        for (name, annotation) in [
            ("LOADING_CONCURRENCY", "maxLoadingConcurrency"),
            ("LIMIT_PER_MODEL_CONCURRENCY", "perModelConcurrencyLimit"),
        ] {
            if let Some(value) = self.runtime.metadata().annotations().get(annotation).get() {
                adapter.set_env(name, value);
            }
        }
        for own in self.runtime.view().built_in_adapter().env() {
            match adapter.named_mut("env", own.name().text()) {
                Some(existing) => *existing = own.json().clone(),
                None => adapter.list("env").push(own.json().clone()),
            }
        }
    }

    fn puller(&self) -> Value {
        let endpoint = self.runtime.view().grpc_endpoint();
        let mut puller = helper(
            "puller",
            &self.mesh.storage,
            &[
                ("PORT", &PULLER_PORT),
                ("MODEL_SERVER_ENDPOINT", &endpoint.text()),
                ("ROOT_MODEL_DIR", &"/models"),
                ("STORAGE_CONFIG_DIR", &"/storage-config"),
                ("PVC_MOUNTS_DIR", &"/pvc_mounts"),
            ],
        );
        puller.extend_with(&json!({
            "command": self.mesh.storage.command,
            "ports": [{"name": "grpc", "containerPort": PULLER_PORT}],
        }));
        puller.list("volumeMounts").extend(
            [models_mount(), storage_mount()]
                .into_iter()
                .chain(socket_mount(endpoint))
                .chain(self.claim_mounts()),
        );
        puller
    }

    fn proxy(&self, port: i64) -> Value {
        let mut proxy = helper(
            "rest-proxy",
            &self.mesh.proxy,
            &[
                ("REST_PROXY_LISTEN_PORT", &port),
                ("REST_PROXY_GRPC_PORT", &self.mesh.port),
                ("REST_PROXY_USE_TLS", &self.tls.is_some()),
                (
                    "REST_PROXY_GRPC_MAX_MSG_SIZE_BYTES",
                    &self.mesh.largest_message,
                ),
                ("REST_PROXY_SKIP_VERIFY", &self.mesh.rest_skips_verify),
            ],
        );
        proxy.set("ports", json!([{"name": "http", "containerPort": port}]));
        self.secured(proxy)
    }

    fn mesh_container(&self) -> Value {
        let mesh = self.mesh;
        let spec = self.runtime.view();
        let mut container = helper(
            MESH_CONTAINER,
            &mesh.mesh,
            &[
                ("MM_SERVICE_NAME", &mesh.service),
                ("MM_SVC_GRPC_PORT", &mesh.port),
            ],
        );
        self.mesh_environment(&mut container);
        let probe = |path: &str, [delay, period, timeout]: [u8; 3]| {
            json!({
                "httpGet": {"path": path, "port": 8089},
                "initialDelaySeconds": delay,
                "periodSeconds": period,
                "timeoutSeconds": timeout,
            })
        };
        container.extend_with(&json!({
            "ports": [{"name": "grpc", "containerPort": mesh.port}],
            "readinessProbe": probe("/ready", [5, 5, 1]),
            "livenessProbe": probe("/live", [90, 30, 5]),
            "lifecycle": {
                "preStop": {"exec": {"command": [format!("{MESH_FOLDER}/stop.sh"), "wait"]}},
            },
            "securityContext": unprivileged(),
        }));
        container.at("livenessProbe").set("failureThreshold", 2);
        container.list("ports").extend(
            mesh.metrics
                .iter()
                .map(|(port, _)| json!({"name": "prometheus", "containerPort": port})),
        );
        // If requests go to a port, only the puller talks to the socket, so the mesh needs no
        // mount.
        let spared = self.has_puller()
            && matches!(
                Endpoint::parse(spec.grpc_data_endpoint().json()),
                Some(Endpoint::Port(_))
            );
        let files = [
            Access::Writable.mount(keys::MESH_CONSTRAINTS_MAP, CONSTRAINTS_FOLDER),
            Access::ReadOnly.mount("etcd-config", &format!("{MESH_FOLDER}/etcd")),
        ];
        let mounts = container.list("volumeMounts");
        if !spared {
            mounts.extend(self.any_socket());
        }
        mounts.extend(files);
        self.secured(container)
    }

    fn mesh_environment(&self, container: &mut Value) {
        let mesh = self.mesh;
        for (name, path) in [
            ("WKUBE_POD_NAME", "metadata.name"),
            ("WKUBE_POD_IPADDR", "status.podIP"),
            ("MM_LOCATION", "status.hostIP"),
        ] {
            container
                .list("env")
                .push(json!({"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}}));
        }
        let metrics = mesh
            .metrics
            .as_ref()
            .map(|(port, scheme)| format!("prometheus:port={port};scheme={scheme}"));
        let fixed = [
            ("KV_STORE", format!("etcd:{MESH_FOLDER}/etcd/{}", etcd::KEY)),
            ("MM_METRICS", metrics.unwrap_or("disabled".into())),
        ];
        fixed
            .iter()
            .for_each(|(name, value)| container.set_env(name, value));
        container.set_env("SHUTDOWN_TIMEOUT_MS", &(GRACE_SECONDS * 1000).to_string());
        for own in mesh
            .env
            .iter()
            .map(Variable::of)
            .filter(|own| own.name() != "KV_STORE")
        {
            container.set_env(own.name().text(), own.value().text());
        }
        self.runtime_endpoints(container);
        self.mesh_settings(container);
    }

    /// Sets the variables that tell the mesh where to send requests, and where to manage models.
    fn runtime_endpoints(&self, container: &mut Value) {
        let spec = self.runtime.view();
        let puller = PULLER_PORT.to_string();
        let management = if self.has_puller() {
            Some(Endpoint::Port(&puller))
        } else {
            Endpoint::parse(spec.grpc_endpoint().json())
        };
        let endpoints = [
            (
                "INTERNAL_SERVING",
                Endpoint::parse(spec.grpc_data_endpoint().json()),
            ),
            (
                "INTERNAL",
                management.or(Some(Endpoint::Port(ADAPTER_PORT))),
            ),
        ];
        for (prefix, endpoint) in endpoints {
            match endpoint {
                Some(Endpoint::Port(port)) => {
                    container.set_env(&format!("{prefix}_GRPC_PORT"), port)
                }
                Some(Endpoint::Socket(path)) => {
                    container.set_env(&format!("{prefix}_GRPC_SOCKET_PATH"), path)
                }
                None => {}
            }
        }
    }

    fn mesh_settings(&self, container: &mut Value) {
        let mesh = self.mesh;
        let rest = [
            (
                "MM_LOG_EACH_INVOKE",
                mesh.logs_access.then(|| "true".into()),
            ),
            (
                "MM_SVC_GRPC_MAX_MSG_SIZE",
                (mesh.largest_message > 0).then(|| mesh.largest_message.to_string()),
            ),
            ("MM_KVSTORE_PREFIX", Some(etcd::PREFIX.into())),
            ("MM_DEFAULT_VMODEL_OWNER", Some(model::OWNERS[0].1.into())),
            (
                "MM_PAYLOAD_PROCESSORS",
                Some(mesh.payload_processors.join(" ")).filter(|all| !all.is_empty()),
            ),
            (
                "MM_LABELS",
                Some(Vec::from_iter(Labels::of(self.runtime, mesh).0).join(",")),
            ),
            (
                "MM_TYPE_CONSTRAINTS_PATH",
                Some(format!("{CONSTRAINTS_FOLDER}/type_constraints")),
            ),
            (
                "MM_DATAPLANE_CONFIG_PATH",
                Some(format!("{CONSTRAINTS_FOLDER}/dataplane_api_config")),
            ),
        ];
        rest.iter()
            .filter_map(|(name, value)| Some((name, value.as_ref()?)))
            .for_each(|(name, value)| container.set_env(name, value));
    }

    fn secured(&self, mut container: Value) -> Value {
        let Some(tls) = self.tls else {
            return container;
        };
        let file = |name: &str| format!("{MESH_FOLDER}/tls/{name}");
        container.set_env("MM_TLS_KEY_CERT_PATH", &file("tls.crt"));
        container.set_env("MM_TLS_PRIVATE_KEY_PATH", &file("tls.key"));
        if !self.mesh.client_auth.is_empty() {
            let trusted: Vec<_> = ["tls.crt"]
                .into_iter()
                .chain(tls.has("ca.crt").then_some("ca.crt"))
                .map(file)
                .collect();
            container.set_env("MM_TLS_CLIENT_AUTH", &self.mesh.client_auth);
            container.set_env("MM_TLS_TRUST_CERT_PATH", &trusted.join(","));
        }
        container
            .list("volumeMounts")
            .push(Access::ReadOnly.mount("tls-certs", &format!("{MESH_FOLDER}/tls")));
        container
    }
}
