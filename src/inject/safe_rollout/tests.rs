use crate::{
    config::{Config, Site, builtin},
    facts::given::Given,
    inject,
    json::Json,
    object::{Kind, keys},
    offline::simulate,
    plan::Context,
};
use serde_json::{Value, json};
use std::sync::Arc;

/// One test case. Each of its JSON values is a merge patch on the usual object.
#[derive(Default)]
struct Case {
    config: Value,
    service: Value,
    runtime: Value,
    pod: Value,
    is_old_cluster: bool,
}

fn patched(mut value: Value, patch: &Value) -> Value {
    if patch.is_set() {
        json_patch::merge(&mut value, patch);
    }
    value
}

fn with_model(model: Value) -> Case {
    Case {
        service: json!({"spec": {"predictor": {"model": model}}}),
        ..Case::default()
    }
}

impl Case {
    /// Returns the spec of the predictor's pod, and checks that a second injection leaves it as it
    /// is.
    fn pod(&self) -> Value {
        let changes = patched(json!({"usher": {"safeRollouts": true}}), &self.config);
        let config = &Config::load(&builtin::data_with(&changes), Site::default(), None);
        let model = json!({"modelFormat": {"name": "sklearn"}, "storageUri": "s3://models/iris"});
        let service = json!({
            "apiVersion": Kind::InferenceService.api_version(),
            "kind": Kind::InferenceService.name(),
            "metadata": {"name": "iris", "namespace": "team"},
            "spec": {"predictor": {"model": model}},
        });
        let mut service = patched(service, &self.service);
        let stock = builtin::objects().map(|object| match object.name() {
            "kserve-sklearnserver" => patched(object, &self.runtime),
            _ => object,
        });
        let mut facts = Given::new(stock.chain([service.clone()]).map(Arc::new));
        facts.catalog.kubernetes_minor = Some(if self.is_old_cluster { 29 } else { 30 });
        let facts = &facts;
        let (plan, _) = simulate::until_ready(
            Kind::InferenceService,
            &mut service,
            Context { config, facts },
        );
        let mut templates = plan.children.iter().map(|(_, it)| &it["spec"]["template"]);
        let template = templates.find(|it| it.is_set()).unwrap();
        assert!(!template.to_string().contains("/v2/health"));
        let mut pod = patched(template.clone(), &self.pod);
        inject::pod(&mut pod, "team", config, facts).unwrap();
        let once = pod.clone();
        inject::pod(&mut pod, "team", config, facts).unwrap();
        assert_eq!(pod, once);
        pod["spec"].take()
    }

    /// Returns the port of the server's HTTP readiness probe, and the seconds of its `preStop`
    /// sleep.
    fn outcome(&self) -> (Option<i64>, Option<i64>) {
        let server = &self.pod()["containers"][0];
        let get = &server["readinessProbe"]["httpGet"];
        let port = if get["path"] == "/v2/health/ready" {
            get["port"].as_i64()
        } else {
            None
        };
        (
            port,
            server["lifecycle"]["preStop"]["sleep"]["seconds"].as_i64(),
        )
    }
}

const BOTH: (Option<i64>, Option<i64>) = (Some(8080), Some(10));
const ONLY_PAUSE: (Option<i64>, Option<i64>) = (None, Some(10));
const NOTHING: (Option<i64>, Option<i64>) = (None, None);

#[test]
fn the_annotation_decides_before_the_config_whether_or_not_it_reaches_the_pod() {
    for kept in [json!([keys::SAFE_ROLLOUT]), json!([])] {
        for (configured, annotated, expected) in [
            (json!(true), json!(null), BOTH),
            (json!(true), json!("false"), NOTHING),
            (json!(false), json!("true"), BOTH),
            (json!(null), json!(null), NOTHING),
        ] {
            let case = Case {
                config: json!({
                    "usher": {"safeRollouts": configured},
                    "inferenceService": {"serviceAnnotationDisallowedList": kept},
                }),
                service: json!({"metadata": {"annotations": {keys::SAFE_ROLLOUT: annotated}}}),
                ..Case::default()
            };
            assert_eq!(case.outcome(), expected, "{kept} {configured} {annotated}");
        }
    }
}

#[test]
fn only_a_server_that_is_known_is_asked() {
    let moved = |more: Value| {
        let port = json!({"ports": [{"containerPort": 9000}]});
        patched(port, &more)
    };
    let variable = json!([{"name": "MLSERVER_HTTP_PORT", "value": "9000"}]);
    for (model, port) in [
        (json!({"runtime": "kserve-mlserver"}), Some(8080)),
        (
            json!({"image": "mirror.example.com/hub/kserve/sklearnserver:v0.15.2"}),
            Some(8080),
        ),
        (moved(json!({"args": ["--http_port=9000"]})), Some(9000)),
        (
            moved(json!({"runtime": "kserve-mlserver", "env": variable})),
            Some(9000),
        ),
        (moved(json!({"runtime": "kserve-mlserver"})), None),
        (json!({"args": ["--http_port", "9000"]}), None),
        (json!({"image": "my-kserve/sklearnserver:v0.20.0"}), None),
        (json!({"runtimeVersion": "v0.9.0"}), None),
        (json!({"command": ["python", "own.py"]}), None),
        (json!({"modelFormat": {"name": "tensorflow"}}), None),
        (
            json!({"runtime": "kserve-mlserver", "storageUri": null}),
            None,
        ),
    ] {
        assert_eq!(
            with_model(model.clone()).outcome(),
            (port, Some(10)),
            "{model}"
        );
    }
}

#[test]
fn a_probe_that_was_written_stays_even_if_it_is_like_the_default() {
    let probe = json!({"tcpSocket": {"port": 8080}});
    assert_eq!(
        with_model(json!({"readinessProbe": probe})).outcome(),
        ONLY_PAUSE
    );
    let server = json!({
        "name": keys::MODEL_CONTAINER,
        "image": "kserve/sklearnserver:latest",
        "readinessProbe": probe,
    });
    let case = Case {
        runtime: json!({"spec": {"containers": [server]}}),
        ..Case::default()
    };
    assert_eq!(case.outcome(), ONLY_PAUSE);
}

#[test]
fn the_pause_is_made_where_there_is_none_and_it_fits() {
    let own = json!({"lifecycle": {"preStop": {"exec": {"command": ["drain"]}}}});
    assert_eq!(with_model(own).outcome(), (Some(8080), None));
    for (grace, pause) in [(0, None), (6, Some(2)), (600, Some(10))] {
        let case = Case {
            service: json!({"spec": {"predictor": {"terminationGracePeriodSeconds": grace}}}),
            ..Case::default()
        };
        assert_eq!(case.outcome(), (Some(8080), pause));
    }
    let old = Case {
        is_old_cluster: true,
        ..Case::default()
    };
    assert_eq!(old.outcome(), (Some(8080), None));
}

#[test]
fn the_agent_waits_too() {
    let case = Case {
        service: json!({"spec": {"predictor": {"batcher": {}}}}),
        ..Case::default()
    };
    assert_eq!(case.outcome(), BOTH);
    let pod = case.pod();
    let agent = pod["containers"].named(keys::AGENT_CONTAINER).unwrap();
    assert_eq!(agent["lifecycle"]["preStop"]["sleep"]["seconds"], 10);
}

#[test]
fn pods_of_knative_and_pods_that_are_stored_are_left_alone() {
    let revision = json!({"labels": {keys::KNATIVE_REVISION: "iris-predictor-00001"}});
    for metadata in [revision, json!({"resourceVersion": "7"})] {
        let case = Case {
            pod: json!({"metadata": metadata}),
            ..Case::default()
        };
        assert_eq!(case.outcome(), NOTHING);
    }
}
