//! Many services at a glance: the table, the metric, the columns, and what an edit would restart.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM},
    manager::CLUSTER_SCOPE,
    objects::{annotated, graph, object, service},
    process::usher,
    until,
};
use serde_json::{Value, json};
use usher::api::{Json, Kind, keys};

fn on_runtime(name: &str, namespace: &str, runtime: &str) -> Value {
    let mut service = service(name);
    service["metadata"]["namespace"] = namespace.into();
    service["spec"]["predictor"]["model"]["runtime"] = runtime.into();
    service
}

fn runtime(kind: Kind, image: &str) -> Value {
    let spec = json!({
        "supportedModelFormats": [{"name": "sklearn"}],
        "containers": [{"name": keys::MODEL_CONTAINER, "image": image}],
    });
    object(kind, "own", json!({"spec": spec}))
}

fn words(line: &str) -> String {
    Vec::from_iter(line.split_whitespace()).join(" ")
}

#[test]
fn the_fleet_shows_in_a_table_a_metric_and_columns() {
    let cluster = Cluster::start();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.add_namespace("other");
    assert_mentions(
        &cluster.usher(&["status", "-A"]).success(),
        &["no services"],
    );
    cluster.apply(&runtime(Kind::ServingRuntime, "server:1"));
    cluster.apply(&service("iris"));
    cluster.apply(&on_runtime("local", TEAM, "own"));
    cluster.apply(&annotated(service("paused"), keys::STOP, "true"));
    cluster.apply(&graph("chain", "iris"));
    cluster.apply(&on_runtime("wrong", "other", "absent"));
    until("the team to serve", || {
        cluster.roll_out(TEAM);
        cluster.usher(&["status", "-n", TEAM]).code == 0
    });
    manager.comes_to_rest();

    let all = cluster.usher(&["status", "-A"]);
    assert_eq!(all.code, 1);
    let expected = [
        "NAMESPACE NAME KIND MODE RUNTIME REPLICAS READY ROLLOUT REASON HELD",
        "other wrong InferenceService Standard - - False Failed RuntimeNotRecognized -",
        "team paused InferenceService Standard kserve-sklearnserver - False Stopped Stopped -",
        "team chain InferenceGraph Standard - 1/1 True Complete - -",
        "team iris InferenceService Standard kserve-sklearnserver 1/1 True Complete - -",
        "team local InferenceService Standard own 1/1 True Complete - -",
        "",
        "Not ready or failed: 1 of 5",
        "1 RuntimeNotRecognized",
        "1 Stopped",
    ];
    assert_eq!(Vec::from_iter(all.out.lines().map(words)), expected);
    let json = cluster.usher(&["status", "-n", "other", "-o", "json"]).out;
    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["reasons"], json!({"RuntimeNotRecognized": 1}));
    assert_mentions(json["items"][0]["message"].text(), &["absent"]);

    cluster.admit_scraper();
    let count = |labels: &str| manager.scraped(&["usher_inference_services{", labels]);
    assert_eq!(
        count(r#"namespace="team",mode="Standard",ready="true",reason="""#),
        2.0
    );
    assert_eq!(count(r#"ready="false",reason="RuntimeNotRecognized""#), 1.0);

    let columns = cluster.kubectl(&["get", "isvc", "-A"], "").success();
    assert_mentions(
        &words(&columns),
        &[
            "REASON RUNTIME AGE",
            "False RuntimeNotRecognized",
            "True kserve-sklearnserver",
            "True own",
        ],
    );

    let team = cluster.usher(&["doctor", "-n", TEAM]).success();
    assert_mentions(&team, &["the install is in kserve", "nothing is broken"]);
    let other = cluster.usher(&["doctor", "-n", "other"]);
    assert_eq!((other.code, other.out.matches("FAIL").count()), (1, 1));

    cluster.delete(Kind::InferenceService, "other", "wrong");
    until("its series to go", || count(r#"namespace="other""#) == 0.0);
}

#[test]
fn an_edit_is_previewed_and_its_restarts_are_counted_within_its_scope() {
    let cluster = Cluster::start();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.add_namespace("other");
    let kinds = [Kind::ServingRuntime, Kind::ClusterServingRuntime];
    for kind in kinds {
        cluster.apply(&runtime(kind, "server:1"));
    }
    let mut pinned = on_runtime("pinned", TEAM, "own");
    pinned["spec"]["predictor"]["model"]["image"] = "mine:1".into();
    let paused = annotated(on_runtime("paused", TEAM, "own"), keys::STOP, "true");
    let users = [("a", TEAM), ("b", TEAM), ("far", "other")];
    let users = users.map(|(name, namespace)| on_runtime(name, namespace, "own"));
    for service in users.iter().chain([&pinned, &paused, &service("iris")]) {
        cluster
            .kubectl(&["apply", "-f", "-"], &service.to_string())
            .success();
    }
    cluster.becomes_ready(Kind::InferenceService, "iris");
    manager.comes_to_rest();
    let preview =
        |object: &Value| cluster.as_admin(usher(&["diff", "-f", "-"]), &object.to_string());
    let warning = |object: &Value| {
        let apply = [
            "apply",
            "--server-side",
            "--force-conflicts",
            "--dry-run=server",
            "-f",
            "-",
        ];
        cluster.kubectl(&apply, &object.to_string()).err
    };

    let [near, far] = kinds.map(|kind| runtime(kind, "server:2"));
    assert_mentions(&warning(&near), &["restarts the pods of 2 services"]);
    assert_mentions(&warning(&far), &["restarts the pods of 1 service;"]);
    let shown = preview(&near);
    assert_eq!(shown.code, 1);
    assert_mentions(
        &(shown.out + &shown.err),
        &[
            "image: server:2",
            "team/a-predictor would restart",
            "2 workloads",
        ],
    );
    let mut harmless = runtime(Kind::ServingRuntime, "server:1");
    harmless["spec"]
        .list("supportedModelFormats")
        .push(json!({"name": "onnx"}));
    assert_eq!(warning(&harmless), "");
    preview(&harmless).success();

    preview(&pinned).success();
    pinned["spec"]["predictor"]["maxReplicas"] = 3.into();
    assert_mentions(
        &preview(&pinned).err,
        &["1 object would change; 0 workloads"],
    );
    pinned["spec"]["predictor"]["model"].unset("image");
    assert_mentions(
        &preview(&pinned).err,
        &["team/pinned-predictor would restart", "1 workload "],
    );
    assert_mentions(
        &preview(&service("fresh")).out,
        &["+  name: fresh-predictor"],
    );
    pinned["spec"]["predictor"]["minReplicas"] = (-1).into();
    let refused = preview(&pinned);
    assert_eq!(refused.code, 2);
    assert_mentions(&refused.err, &["would be refused", "minReplicas"]);
}
