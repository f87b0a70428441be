//! The router's pod, which is given the whole graph as an argument.

use super::{
    encoding, endpoint,
    view::{Graph, GraphSpec},
};
use crate::{
    go,
    json::{Json, only},
    object::{Mode, Obstacle, container::variable, keys, options},
    plan::Context,
    rules::Request,
    trial::{PodRole, PodSet, Rendered, Written},
    workload::{SETTINGS, Workload, knative},
};
use serde_json::{Value, json};

pub fn workload(graph: &Value, cx: Context<'_>) -> Result<Workload, Obstacle> {
    cx.config.router.get()?;
    let graph = Graph::of(graph);
    let mut spec = encoding::normalized(graph.spec().json());
    endpoint::resolve_all(&mut spec, graph.namespace(), cx)?;
    with_spec(graph, &spec, cx)
}

/// Renders the router for the trial at admission. The URLs of the graph's services are left out,
/// since those services need not exist yet.
pub fn on_trial(request: Request<'_>, mode: Mode) -> Rendered<'_> {
    let graph = Graph::of(request.object);
    let spec = graph.spec();
    let cx = request.context();
    let router = with_spec(graph, &encoding::normalized(spec.json()), cx)
        .and_then(|mut router| add_metadata(&mut router, mode, cx).map(|()| router));
    let written = Written {
        object: *graph,
        component: spec.view(),
        pod: spec.view(),
        server: spec.view(),
    };
    match router {
        Ok(router) => Rendered {
            sets: vec![PodSet::new(router, written, PodRole::Router)],
            ..Rendered::default()
        },
        Err(obstacle) => Rendered {
            obstacles: vec![obstacle],
            ..Rendered::default()
        },
    }
}

/// Completes the router for its mode. In Standard mode it adds the graph's label and names the
/// container. In other modes it removes an initial-scale annotation that Knative would refuse.
pub fn add_metadata(router: &mut Workload, mode: Mode, cx: Context<'_>) -> Result<(), Obstacle> {
    if mode != Mode::Standard {
        return knative::check_initial_scale(&mut router.annotations, cx);
    }
    router.labels.set(keys::GRAPH, router.name.as_str());
    for container in router.pod.each("containers") {
        container.set("name", router.name.as_str());
    }
    Ok(())
}

fn with_spec(graph: Graph<'_>, spec: &Value, cx: Context<'_>) -> Result<Workload, Obstacle> {
    let config = cx.config.router.get()?;
    let own = graph.spec().resources().json();
    let resources = if own.entries().next().is_some() {
        only(
            GraphSpec::of(spec).resources().json(),
            &["limits", "requests"],
        )
    } else {
        config.resources.clone()
    };
    let mut container = json!({
        "image": config.image,
        "imagePullPolicy": config.image_pull_policy,
        "resources": resources,
        "readinessProbe": {
            "httpGet": {"path": "/readyz", "port": keys::HTTP_PORT, "scheme": "HTTP"},
            "initialDelaySeconds": 5,
            "timeoutSeconds": 2,
            "periodSeconds": 5,
            "successThreshold": 1,
            "failureThreshold": 3,
        },
        "securityContext": {
            "allowPrivilegeEscalation": false,
            "capabilities": {"drop": ["ALL"]},
            "privileged": false,
            "readOnlyRootFilesystem": true,
            "runAsNonRoot": true,
        },
    });
    container.set("args", ["--graph-json", &encoding::encode(spec)]);
    container.set_some(
        "env",
        config
            .headers
            .get("propagate")
            .map(|headers| [variable("PROPAGATE_HEADERS", &headers.join(","))]),
    );
    let mut pod = only(
        spec,
        &[
            "affinity",
            "nodeName",
            "nodeSelector",
            "serviceAccountName",
            "tolerations",
        ],
    );
    pod.set("containers", [container]);
    pod.set("automountServiceAccountToken", false);
    pod.set(
        "imagePullSecrets",
        config
            .image_pull_secrets
            .iter()
            .map(|name| json!({"name": name}))
            .collect::<Value>(),
    );
    Ok(Workload {
        name: graph.name().to_owned(),
        labels: graph.labels().json().clone(),
        annotations: passed_on(graph, cx),
        pod: go::normalized(pod),
        settings: only(spec, SETTINGS),
        workers: None,
    })
}

/// Returns the graph's annotations that go on the router. KServe passes on all annotations, so only
/// usher's annotations are left out, and only if the config's disallowed list names them.
fn passed_on(graph: Graph<'_>, cx: Context<'_>) -> Value {
    let mut all = graph.annotations().json().clone();
    let config = cx.config.inference_service.get();
    let listed = config
        .iter()
        .flat_map(|it| &it.service_annotation_disallowed_list);
    for key in listed.filter(|key| options::KEYS.contains(&key.as_str())) {
        all.unset(key);
    }
    all
}
