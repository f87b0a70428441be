//! The rules for an LLMInferenceServiceConfig. It is only a part of a spec, so there are few.

use super::{router::SCHEDULER_REPLICAS, service::OTHER_VERSION};
use crate::{
    json::{Json, only},
    kinds::llm::{presets, router::marks, templates, view::Llm},
    object::{FieldPath, Findings, Rule, keys, rule::described},
    rules::{Report, Request, RequestCheck, apply, general::PROTECTION_IGNORED},
};
use serde_json::{Value, json};

const RULES: &[Rule<RequestCheck>] = &[
    Rule::refusal("llm-config-nested", "A config names other configs.", nested),
    PROTECTION_IGNORED.checked_by(protection_ignored),
    SCHEDULER_REPLICAS,
    OTHER_VERSION,
    Rule::refusal(
        "llm-config-template",
        "A template in a config fails on a sample service, which has workers, a prefill stage and \
         a router.",
        template,
    ),
    Rule::warning(
        "llm-preset-edited",
        "One of KServe's presets is edited.",
        preset_edited,
    ),
];

const PRESET_DELETED: Rule = Rule::refusal(
    "llm-preset-deleted",
    "One of KServe's presets is deleted from its namespace. Only a warning if \
     `PREVENT_WELL_KNOWN_CONFIG_DELETION` is false.",
    (),
);

pub fn all() -> Vec<Rule> {
    [described(RULES), vec![PRESET_DELETED]].concat()
}

pub fn validate(request: Request<'_>, out: &mut Findings) {
    apply(RULES, &request, out);
}

pub fn validate_deletion(request: Request<'_>, out: &mut Findings) {
    let (site, name) = (&request.config.llm, request.object.name());
    if presets::is_shipped(name, site) && request.object.namespace() == request.config.site.home {
        let rule = if site.guards_presets {
            PRESET_DELETED
        } else {
            Rule::warning(PRESET_DELETED.id, PRESET_DELETED.summary, ())
        };
        let message = format!(
            "{name} is a preset that services are made from; leave it, unless you are \
             uninstalling and the manager has PREVENT_WELL_KNOWN_CONFIG_DELETION=false"
        );
        out.report(rule, FieldPath::new("metadata.name"), message);
    }
}

/// Reports each label or annotation of a config that asks for protection, since nothing of a
/// config's own metadata reaches a service.
fn protection_ignored(request: &Request<'_>, out: &mut Report<'_>) {
    let all = marks::of_object(Llm::of(request.object));
    all.iter().for_each(|mark| out.obstacle(mark));
}

fn nested(request: &Request<'_>, out: &mut Report<'_>) {
    let references = Llm::of(request.object).spec().base_refs();
    if !references.is_empty() {
        out.add(
            references,
            "is only for services; list both configs in each service's baseRefs",
        );
    }
}

fn preset_edited(request: &Request<'_>, out: &mut Report<'_>) {
    let spec = Llm::of(request.object).spec();
    let is_edited = request
        .old
        .is_some_and(|old| Llm::of(old).spec().json() != spec.json());
    if is_edited && presets::is_shipped(request.object.name(), &request.config.llm) {
        let message = "is a preset's, so this may restart every service that is made from it; a \
                       config in their baseRefs reaches only those that name it";
        out.add(spec, message);
    }
}

fn template(request: &Request<'_>, out: &mut Report<'_>) {
    let (config, sample) = (Llm::of(request.object), sample());
    let sample = Llm::of(&sample);
    // Without the ConfigMap, only the syntax can be judged.
    let data = templates::data(
        sample,
        sample.spec().json().clone(),
        config.spec(),
        request.config,
    );
    // KServe runs annotations as templates too. kubectl's copy of the spec would repeat a fault.
    let mut metadata = only(config.metadata().json(), &["annotations"]);
    metadata.at("annotations").unset(keys::LAST_APPLIED);
    for (field, value) in [("spec", config.spec().json()), ("metadata", &metadata)] {
        let faults = templates::expand(field, value, data.as_ref().ok()).err();
        for fault in faults.into_iter().flatten() {
            out.add(fault.path.clone(), fault.message());
        }
    }
}

/// Returns the service that a config's templates are tried on. It has the same fields set as
/// KServe's sample.
fn sample() -> Value {
    let amounts = json!({"cpu": "1", "memory": "1Gi", "nvidia.com/gpu": "1"});
    let container = json!({
        "name": "server",
        "image": "server",
        "env": [{"name": "A"}, {"name": "B"}],
        "ports": [{"containerPort": 8000}],
        "resources": {"limits": amounts, "requests": amounts},
    });
    let pod = json!({"containers": [container]});
    let mut placed = pod.clone();
    placed.set("tolerations", [json!({"operator": "Exists"})]);
    let labels = [
        keys::APP_NAME,
        keys::APP_COMPONENT,
        "app.kubernetes.io/instance",
    ];
    json!({
        "metadata": {
            "name": "sample",
            "namespace": "sample",
            "labels": Value::from_iter(labels.map(|key| (key, "sample"))),
            "annotations": {"serving.kserve.io/model-uri": "sample"},
        },
        "spec": {
            "model": {"name": "sample", "uri": "sample"},
            "replicas": 2,
            "parallelism": {"data": 4, "dataLocal": 2, "expert": true, "tensor": 1},
            "template": placed,
            "worker": pod,
            "prefill": {"replicas": 1, "parallelism": {"pipeline": 1, "tensor": 1}, "template": pod},
            "router": {
                "gateway": {"refs": [{"name": "sample", "namespace": "sample"}]},
                "route": {"http": {"refs": [{"name": "sample"}]}},
                "scheduler": {"pool": {"ref": {"name": "sample"}}, "template": pod},
            },
        },
    })
}
