//! The names, types and defaults of an install's values.

use crate::{
    config::Config,
    json::Json,
    no_effect::table::CONFIG,
    object::{
        schema::{Field, Shape},
        view::{
            Affinity, Flag, Int32, List, Node, PullSecret, Resources, StringMap, Text, Toleration,
            views,
        },
    },
};
use serde_json::{Value, json};
use std::{collections::BTreeSet, sync::Arc};

const MODES: &[&str] = &[
    "Standard",
    "Knative",
    "ModelMesh",
    "RawDeployment",
    "Serverless",
];

views! {
    pub Values(Node) {
        affinity: Affinity = "affinity",
        cert_manager: Flag = "certManager",
        default_mode: Text = "defaultMode" => one_of(MODES),
        /// A value that Helm passes to usher's chart when it is a subchart, as Helm does with
        /// `global`.
        enabled: Flag = "enabled",
        extra_args: List<Text> = "extraArgs",
        global: Node = "global",
        host_network: Flag = "hostNetwork",
        /// usher's image, as a whole reference or as a map of its parts.
        image: Node = "image",
        image_pull_secrets: List<PullSecret> = "imagePullSecrets",
        kubeflow: Flag = "kubeflow",
        log_level: Text = "logLevel" => one_of(&["debug", "info", "warn", "error"]),
        metrics_port: Int32 = "metricsPort" => between(1024, 65_535),
        model_mesh: Flag = "modelMesh",
        monitoring: Flag = "monitoring",
        network_policy: Flag = "networkPolicy",
        node_selector: StringMap = "nodeSelector",
        open_shift: Flag = "openShift",
        pod_annotations: StringMap = "podAnnotations",
        pod_labels: StringMap = "podLabels",
        priority_class_name: Text = "priorityClassName",
        probe_port: Int32 = "probePort" => between(1024, 65_535),
        registry: Text = "registry",
        replicas: Int32 = "replicas" => between(1, i32::MAX),
        resources: Resources = "resources",
        tolerations: List<Toleration> = "tolerations",
        update_runtimes: Flag = "updateRuntimes",
        watch_namespaces: List<Text> = "watchNamespaces",
        webhook_port: Int32 = "webhookPort" => between(1024, 65_535),
        ..[("config", Field::of(config_shape(&[])))]
    }
}

impl<'a> Values<'a> {
    pub fn config(self) -> Node<'a> {
        self.field("config")
    }
}

/// Returns the defaults of the values whose default is not simply off or empty.
pub fn defaults() -> Value {
    json!({
        "logLevel": "info",
        "metricsPort": 8080,
        "probePort": 8081,
        "replicas": 2,
        "resources": {"requests": {"cpu": "50m", "memory": "64Mi"}, "limits": {"memory": "300Mi"}},
        "webhookPort": 9443,
    })
}

/// Returns the shape of the `config` value, or of its key at `path`. The names come from the
/// `no_effect` table.
fn config_shape(path: &[&'static str]) -> Shape {
    let keys = CONFIG.iter().flat_map(|row| row.keys);
    let paths = keys.map(|key| Vec::from_iter(key.split('.')));
    let below = paths.filter_map(|key| key.strip_prefix(path)?.first().copied());
    let names = BTreeSet::from_iter(below);
    if names.is_empty() {
        return leaf_shape(path);
    }
    let field = |name| (name, Field::of(config_shape(&[path, &[name]].concat())));
    Shape::Any.with(names.into_iter().map(field))
}

/// Returns the shape of one config key, found by parsing its section with a sample value of each
/// type. Unless exactly one sample parses, the key may have any type.
fn leaf_shape(path: &[&str]) -> Shape {
    let texts = || Shape::List(Arc::new(Shape::Text));
    let whole = Shape::Integer {
        min: 0,
        max: i32::MAX.into(),
    };
    let samples = [
        (json!(true), Shape::Bool),
        (json!(1), whole),
        (json!("text"), Shape::Text),
        (json!(["text"]), texts()),
        (json!({"key": "text"}), Shape::Map(Arc::new(Shape::Text))),
        (json!({"key": ["text"]}), Shape::Map(Arc::new(texts()))),
    ];
    let Some((section, keys)) = path.split_first() else {
        return Shape::Any;
    };
    let mut taken = samples.into_iter().filter(|(sample, _)| {
        let mut text = Value::Null;
        *keys.iter().fold(&mut text, |value, key| value.at(key)) = sample.clone();
        Config::has_right_types(section, &text.to_string())
    });
    match (taken.next(), taken.next()) {
        (Some((_, shape)), None) => shape,
        // No one type stands out, as for a key that only another controller reads.
        _ => Shape::Any,
    }
}
