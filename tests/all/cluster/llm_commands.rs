//! The commands, on LLMInferenceServices and on the Deployment of their controller.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path},
    llm::{CONTROLLER, Site, service},
    manager::HOME,
    objects::{deployment, object, templates},
    process::usher,
    until,
};
use serde_json::{Value, json};
use usher::api::Kind;

#[test]
fn the_commands_know_both_kinds() {
    let site = Site::new(Cluster::start());
    let cluster = &site.cluster;
    let manager = site.serve(&["--leader-elect"]);
    let pair = object(Kind::LlmConfig, "pair", json!({"spec": {"replicas": 2}}));
    cluster.apply(&pair);
    cluster.apply(&service("chat", json!({"baseRefs": [{"name": "pair"}]})));
    cluster.apply(&service("lost", json!({"baseRefs": [{"name": "absent"}]})));
    cluster.becomes_ready(Kind::LlmService, "chat");
    cluster.reports(Kind::LlmService, "lost", "ConfigNotFound");
    manager.comes_to_rest();

    assert_mentions(
        &cluster.usher(&["status"]).out,
        &["chat", "lost", "ConfigNotFound"],
    );
    assert_mentions(
        &cluster.usher(&["doctor", "lost"]).out,
        &["ConfigNotFound", "absent"],
    );
    assert_mentions(&cluster.usher(&["doctor", "pair"]).out, &["chat"]);
    assert_mentions(
        &cluster.usher(&["doctor"]).out,
        &["llm-leader", "lacks the presets"],
    );
    assert_eq!(cluster.usher(&["wait", "lost", "--timeout=2s"]).code, 1);
    cluster.usher(&["wait", "pair"]).success();
    assert_eq!(cluster.usher(&["diff"]).out, "");

    let on =
        |arguments: &[&str], input: &Value| cluster.as_admin(usher(arguments), &input.to_string());
    let edited = service(
        "chat",
        json!({"baseRefs": [{"name": "pair"}], "parallelism": {"tensor": 4}}),
    );
    assert_eq!(
        on(&["check", "--cluster", "--deny-warnings", "-"], &edited).success(),
        ""
    );
    let preview = on(&["diff", "-f", "-"], &edited);
    assert_mentions(&preview.out, &["+        - --tensor=4"]);
    assert_mentions(&preview.err, &["team/chat-kserve would restart"]);
    let mut traced = pair;
    traced["spec"]["tracing"] = json!({});
    assert_mentions(
        &on(&["diff", "-f", "-"], &traced).out,
        &["OTEL_SERVICE_NAME"],
    );

    cluster.delete(Kind::LlmConfig, TEAM, "pair");
    until("the deletion to wait", || {
        cluster
            .appears(Kind::LlmConfig, "pair")
            .to_string()
            .contains("DeletionBlocked")
    });
    site.edit("chat", json!({"spec": {"baseRefs": null}}));
    cluster.disappears(Kind::LlmConfig, "pair");

    let spoiled = json!({"data": {"tls.crt": "c3BvaWxlZA=="}});
    drop(manager);
    let secret = path(Kind::Secret, TEAM, "chat-kserve-self-signed-certs");
    let key = cluster.merge(&secret, &spoiled)["data"]["tls.key"].take();
    let shown = cluster.usher(&["diff"]).out;
    assert!(
        shown.contains("(new)") && !shown.contains(key.as_str().unwrap()),
        "{shown}"
    );
}

#[test]
fn diff_shows_no_route_for_a_gateway_that_does_not_exist() {
    let cluster = Cluster::start();
    cluster.define(Kind::HttpRoute);
    cluster.define(Kind::Gateway);
    let site = Site::new(cluster);
    let cluster = &site.cluster;
    let manager = site.serve(&[]);
    let router = json!({"route": {}, "gateway": {"refs": [{"name": "absent"}]}});
    cluster.apply(&service("chat", json!({"router": router})));
    cluster.reports(Kind::LlmService, "chat", "RefsInvalid");
    manager.comes_to_rest();
    assert_eq!(cluster.usher(&["diff"]).success(), "");
}

#[test]
fn a_takeover_swaps_that_deployment_too_and_holds_its_templates() {
    let site = Site::new(Cluster::start());
    let cluster = &site.cluster;
    let manager = site.serve(&[]);
    cluster.apply(&service("chat", json!({})));
    cluster.becomes_ready(Kind::LlmService, "chat");
    drop(manager);
    let as_kserve = |path: String, patch| cluster.merge(&(path + "?fieldManager=manager"), &patch);
    let pod = json!({"containers": [{"name": "main", "image": "older"}]});
    let older = json!({"spec": {"template": {"spec": pod}}});
    as_kserve(path(Kind::Deployment, TEAM, "chat-kserve"), older);
    let status = json!({"status": {"url": "http://older"}});
    as_kserve(path(Kind::LlmService, TEAM, "chat") + "/status", status);
    cluster.roll_out(TEAM);
    let before = templates(cluster);

    assert_mentions(&cluster.usher(&["diff"]).err, &["team/chat-kserve is held"]);

    let names = ["kserve-controller-manager", CONTROLLER];
    for name in names {
        let container =
            json!({"name": "manager", "image": "kserve:v0.20.0", "args": ["--leader-elect"]});
        cluster.apply(&deployment(name, HOME, &container));
    }
    let spec = |name| cluster.get(Kind::Deployment, HOME, name).unwrap()["spec"].take();
    let theirs = names.map(spec);
    let take_over = [
        "install",
        "--take-over",
        "--image=usher:1",
        "--wait=false",
        "--force",
    ];
    cluster.usher(&take_over).success();
    assert_eq!(spec(CONTROLLER), theirs[1]);
    let said = cluster
        .usher(&[&take_over[..], &["--llm"]].concat())
        .success();
    assert_mentions(&said, &["1 pod template would be held"]);
    let taken = &spec(CONTROLLER)["template"]["spec"]["containers"][0];
    assert_eq!(taken["image"], "usher:1");
    assert_eq!(taken["args"], json!(["--leader-elect", "--llm=only"]));

    let manager = site.serve(&["--leader-elect"]);
    until("the hold", || {
        manager.metric(&["usher_templates_held"]) == 1.0
    });
    assert_eq!(templates(cluster), before);
    cluster.usher(&["uninstall", "--force"]).success();
    assert_eq!(names.map(spec), theirs);
}
