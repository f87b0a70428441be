//! The webhook registrations. They carry no `caBundle`: usher or cert-manager keeps that.

use super::options::Options;
use crate::{
    admit::hooks::to_register,
    certificates::names::{self, NAME, cluster_name},
    install::session::MARK,
    json::Json,
    kinds::row::Hook,
    object::{Kind, keys},
    offline,
};
use serde_json::{Value, json};

pub fn all(options: &Options) -> [Value; 2] {
    [
        (Kind::MutatingWebhookConfiguration, true),
        (Kind::ValidatingWebhookConfiguration, false),
    ]
    .map(|(kind, mutates)| {
        let wanted = to_register(options.reach(), options.features)
            .into_iter()
            .filter(|hook| hook.mutates() == mutates);
        let mut registration =
            json!({"webhooks": wanted.map(|hook| webhook(&hook, options)).collect::<Value>()});
        // AKS would otherwise rewrite the selectors, and then own them.
        let annotations = registration.at("metadata").at("annotations");
        annotations.set("admissions.enforcer/disabled", "true");
        if options.cert_manager {
            registration.at("metadata").at("annotations").set(
                "cert-manager.io/inject-ca-from",
                format!("{}/{NAME}", options.home),
            );
        }
        let name = names::registration(kind, &cluster_name(&options.home));
        options.object(kind, &name, registration)
    })
}

pub fn name(hook: &Hook) -> String {
    let verb = if hook.mutates() { "mutate" } else { "validate" };
    format!("{}.{verb}.usher", hook.kind.plural())
}

pub fn rule(kind: Kind) -> Value {
    let operations: &[&str] = if kind == Kind::Pod {
        &["CREATE"]
    } else {
        &["CREATE", "UPDATE"]
    };
    json!({
        "apiGroups": [kind.group()],
        "apiVersions": [kind.version()],
        "resources": [kind.plural()],
        "operations": operations,
        "scope": "*",
    })
}

fn webhook(hook: &Hook, options: &Options) -> Value {
    let kind = hook.kind;
    let client = match &options.webhook_url {
        Some(url) => {
            json!({"url": format!("{}{}", url.to_string().trim_end_matches('/'), hook.path)})
        }
        None => json!({"service": {"name": NAME, "namespace": options.home, "path": hook.path}}),
    };
    let mut webhook = json!({
        "name": name(hook),
        "admissionReviewVersions": ["v1"],
        "clientConfig": client,
        "failurePolicy": "Fail",
        "sideEffects": "None",
        "rules": [rule(kind)],
    });
    let mut limit =
        |selector: &str, term: Value| webhook.at(selector).list("matchExpressions").push(term);
    if !options.is_cluster_scoped() {
        limit(
            "namespaceSelector",
            json!({
                "key": "kubernetes.io/metadata.name",
                "operator": "In",
                "values": options.namespaces,
            }),
        );
    }
    if kind == Kind::Pod {
        limit(
            "namespaceSelector",
            json!({"key": keys::CONTROL_PLANE, "operator": "DoesNotExist"}),
        );
        limit(
            "objectSelector",
            json!({"key": keys::SERVICE, "operator": "Exists"}),
        );
        webhook.set("reinvocationPolicy", "IfNeeded");
    }
    let of_stock = if options.is_cluster_scoped() {
        Kind::ClusterServingRuntime
    } else {
        Kind::ServingRuntime
    };
    if kind == of_stock {
        // The stock runtimes skip this hook. Helm and Argo CD would send them to it before it is
        // up, even in the upgrade that is to mend it. A copy of one keeps the label, but not the
        // name.
        let runtimes = offline::stock(options.features.mesh)
            .filter(|object| Kind::of(object) == Some(Kind::ClusterServingRuntime));
        let names: Vec<String> = runtimes
            .map(|runtime| format!("'{}'", runtime.name()))
            .collect();
        let expression = format!(
            "(request.operation == 'UPDATE' && object.spec != oldObject.spec) || \
             !has(object.metadata.labels) || !('{MARK}' in object.metadata.labels) || \
             !(request.name in [{}])",
            names.join(", ")
        );
        webhook.set(
            "matchConditions",
            json!([{"name": "not-stock", "expression": expression}]),
        );
    }
    webhook
}
