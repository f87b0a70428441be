use crate::{
    config::{Config, Site, builtin},
    facts::given::Given,
    json::Json,
    object::{Kind, Mode, keys, outline, reasons},
    offline,
    plan::{Context, Failure, Observed, Plan, State, Verdict},
};
use serde_json::{Value, json};
use std::sync::LazyLock;

static FACTS: LazyLock<Given> =
    LazyLock::new(|| Given::new(builtin::objects().map(std::sync::Arc::new)));

fn stock_config() -> Config {
    offline::built_in_config(Site::default())
}

fn config_with_gateways() -> Config {
    let mut data = builtin::data(Mode::Standard);
    let mut ingress: Value = serde_json::from_str(data["ingress"].text()).unwrap();
    ingress.set("enableGatewayApi", true);
    data.set("ingress", ingress.to_string());
    Config::load(&data, Site::default(), None)
}

fn iris() -> Value {
    let model = json!({"modelFormat": {"name": "sklearn"}, "storageUri": "s3://models/iris"});
    json!({
        "metadata": {"name": "iris", "namespace": "team", "generation": 2},
        "spec": {"predictor": {"model": model}},
    })
}

fn plan(service: &Value, observed: &Observed, config: &Config) -> Plan {
    super::plan::plan(
        service,
        observed,
        Context {
            config,
            facts: &*FACTS,
        },
    )
}

/// Returns the children of a service as they are once all are ready.
fn running(service: &Value, config: &Config) -> Observed {
    let cx = Context {
        config,
        facts: &*FACTS,
    };
    let mut observed = Observed::default();
    for (kind, mut child) in
        offline::simulate::until_ready(Kind::InferenceService, &mut service.clone(), cx)
            .0
            .children
    {
        let conditions = json!([
            {"type": "Available", "status": "True"},
            {"type": "Accepted", "status": "True"},
        ]);
        let parents =
            json!([{"parentRef": child["spec"]["parentRefs"][0], "conditions": conditions}]);
        child.set(
            "status",
            json!({"availableReplicas": 1, "conditions": conditions, "parents": parents}),
        );
        observed
            .children
            .insert((kind, child.name().to_owned()), child);
    }
    observed
}

fn child_mut<'a>(observed: &'a mut Observed, kind: Kind, name: &str) -> &'a mut Value {
    observed.children.get_mut(&(kind, name.to_owned())).unwrap()
}

fn pruned(plan: &Plan, observed: &Observed) -> Vec<String> {
    plan.unwanted(observed)
        .map(|((kind, name), _)| format!("{kind} {name}"))
        .collect()
}

#[test]
fn a_removed_canary_stays_until_no_route_names_it() {
    let config = config_with_gateways();
    let mut service = iris();
    service["spec"]["explainer"] =
        json!({"containers": [{"name": keys::MODEL_CONTAINER, "image": "why"}]});
    service["spec"]["canary"] = json!([{"trafficPercent": 30, "predictor": {"name": "next"}}]);
    let mut observed = running(&service, &config);
    service["spec"].unset("canary");
    let canary = [
        "Service iris-next-predictor",
        "Deployment iris-next-predictor",
    ];
    assert_eq!(
        pruned(&plan(&service, &observed, &config), &observed)[..2],
        canary
    );

    child_mut(&mut observed, Kind::Deployment, "iris-explainer").unset("status");
    let held = pruned(&plan(&service, &observed, &config), &observed);
    assert!(
        canary.iter().all(|name| !held.contains(&name.to_string())),
        "{held:?}"
    );
}

#[test]
fn nothing_is_made_that_would_act_on_a_stranger() {
    let mut observed = Observed::default();
    observed.failures.insert(
        (Kind::Deployment, "iris-predictor".into()),
        Failure::Blocked(Verdict::no("NameTaken", "taken")),
    );
    let plan = plan(&iris(), &observed, &stock_config());
    assert_eq!(
        Vec::from_iter(plan.children.iter().map(|(kind, _)| *kind)),
        [Kind::Deployment]
    );
    assert_eq!(Verdict::ready(&plan.status).reason, "NameTaken");
}

#[test]
fn a_setback_is_told_but_makes_nothing_unready() {
    let config = stock_config();
    let mut observed = running(&iris(), &config);
    let fault = Verdict::no("ReconcileFailed", "a hook is down");
    let setback = fault.with_state(State::True);
    observed.failures.insert(
        (Kind::Deployment, "iris-predictor".into()),
        Failure::Setback(fault),
    );
    let status = plan(&iris(), &observed, &config).status;
    assert_eq!(
        (Verdict::ready(&status), &status["observedGeneration"]),
        (setback, &Value::Null)
    );
}

#[test]
fn an_hpa_gets_a_pod_to_start_from_unless_a_person_paused_it() {
    let config = stock_config();
    let mut service = iris();
    service["spec"]["predictor"]["minReplicas"] = 2.into();
    for (manager, replicas) in [
        ("keda", json!(2)),
        ("usher", json!(2)),
        ("kubectl", Value::Null),
        ("manager", Value::Null),
    ] {
        let mut observed = running(&service, &config);
        let live = child_mut(&mut observed, Kind::Deployment, "iris-predictor");
        live["spec"]["replicas"] = 0.into();
        live["metadata"]["managedFields"] = json!([
            {"manager": "usher"},
            {"manager": manager, "fieldsV1": {"f:spec": {"f:replicas": {}}}},
        ]);
        let plan = plan(&service, &observed, &config);
        assert_eq!(
            plan.wanted(&(Kind::Deployment, "iris-predictor".into()))
                .unwrap()["spec"]["replicas"],
            replicas
        );
    }
}

#[test]
fn only_the_named_gateway_decides_a_route() {
    let config = config_with_gateways();
    let mut observed = running(&iris(), &config);
    let former = json!({
        "parentRef": {"name": "former"},
        "conditions": [{"type": "Accepted", "status": "False"}],
    });
    child_mut(&mut observed, Kind::HttpRoute, "iris")["status"]
        .list("parents")
        .push(former);
    assert!(Verdict::ready(&plan(&iris(), &observed, &config).status).is_true());

    let route = child_mut(&mut observed, Kind::HttpRoute, "iris");
    route["status"]["parents"][0]["conditions"] =
        json!([{"type": "Accepted", "status": "Unknown"}]);
    assert!(!Verdict::ready(&plan(&iris(), &observed, &config).status).is_true());
}

#[test]
fn a_custom_container_has_no_runtime_in_its_status() {
    let mut service = iris();
    service["status"] = json!({"clusterServingRuntimeName": "kserve-sklearnserver"});
    service["spec"]["predictor"] =
        json!({"containers": [{"name": keys::MODEL_CONTAINER, "image": "own"}]});
    assert!(
        plan(&service, &Observed::default(), &stock_config()).status["clusterServingRuntimeName"]
            .is_null()
    );
}

#[test]
fn parts_that_are_each_small_enough_share_one_budget() {
    let mut templated = iris();
    templated["metadata"]["annotations"] = json!({"a": "x".repeat(200_000)});
    templated["spec"]["predictor"]["model"]["args"] = json!(vec!["{{.Annotations.a}}"; 400]);
    let mut copied = iris();
    copied["spec"]["predictor"]["tolerations"] = json!(vec![json!({"key": "a"}); 3000]);
    copied["spec"]["canary"] = (0..100)
        .map(|number| json!({"predictor": {"name": format!("c{number}")}}))
        .collect();
    for (service, limit) in [(templated, "4 MiB"), (copied, "20000 maps")] {
        let plan = plan(&service, &Observed::default(), &stock_config());
        let ready = Verdict::ready(&plan.status);
        assert!(
            plan.children.is_empty()
                && ready.reason == reasons::TOO_LARGE
                && ready.message.contains(limit),
            "{ready:?}"
        );
    }
}

#[test]
fn a_runtime_that_is_too_large_to_read_moves_no_service_to_another() {
    let config = stock_config();
    let observed = running(&iris(), &config);
    let runtime = json!({
        "apiVersion": Kind::ServingRuntime.api_version(),
        "kind": Kind::ServingRuntime.name(),
        "metadata": {"name": "own", "namespace": "team"},
        "spec": {"protocolVersions": vec!["v1"; 101_000]},
    });
    let runtime = outline::read(&runtime.to_string()).unwrap();
    let facts = Given::new(
        builtin::objects()
            .map(std::sync::Arc::new)
            .chain([runtime.into()]),
    );
    let plan = super::plan::plan(
        &iris(),
        &observed,
        Context {
            config: &config,
            facts: &facts,
        },
    );
    assert!(plan.children.iter().all(|(kind, _)| *kind == Kind::Ingress));
    assert!(pruned(&plan, &observed).is_empty());
    assert!(plan.obstacle.unwrap().message.contains("too large"));
}

#[test]
fn a_route_gets_its_guard_while_the_pods_wait_for_their_turn() {
    let config = stock_config();
    let observed = running(&iris(), &config);
    let mut service = iris();
    let class = json!({keys::INGRESS_CLASS: "inner"});
    service["metadata"].set("annotations", class);
    let due = plan(&service, &observed, &config).routes_only(&observed);
    let [(Kind::Ingress, route)] = &due.children[..] else {
        panic!("{:?}", due.children);
    };
    assert_eq!(route["spec"]["ingressClassName"], "inner");
}
