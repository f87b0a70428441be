//! The stock multi-model runtimes, under the names that models refer to them by.

use crate::{
    json::Json,
    object::{Kind, container::variable},
};
use serde_json::{Value, json};

/// Builds a stock ClusterServingRuntime. `ports` are the server's port for managing models and its
/// port for requests. Each word of `formats` is `name:version`, with `?` if that format is not
/// auto-selected.
fn runtime(
    name: &str,
    ports: [u16; 2],
    protocols: &[&str],
    formats: &str,
    mut server: Value,
) -> Value {
    let formats = formats.split(' ').map(|written| {
        let (name, version) = written
            .trim_end_matches('?')
            .split_once(':')
            .unwrap_or_default();
        json!({"name": name, "version": version, "autoSelect": !written.ends_with('?')})
    });
    server.set(
        "resources",
        json!({
            "requests": {"cpu": "500m", "memory": "1Gi"},
            "limits": {"cpu": "5", "memory": "1Gi"},
        }),
    );
    let adapter = json!({
        "serverType": server["name"],
        "runtimeManagementPort": ports[0],
        "memBufferBytes": 128 << 20,
        "modelLoadingTimeoutMillis": 90_000,
    });
    let mut spec = json!({
        "multiModel": true,
        "supportedModelFormats": formats.collect::<Value>(),
        "grpcEndpoint": "port:8085",
        "grpcDataEndpoint": format!("port:{}", ports[1]),
        "builtInAdapter": adapter,
        "containers": [server],
    });
    spec.set_some(
        "protocolVersions",
        (!protocols.is_empty()).then_some(protocols),
    );
    let kind = Kind::ClusterServingRuntime;
    json!({
        "apiVersion": kind.api_version(),
        "kind": kind.name(),
        "metadata": {"name": name},
        "spec": spec,
    })
}

pub fn runtimes() -> Vec<Value> {
    vec![mlserver(), openvino(), torchserve(), triton()]
}

fn mlserver() -> Value {
    let settings = [
        ("MODELS_DIR", "/models/_mlserver_models/"),
        ("GRPC_PORT", "8001"),
        ("HTTP_PORT", "8002"),
        ("LOAD_MODELS_AT_STARTUP", "false"),
        // MLServer does not start without a model name.
        ("MODEL_NAME", "unused"),
        ("HOST", "127.0.0.1"),
        ("GRPC_MAX_MESSAGE_LENGTH", "-1"),
    ];
    let env = settings.map(|(name, value)| variable(&format!("MLSERVER_{name}"), value));
    let server = json!({"name": "mlserver", "image": "seldonio/mlserver:1.3.2", "env": env});
    runtime(
        "mlserver-1.x",
        [8001, 8001],
        &["grpc-v2"],
        "sklearn:0 xgboost:1 lightgbm:3",
        server,
    )
}

fn openvino() -> Value {
    let settings = [
        ("port", "8001"),
        ("rest_port", "8888"),
        ("config_path", "/models/model_config_list.json"),
        ("file_system_poll_wait_seconds", "0"),
        ("grpc_bind_address", "127.0.0.1"),
        ("rest_bind_address", "127.0.0.1"),
    ];
    let args = settings.map(|(flag, value)| format!("--{flag}={value}"));
    let server = json!({"name": "ovms", "image": "openvino/model_server:2022.2", "args": args});
    runtime(
        "ovms-1.x",
        [8888, 8001],
        &["grpc-v1"],
        "openvino_ir:opset1 onnx:1?",
        server,
    )
}

fn torchserve() -> Value {
    // The adapter writes the settings, and the image's entry point evaluates its arguments.
    let script = concat!(
        r#"until test -e "$TS_CONFIG_FILE"; do sleep 1; done; "#,
        "exec torchserve --foreground --start"
    );
    let env = [variable(
        "TS_CONFIG_FILE",
        "/models/_torchserve_models/mmconfig.properties",
    )];
    let server = json!({
        "name": "torchserve",
        "image": "pytorch/torchserve:0.7.1-cpu",
        "args": [script],
        "env": env,
    });
    runtime("torchserve-0.x", [7071, 7070], &[], "pytorch-mar:0", server)
}

fn triton() -> Value {
    let script = "store=/models/_triton_models; mkdir -p $store && chmod 777 $store; exec \
                  tritonserver --model-repository=$store --model-control-mode=explicit \
                  --allow-http=true --allow-sagemaker=false --strict-model-config=false \
                  --strict-readiness=false";
    let check = json!({"command": ["curl", "-fsS", "-m9", "http://localhost:8000/v2/health/live"]});
    let server = json!({
        "name": "triton",
        "image": "nvcr.io/nvidia/tritonserver:23.04-py3",
        "command": ["/bin/sh", "-c", script],
        "livenessProbe": {
            "exec": check,
            "initialDelaySeconds": 5,
            "periodSeconds": 30,
            "timeoutSeconds": 10,
        },
    });
    let formats = "keras:2 onnx:1 pytorch:1 tensorflow:1 tensorflow:2 tensorrt:7 sklearn:0? \
                   xgboost:1? lightgbm:3?";
    let mut triton = runtime("triton-2.x", [8001, 8001], &["grpc-v2"], formats, server);
    triton
        .at("metadata")
        .at("annotations")
        .set("maxLoadingConcurrency", "2");
    triton
}
