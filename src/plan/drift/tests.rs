use super::*;
use crate::{
    json::Json,
    object::{Kind, keys},
};
use serde_json::{Value, json};

fn changed(kind: Kind, live: &Value, wanted: &Value) -> Option<Value> {
    change::changed(kind, live, wanted, TemplateUpdate::Follow)
}

fn entry(manager: &str, fields: Value) -> Value {
    json!({"manager": manager, "operation": "Update", "fieldsV1": fields})
}

fn workload(pod: Value) -> Value {
    json!({"metadata": {}, "spec": {"template": {"spec": pod}}})
}

fn in_pod(fields: Value) -> Value {
    json!({"f:spec": {"f:template": {"f:spec": fields}}})
}

fn managed(mut live: Value, entries: &[Value]) -> Value {
    live.at("metadata").set("managedFields", entries);
    live
}

/// Returns the pod that is written to a Knative Service, or `None` if there is no write.
fn revision(live: Value, wanted: Value) -> Option<Value> {
    let live = managed(
        workload(live),
        &[entry(
            "usher",
            in_pod(json!({"f:containers": {}, "f:volumes": {}})),
        )],
    );
    changed(Kind::KnativeService, &live, &workload(wanted))
        .map(|mut all| all["spec"]["template"]["spec"].take())
}

#[test]
fn an_emptied_set_of_annotations_owns_none_of_them() {
    let marks = json!({"annotations": {"serving.knative.dev/creator": "someone"}});
    let emptied = json!({"f:metadata": {"f:annotations": {}}});
    let mut fields = emptied.clone();
    fields.set("f:spec", json!({"f:template": emptied}));
    let live = managed(
        json!({"metadata": marks, "spec": {"template": {"metadata": marks}}}),
        &[entry("usher", fields)],
    );
    let wanted = json!({"metadata": {}, "spec": {"template": {"metadata": {}}}});
    assert_eq!(changed(Kind::KnativeService, &live, &wanted), None);
}

#[test]
fn a_wanted_member_of_a_choice_displaces_another_writers() {
    let pod = |probe: Value, variable: Value, volume: Value| {
        workload(json!({
            "containers": [{"name": "a", "readinessProbe": probe, "env": [variable]}],
            "volumes": [volume],
        }))
    };
    let wanted = pod(
        json!({"tcpSocket": {"port": 1}}),
        json!({"name": "a", "value": "1"}),
        json!({"name": "a", "emptyDir": {}}),
    );
    let live = pod(
        json!({"httpGet": {"port": 1}}),
        json!({"name": "a", "valueFrom": {}}),
        json!({"name": "a", "nfs": {}}),
    );
    let item = |fields: Value| json!({r#"k:{"name":"a"}"#: fields});
    let container =
        json!({"f:readinessProbe": {"f:httpGet": {}}, "f:env": item(json!({"f:valueFrom": {}}))});
    let theirs =
        in_pod(json!({"f:containers": item(container), "f:volumes": item(json!({"f:nfs": {}}))}));
    let merged = changed(
        Kind::Deployment,
        &managed(live, &[entry("kubectl", theirs)]),
        &wanted,
    )
    .unwrap();
    assert_eq!(merged["spec"], wanted["spec"]);
}

#[test]
fn a_writer_named_manager_is_kserve_only_if_it_set_what_is_wanted() {
    let live = workload(json!({"hostname": "wanted", "subdomain": "extra"}));
    let wanted = workload(json!({"hostname": "wanted"}));
    let ours = entry("usher", in_pod(json!({"f:containers": {}})));

    let namesake = managed(
        live.clone(),
        &[
            ours.clone(),
            entry("manager", in_pod(json!({"f:subdomain": {}}))),
        ],
    );
    assert_eq!(changed(Kind::Deployment, &namesake, &wanted), None);
    assert!(!was_given_back(&namesake, &wanted));

    let kserve = managed(
        live,
        &[
            ours,
            entry(
                "manager",
                in_pod(json!({"f:hostname": {}, "f:subdomain": {}})),
            ),
        ],
    );
    assert_eq!(
        changed(Kind::Deployment, &kserve, &wanted).unwrap()["spec"],
        wanted["spec"]
    );
    assert!(was_given_back(&kserve, &wanted));
}

#[test]
fn knatives_defaults_are_no_drift() {
    let volumes = json!([{"name": "labels", "configMap": {}}]);
    let filled = json!({
        "volumeMounts": [{"name": "labels", "readOnly": true}],
        "readinessProbe": {"tcpSocket": {"port": 0}, "successThreshold": 1},
        "livenessProbe": {"grpc": {"service": ""}},
    });
    let written = json!({"volumeMounts": [{"name": "labels"}], "livenessProbe": {"grpc": {}}});
    let live = json!({"containers": [filled], "volumes": volumes, "timeoutSeconds": 400});
    assert_eq!(
        revision(live, json!({"containers": [written], "volumes": volumes})),
        None
    );
}

#[test]
fn an_edit_takes_along_the_knative_defaults_that_it_makes_wrong() {
    let probed = |probe: Value| json!({"containers": [{"readinessProbe": probe}]});
    let default = probed(json!({"tcpSocket": {"port": 0}, "successThreshold": 1}));
    let periodic =
        probed(json!({"exec": {}, "periodSeconds": 5, "failureThreshold": 3, "timeoutSeconds": 1}));
    let alive = |probe: Value| json!({"containers": [{"livenessProbe": probe}]});
    let edits = [
        (default.clone(), probed(json!({"grpc": {"port": 1}}))),
        (
            default,
            json!({"containers": [{}, {"ports": [{"containerPort": 1}]}]}),
        ),
        (periodic, probed(json!({"exec": {}}))),
        (
            alive(json!({"exec": {}, "periodSeconds": 10})),
            alive(json!({"exec": {}})),
        ),
        (
            json!({"timeoutSeconds": 400, "idleTimeoutSeconds": 100}),
            json!({"timeoutSeconds": 30}),
        ),
    ];
    for (live, wanted) in edits {
        assert_eq!(revision(live, wanted.clone()), Some(wanted));
    }
}

#[test]
fn the_mesh_adopts_no_service_that_merely_has_no_owner() {
    let labels =
        json!({keys::MANAGED_BY: keys::MESH_CONTROLLER, keys::MESH_SERVICE: "modelmesh-serving"});
    let wanted = json!({"metadata": {"labels": labels}, "spec": {}});
    assert!(is_adoptable(&wanted, &wanted));
    assert!(!is_adoptable(
        &json!({"metadata": {}, "spec": {"selector": {"app": "shop"}}}),
        &wanted
    ));
}

#[test]
fn a_kind_without_a_spec_is_compared_by_its_own_fields() {
    let map = |value: &str| json!({"metadata": {}, "data": {"key": value}});
    assert_eq!(
        changed(Kind::ConfigMap, &map("old"), &map("new")),
        Some(map("new"))
    );
    assert_eq!(changed(Kind::ConfigMap, &map("new"), &map("new")), None);
}
