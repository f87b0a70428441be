//! The stock ClusterServingRuntimes: KServe's model servers, under the names and priorities that
//! services expect.

use super::images::image;
use crate::{
    json::Json,
    object::{Kind, container::variable, keys},
};
use serde_json::{Value, json};

const NAME_FLAG: &str = "--model_name={{.Name}}";
const HEALTH_CHECK: &str = "python ./huggingfaceserver/health_check.py";

struct Stock(Value);

impl Stock {
    fn new(server: &str, image: &str, protocols: &[&str]) -> Stock {
        let amounts = json!({"cpu": "1", "memory": "2Gi"});
        let mut runtime = json!({
            "apiVersion": Kind::ClusterServingRuntime.api_version(),
            "kind": Kind::ClusterServingRuntime.name(),
            "metadata": {
                "name": format!("kserve-{server}"),
                "annotations": {keys::SERVER_TYPE: server},
            },
            "spec": {
                "annotations": {keys::METRICS_PATH: "/metrics", keys::METRICS_PORT: "8080"},
                "containers": [{
                    "name": keys::MODEL_CONTAINER,
                    "image": image,
                    "resources": {"limits": amounts, "requests": amounts},
                    "securityContext": {
                        "allowPrivilegeEscalation": false,
                        "capabilities": {"drop": ["ALL"]},
                        "privileged": false,
                        "runAsNonRoot": true,
                    },
                }],
            },
        });
        runtime.at("spec").set_some(
            "protocolVersions",
            (!protocols.is_empty()).then_some(protocols),
        );
        Stock(runtime)
    }

    /// Starts a runtime for one of KServe's own Python servers.
    fn python(server: &str, flags: &[&str]) -> Stock {
        let args = [
            &[NAME_FLAG, "--model_dir=/mnt/models", "--http_port=8080"],
            flags,
        ]
        .concat();
        Stock::new(server, &image(server), &["v1", "v2"]).container("args", args)
    }

    fn spec(mut self, edit: impl FnOnce(&mut Value)) -> Stock {
        edit(self.0.at("spec"));
        self
    }

    fn server(self, edit: impl FnOnce(&mut Value)) -> Stock {
        self.spec(|spec| spec.each("containers").first_mut().map_or((), edit))
    }

    fn container(self, key: &str, value: impl Into<Value>) -> Stock {
        self.server(|container| container.set(key, value))
    }

    fn env(self, pairs: &[(&str, &str)]) -> Stock {
        self.server(|container| {
            container
                .list("env")
                .extend(pairs.iter().map(|(name, value)| variable(name, value)))
        })
    }

    fn user(self, id: i64) -> Stock {
        self.server(|container| container.at("securityContext").set("runAsUser", id))
    }

    fn metrics_port(self, port: &str) -> Stock {
        self.spec(|spec| spec.at("annotations").set(keys::METRICS_PORT, port))
    }

    fn shared_memory(self, volume: &str) -> Stock {
        self.container(
            "volumeMounts",
            json!([{"name": volume, "mountPath": "/dev/shm"}]),
        )
        .spec(|spec| {
            spec.set(
                "volumes",
                json!([{"name": volume, "emptyDir": {"medium": "Memory"}}]),
            )
        })
    }

    fn loads(self, format: &str, versions: &[&str], priority: i64) -> Stock {
        let entry = |version| {
            json!({
                "name": format,
                "version": version,
                "priority": priority,
                "autoSelect": true,
            })
        };
        self.spec(|spec| {
            spec.list("supportedModelFormats")
                .extend(versions.iter().map(entry))
        })
    }

    /// Adds a format that the runtime loads only for a service that names this runtime.
    fn on_request(self, format: &str, version: &str) -> Stock {
        let entry = json!({"name": format, "version": version, "priority": 3, "autoSelect": false});
        self.spec(|spec| spec.list("supportedModelFormats").push(entry))
    }
}

pub fn runtimes() -> Vec<Value> {
    let stock = [
        Stock::python("autogluonserver", &[]).loads("autogluon", &["1"], 1),
        Stock::python("lgbserver", &["--nthread=1"]).loads("lightgbm", &["4"], 1),
        Stock::python("paddleserver", &[]).loads("paddle", &["2"], 1),
        Stock::python("pmmlserver", &[]).loads("pmml", &["3", "4"], 1),
        Stock::python("sklearnserver", &[]).loads("sklearn", &["1"], 1),
        Stock::python("xgbserver", &["--nthread=1"]).loads("xgboost", &["2"], 1),
        Stock::python(
            "predictiveserver",
            &["--framework={{.Annotations.modelFormat}}", "--nthread=1"],
        )
        .on_request("sklearn", "1")
        .on_request("xgboost", "2")
        .on_request("lightgbm", "4"),
        hugging_face(&image("huggingfaceserver"), 1)
            .env(&[("LMCACHE_USE_EXPERIMENTAL", "True")])
            .shared_memory("devshm"),
        multi_node(),
        mlserver(),
        tensorflow(),
        torchserve(),
        triton(),
        vllm(),
    ];
    stock.into_iter().map(|stock| stock.0).collect()
}

fn hugging_face(image: &str, priority: i64) -> Stock {
    Stock::new("huggingfaceserver", image, &["v2", "v1"])
        .container("args", [NAME_FLAG])
        .loads("huggingface", &["1"], priority)
}

fn mlserver() -> Stock {
    Stock::new("mlserver", "docker.io/seldonio/mlserver:1.7.1", &["v2"])
        .env(&[("MLSERVER_MODEL_IMPLEMENTATION", "{{.Labels.modelClass}}")])
        .env(&[
            ("MLSERVER_HTTP_PORT", "8080"),
            ("MLSERVER_GRPC_PORT", "9000"),
        ])
        .loads("sklearn", &["0", "1"], 2)
        .loads("xgboost", &["1", "2"], 2)
        .loads("lightgbm", &["3", "4"], 2)
        .loads("mlflow", &["1", "2"], 1)
}

fn tensorflow() -> Stock {
    let ports = ["--port=9000", "--rest_api_port=8080"];
    let args = [
        &[NAME_FLAG][..],
        &ports,
        &[
            "--model_base_path=/mnt/models",
            "--rest_api_timeout_in_ms=60000",
        ],
    ]
    .concat();
    Stock::new(
        "tensorflow-serving",
        "tensorflow/serving:2.6.2",
        &["v1", "grpc-v1"],
    )
    .container("command", ["/usr/bin/tensorflow_model_server"])
    .container("args", args)
    .user(1000)
    .loads("tensorflow", &["1", "2"], 2)
}

fn torchserve() -> Stock {
    let store = format!("--model-store={}/model-store", keys::MODEL_DIR);
    let settings = format!("--ts-config={}/config/config.properties", keys::MODEL_DIR);
    Stock::new(
        "torchserve",
        "pytorch/torchserve-kfs:0.9.0",
        &["v1", "v2", "grpc-v2"],
    )
    .container("args", ["torchserve", "--start", &store, &settings])
    .env(&[("TS_SERVICE_ENVELOPE", "{{.Labels.serviceEnvelope}}")])
    .user(1000)
    .metrics_port("8082")
    .loads("pytorch", &["1"], 2)
}

fn triton() -> Stock {
    let ports = [
        "--grpc-port=9000",
        "--http-port=8080",
        "--allow-grpc=true",
        "--allow-http=true",
    ];
    Stock::new(
        "tritonserver",
        "nvcr.io/nvidia/tritonserver:23.05-py3",
        &["v2", "grpc-v2"],
    )
    .container(
        "args",
        [&["tritonserver", "--model-store=/mnt/models"][..], &ports].concat(),
    )
    .user(1000)
    .metrics_port("8002")
    .loads("tensorrt", &["8"], 1)
    .loads("tensorflow", &["1", "2"], 1)
    .loads("onnx", &["1"], 1)
    .on_request("pytorch", "1")
    .loads("triton", &["2"], 1)
}

fn probe(mut handler: Value, period: i64, timeout: i64, failures: i64) -> Value {
    handler.extend_with(
        &json!({"periodSeconds": period, "timeoutSeconds": timeout, "failureThreshold": failures}),
    );
    handler
}

fn vllm() -> Stock {
    let models = json!({"httpGet": {"path": "/v1/models", "port": keys::HTTP_PORT}});
    Stock::new("vllmserver", "vllm/vllm-openai:latest", &[])
        .container(
            "command",
            ["python", "-m", "vllm.entrypoints.openai.api_server"],
        )
        .container(
            "args",
            [
                "--port=8080",
                "--served-model-name={{.Name}}",
                "--model=/mnt/models",
            ],
        )
        .env(&[
            ("LMCACHE_USE_EXPERIMENTAL", "True"),
            ("HF_HOME", "/tmp"),
            ("VLLM_CONFIG_ROOT", "/tmp"),
        ])
        .env(&[("VLLM_WORKER_MULTIPROC_METHOD", "spawn")])
        .container("readinessProbe", probe(models.clone(), 10, 5, 3))
        .container("startupProbe", probe(models, 30, 10, 61))
        // The image runs as root.
        .server(|container| drop(container.at("securityContext").unset("runAsNonRoot")))
        .shared_memory("devshm")
        .loads("vLLM", &["1"], 1)
}

fn shell_check(script: &str) -> Value {
    json!({"exec": {"command": ["bash", "-c", script]}})
}

/// Returns the container of a Ray head or worker. `alive` and `started` are the scripts of its
/// liveness and startup probes.
fn ray_node(name: &str, script: &str, alive: &str, started: &str) -> Value {
    let field = |name: &str, path: &str| {
        json!({
            "name": name,
            "valueFrom": {"fieldRef": {"fieldPath": path}},
        })
    };
    json!({
        "name": name,
        "image": gpu_image(),
        "command": ["bash", "-c", script],
        "env": [field("POD_NAMESPACE", "metadata.namespace"), field("POD_IP", "status.podIP")],
        "resources": {
            "requests": {"cpu": "2", "memory": "6Gi"},
            "limits": {"cpu": "4", "memory": "12Gi"},
        },
        "livenessProbe": probe(shell_check(alive), 5, 15, 2),
        "startupProbe": probe(shell_check(started), 30, 30, 42),
        "volumeMounts": [{"name": "shm", "mountPath": "/dev/shm"}],
    })
}

fn gpu_image() -> String {
    format!("{}-gpu", image("huggingfaceserver"))
}

/// Returns the runtime of the Hugging Face server over Ray: the head starts the Ray cluster and
/// serves, and the workers join it.
fn multi_node() -> Stock {
    let local = "--health_check_url http://localhost:8080 --probe_name head";
    let healthy = format!("{HEALTH_CHECK} registered_node_and_runtime_health {local}");
    let serve = format!(
        "export RAY_ADDRESS=$POD_IP:6379\nray start --head --include-dashboard=false \
         --disable-usage-stats\n{HEALTH_CHECK} registered_nodes --probe_name start --retries \
         200\nmodel=${{MODEL_DIR:-$MODEL_ID}}\nexec python -m huggingfaceserver \
         ${{model:+--model_dir=$model}} \"$0\" \"$@\" \
         --pipeline-parallel-size=$PIPELINE_PARALLEL_SIZE \
         --tensor-parallel-size=$TENSOR_PARALLEL_SIZE\n"
    );
    let mut head = ray_node(keys::MODEL_CONTAINER, &serve, &healthy, &healthy);
    head.set("args", [NAME_FLAG]);
    head.set(
        "readinessProbe",
        probe(
            shell_check(&format!("{HEALTH_CHECK} runtime_health {local}")),
            5,
            15,
            2,
        ),
    );
    head.list("env").extend([
        variable("VLLM_CONFIG_ROOT", "/tmp"),
        variable("HF_HUB_CACHE", "/tmp"),
    ]);

    let find_head = "head=$HEAD_SVC.$POD_NAMESPACE.svc; export RAY_ADDRESS=$head:6379";
    let worker = ray_node(
        keys::WORKER_CONTAINER,
        &format!(
            "{find_head}\nuntil ray health-check --address $RAY_ADDRESS; do sleep 5; done\nexec \
             ray start --block --address $RAY_ADDRESS\n"
        ),
        &format!("{find_head}; {HEALTH_CHECK} registered_nodes --probe_name worker"),
        &format!(
            "{find_head}; {HEALTH_CHECK} registered_node_and_runtime_models --probe_name worker \
             --runtime_url http://$head:8080/v1/models"
        ),
    );
    let volumes = json!([{"name": "shm", "emptyDir": {"medium": "Memory", "sizeLimit": "3Gi"}}]);
    let mut stock = hugging_face(&gpu_image(), 2).spec(|spec| {
        spec.set("containers", [head]);
        spec.set(
            "workerSpec",
            json!({
                "containers": [worker],
                "volumes": volumes,
                "pipelineParallelSize": 1,
                "tensorParallelSize": 1,
            }),
        );
        spec.set("volumes", volumes);
    });
    stock
        .0
        .at("metadata")
        .set("name", "kserve-huggingfaceserver-multinode");
    stock
}
