//! The flags and variables that make a model server or a scheduler send traces.

use crate::{
    json::Json,
    kinds::llm::{input::PlanInput, names, stage::Stage},
    object::{container::ContainerJson, view::Container},
};
use serde_json::{Value, json};

fn is_given(container: &Value, flag: &str) -> bool {
    let mut arguments = Container::of(container).args().texts();
    arguments.any(|argument| argument.split('=').next() == Some(flag))
}

pub fn add_to_server(pod: &mut Value, stage: Stage, input: PlanInput<'_>) {
    let endpoint = input.spec.tracing().exporter_endpoint().filled();
    let Some((server, endpoint)) = pod.named_mut("containers", names::MAIN).zip(endpoint) else {
        return;
    };
    for pair in [
        ["--otlp-traces-endpoint", endpoint],
        ["--collect-detailed-traces", "all"],
    ] {
        if !is_given(server, pair[0]) {
            server.list("args").extend(pair.map(Value::from));
        }
    }
    add_variables(server, &format!("inference-server-{}", stage.role()), input);
}

pub fn add_to_scheduler(container: &mut Value, input: PlanInput<'_>) {
    if input.spec.tracing().is_missing() {
        return;
    }
    if !is_given(container, "--tracing") && !is_given(container, "-tracing") {
        container.list("args").push("--tracing=true".into());
    }
    add_variables(container, "inference-scheduler", input);
}

fn add_variables(container: &mut Value, source: &str, input: PlanInput<'_>) {
    const NODE: &str = "OTEL_RESOURCE_ATTRIBUTES_NODE_NAME";
    const POD: &str = "OTEL_RESOURCE_ATTRIBUTES_POD_NAME";
    let tracing = input.spec.tracing();
    container.default_env("OTEL_SERVICE_NAME", source);
    for (name, value) in [
        ("OTEL_EXPORTER_OTLP_ENDPOINT", tracing.exporter_endpoint()),
        ("OTEL_TRACES_EXPORTER", tracing.exporter()),
        ("OTEL_TRACES_SAMPLER", tracing.sampler()),
        ("OTEL_TRACES_SAMPLER_ARG", tracing.sampler_arg()),
    ] {
        container.default_env(name, value.text());
    }
    for (name, path) in [(NODE, "spec.nodeName"), (POD, "metadata.name")] {
        let source = json!({"fieldRef": {"apiVersion": "v1", "fieldPath": path}});
        container.add_named("env", json!({"name": name, "valueFrom": source}));
    }
    let attributes = format!(
        "k8s.namespace.name={},k8s.node.name=$({NODE}),k8s.pod.name=$({POD}),llmisvc.name={}",
        input.namespace(),
        input.name()
    );
    container.default_env("OTEL_RESOURCE_ATTRIBUTES", &attributes);
}
