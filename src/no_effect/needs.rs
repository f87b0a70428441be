//! The conditions under which a setting acts.

use super::{
    setting::{Need, WrittenSetting},
    situation::{Holder, Route, Situation},
};
use crate::{
    go::Quantity,
    json::Json,
    object::{
        Mode, Scaler, keys,
        options::INITIALIZER,
        service::{self, Role},
        view::{Art, Container, ExternalQuery, Metric, MetricTarget, RuntimeSpec, StringMap},
    },
    workload::{exposure, hpa, knative},
};
use serde_json::json;

pub const STANDARD: Need = Need::new("in Standard mode", |it, _| it.mode == Mode::Standard)
    .or("remove it, or use that mode");
pub const KNATIVE: Need = Need::new("in Knative mode", |it, _| it.mode != Mode::Standard)
    .or("remove it, or use that mode");
pub const MESH: Need = Need::new("in ModelMesh mode", |it, _| it.is_on_mesh());
pub const OWN_PODS: Need = Need::new(
    "for pods of the service's own, which a model in ModelMesh has not",
    |it, _| !it.is_on_mesh(),
)
.or("remove it, or set it in the runtime");

pub const SERVICE: Need = Need::new("on an InferenceService", |it, _| it.component().is_some());
pub const NO_CANARY: Need = Need::new("outside a canary", |it, _| !it.is_canary());
pub const NO_EXPLAINER: Need = Need::new("outside an explainer", |it, _| !it.is(Role::Explainer));
pub const STABLE_PREDICTOR: Need = Need::new(
    "in the stable predictor's logger, for every component",
    |it, _| it.is(Role::Predictor) && !it.is_canary(),
)
.or("move it there");
pub const SPLITS: Need = Need::new("on a service or its stable predictor", |it, _| {
    it.is(Role::Predictor) && !it.is_canary()
})
.or("move it there");
pub const ON_THE_OBJECT: Need =
    Need::new("in the object's own metadata", is_on_the_object).or("move it there");

fn is_on_the_object(it: &Situation<'_>, given: WrittenSetting<'_>) -> bool {
    [it.object.annotations(), it.object.labels()]
        .iter()
        .any(|own| std::ptr::eq(own.json(), given.siblings.json()))
}

pub const TRUE_OR_FALSE: Need = Need::new("as \"true\" or \"false\"", |_, given| {
    ["true", "false"].contains(&given.value.json().text())
})
.or("write it so");
pub const TRUTH_IN_ANY_CASE: Need = Need::new("as \"true\" or \"false\"", |_, given| {
    ["true", "false"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(given.value.json().text()))
})
.or("write it so");
pub const USER_ID: Need = Need::new("as a user id", |_, given| {
    given
        .value
        .json()
        .text()
        .parse::<i32>()
        .is_ok_and(|id| id >= 0)
})
.or("write a whole number of 0 or more");

// Scaling.

pub const HPA: Need = Need::new("with the autoscaler class hpa", |it, _| {
    it.scaler() == Some(Scaler::Hpa)
});
pub const KEDA: Need = Need::new("with the autoscaler class keda", |it, _| {
    it.scaler() == Some(Scaler::Keda)
})
.or("use that, or a Resource metric");
pub const SCALED: Need = Need::new("with an autoscaler of the class hpa or keda", |it, _| {
    !matches!(it.scaler(), Some(Scaler::None | Scaler::External))
})
.or("remove it, or use one of those");
pub const NOT_SCALED_ELSEWHERE: Need =
    Need::new("with another autoscaler class than external", |it, _| {
        it.scaler() != Some(Scaler::External)
    });
pub const ROOM: Need = Need::new(
    "with an autoscaler that has something to scale on",
    |it, given| {
        let is_fixed = given.value.json().as_i64() <= it.spec().min_replicas().get().or(Some(1));
        is_fixed || matches!(it.scaler(), None | Some(Scaler::Hpa | Scaler::Keda))
    },
)
.or("remove it, or use the class hpa or keda");
pub const FLOOR: Need = Need::new(
    "from 1 up with an HPA, which keeps at least 1 replica",
    |it, given| {
        let has_hpa = it.scaler().map_or(
            it.annotation(keys::KNATIVE_CLASS) == keys::KNATIVE_HPA,
            |scaler| scaler == Scaler::Hpa,
        );
        it.is_canary() || !has_hpa || *given.value.json() != 0
    },
)
.or("to scale to zero use the keda autoscaler class, or Knative's own autoscaler");
pub const SINGLE_METRIC: Need = Need::new(
    "in Knative mode, or for an HPA with no autoScaling",
    |it, _| match it.scaler() {
        None => true,
        Some(scaler) => scaler == Scaler::Hpa && it.spec().auto_scaling().is_missing(),
    },
)
.or("list the metric under autoScaling.metrics, with the class hpa or keda");
pub const READABLE_METRIC: Need = Need::new(
    "as cpu or memory with an HPA, which scales on cpu otherwise",
    |it, given| it.scaler().is_none() || ["cpu", "memory"].contains(&given.value.json().text()),
)
.or("use one of those");
pub const UTILIZATION: Need = Need::new(
    "as Utilization, since scaleTarget is never an amount",
    |_, given| given.value.json() == "Utilization",
)
.or("give the target under autoScaling.metrics");
pub const NO_SCALE_FIELD: Need = Need::new("with no scaleTarget or autoScaling", |it, _| {
    it.spec().scale_target().is_missing() && it.spec().auto_scaling().is_missing()
})
.or("remove it, and use scaleMetric and scaleTarget");
pub const PERCENTAGE: Need = Need::new("as a percentage", |_, given| {
    hpa::annotated_target(given.siblings.view()).is_some()
})
.or("write a whole number, or use scaleTarget");
pub const ANNOTATED_METRIC: Need = Need::new(
    "as cpu, or as memory with a target, and with no scaleMetric",
    |it, given| {
        let has_target = it.annotation(keys::AUTOSCALER_TARGET).is_set();
        it.spec().scale_metric().is_missing()
            && (given.value.json() == "cpu" || (given.value.json() == "memory" && has_target))
    },
)
.or("use scaleMetric and scaleTarget");
pub const WORKERS_OR_STANDARD: Need = Need::new("in Standard mode", |it, _| {
    // A multi-node predictor is refused without the autoscaler class annotation.
    it.mode == Mode::Standard || it.spec().worker_spec().is_set()
})
.or("use autoscaling.knative.dev/class");

fn is_of_type(given: WrittenSetting<'_>, wanted: &str) -> bool {
    given.siblings.view::<Metric<'_>>().r#type() == wanted
}

pub const RESOURCE: Need = Need::new("in a metric of the type Resource", |it, given| {
    it.scaler() == Some(Scaler::Hpa) || is_of_type(given, "Resource")
});
pub const EXTERNAL: Need = Need::new("in a metric of the type External", |_, given| {
    is_of_type(given, "External")
});
pub const POD_METRIC: Need = Need::new("in a metric of the type PodMetric", |_, given| {
    is_of_type(given, "PodMetric")
});

fn target_type<'a>(given: WrittenSetting<'a>) -> Option<&'a str> {
    given.siblings.view::<MetricTarget<'_>>().r#type().get()
}

pub const SHARE: Need = Need::new("with the type Utilization", |_, given| {
    let has_amount = given
        .siblings
        .view::<MetricTarget<'_>>()
        .average_value()
        .is_set();
    !has_amount || target_type(given).is_none_or(|kind| kind == "Utilization")
});
pub const AMOUNT: Need = Need::new("with the type AverageValue", |_, given| {
    match target_type(given) {
        None => given
            .siblings
            .view::<MetricTarget<'_>>()
            .average_utilization()
            .is_missing(),
        Some(kind) => kind == "AverageValue",
    }
})
.or("set that type, or remove it");
pub const PROMETHEUS: Need = Need::new("with the backend prometheus", |_, given| {
    given.siblings.view::<ExternalQuery<'_>>().backend() == "prometheus"
});

// Knative's annotations, which the fields of a component replace.

pub const KPA: Need = Need::new(
    "with Knative's own autoscaler, and not with its class for HPAs",
    |it, _| it.annotation(keys::KNATIVE_CLASS) != keys::KNATIVE_HPA,
);
pub const IS_MIN_REPLICAS: Need = Need::new(
    "through minReplicas, which always replaces it",
    |it, given| {
        given.value.json().text().parse() == Ok(it.spec().min_replicas().get().unwrap_or(1))
    },
)
.or("set that instead");
pub const NO_MAX_REPLICAS: Need = Need::new(
    "with no maxReplicas, and if the config passes it on",
    |it, given| {
        let most = it.spec().max_replicas().get().filter(|most| *most != 0);
        let hidden = it
            .cx
            .config
            .inference_service
            .get()
            .map(|it| &it.service_annotation_disallowed_list);
        let is_this = std::ptr::eq(
            given
                .siblings
                .view::<StringMap<'_>>()
                .get(keys::KNATIVE_MAX_SCALE)
                .json(),
            given.value.json(),
        );
        let is_hidden = is_this
            && it.component().is_some()
            && hidden.is_ok_and(|all| all.iter().any(|key| key == keys::KNATIVE_MAX_SCALE));
        most.map_or(!is_hidden, |most| {
            given.value.json().text().parse() == Ok(most)
        })
    },
)
.or("set maxReplicas instead");
pub const NO_SCALE_TARGET: Need = Need::new("with no scaleTarget", |it, given| {
    it.spec()
        .scale_target()
        .get()
        .is_none_or(|target| given.value.json().text().parse() == Ok(target))
});
pub const NO_SCALE_METRIC: Need = Need::new("with no scaleMetric", |it, given| {
    it.spec()
        .scale_metric()
        .get()
        .is_none_or(|metric| given.value.json() == metric)
});
pub const INITIAL_SCALE: Need = Need::new(
    "as a whole number, and as 0 only with Knative's allow-zero-initial-scale",
    |it, given| {
        let mut alone = json!({keys::KNATIVE_INITIAL_SCALE: given.value.json()});
        let is_unknown = knative::check_initial_scale(&mut alone, it.cx).is_err();
        is_unknown || alone[keys::KNATIVE_INITIAL_SCALE].is_set() || !is_on_the_object(it, given)
    },
)
.or("change it, or ask the cluster's administrator to allow that");

// The pod.

pub const HAS_CONCURRENCY: Need = Need::new(
    "in Knative mode, or as the workers of a transformer or an explainer",
    |it, _| it.mode != Mode::Standard || !it.is(Role::Predictor),
);
pub const HAS_TIMEOUT: Need = Need::new(
    "in Knative mode, or on an HTTPRoute with timeouts",
    |it, _| {
        let are_off = it
            .cx
            .config
            .ingress
            .get()
            .is_ok_and(|config| config.disable_http_route_timeout);
        it.mode != Mode::Standard || (it.route() == Route::Gateway && !are_off)
    },
)
.or("remove it, and set the timeout with an annotation of your ingress controller");
pub const LOADS: Need = Need::new("with a model to load", |it, _| {
    it.is_canary() || it.uris().next().is_some()
});
pub const DOWNLOADS: Need = Need::new("with a model that is downloaded", |it, _| {
    it.is_canary() || it.is_on_mesh() || it.downloads()
});
pub const INITIALIZED: Need = Need::new(
    "with a model that a storage initializer fetches",
    |it, _| it.is_canary() || it.downloads() || it.uris().any(|uri| uri.starts_with("oci+fetch")),
);
pub const HAS_URI: Need = Need::new("with a storageUri or storageUris", |it, _| {
    it.is_canary() || it.uris().any(|uri| !uri.is_empty())
});
pub const HAS_WORKERS: Need = Need::new("with a workerSpec", |it, _| {
    it.spec().worker_spec().is_set()
});
pub const NO_IMAGE: Need = Need::new("with no image beside it", |it, given| {
    let art: Art<'_> = given.siblings.view();
    // The mutating hook fills in the config's default version, so that draws no warning.
    let is_default = it
        .cx
        .config
        .explainers
        .get()
        .is_ok_and(|config| given.value.json() == &config.art.default_image_version);
    art.image().is_missing() || is_default
})
.or("put the version in the image's tag");
pub const HAS_GPU: Need = Need::new(
    "for a container with nvidia.com/gpu among its limits",
    |it, _| {
        it.rendered.is_none_or(|workload| {
            workload
                .pod()
                .containers()
                .iter()
                .any(Container::has_nvidia_gpu)
        })
    },
)
.or("add that, or remove it");
pub const PROXY: Need = Need::new(
    "in Knative mode, whose proxy serves the metrics",
    |it, given| it.mode != Mode::Standard || given.value.json() == "false",
)
.or("remove it, and set prometheus.io/port and prometheus.io/path");
pub const INGRESS: Need = Need::new("on an Ingress, which this service does not get", |it, _| {
    it.route() == Route::Ingress
})
.or("remove it, and configure the gateway that it is reached through");
pub const HTTP_ROUTE: Need = Need::new(
    "on an HTTPRoute, which this object does not get",
    |it, _| it.route() == Route::Gateway,
)
.or(
    "remove it; an Ingress takes kserve-usher/ingress-class, and a graph needs kserve-usher/expose",
);
pub const OWN_INGRESS: Need = Need::new(
    "on an Ingress, which this object does not get",
    |it, _| it.route() == Route::Ingress,
)
.or("remove it; an HTTPRoute takes kserve-usher/gateways, and a graph needs kserve-usher/expose");
pub const ENTRY: Need = Need::new(
    "on the object, or on the component that requests reach first",
    |it, given| is_on_the_object(it, given) || it.is(service::entry(it.object.json()).role),
)
.or("move it there");
pub const ROUTABLE: Need = Need::new(
    "where the config makes routes, and with no label that makes it private",
    |it, given| given.value.json() == "false" || it.route() != Route::None,
);
pub const PASSED_ON: Need = Need::new("if the config passes it on to the pod", |it, given| {
    let marks = given.siblings.view::<StringMap<'_>>();
    let config = it.cx.config.inference_service.get();
    let mut listed = config
        .iter()
        .flat_map(|it| &it.service_annotation_disallowed_list);
    !listed.any(|key| std::ptr::eq(marks.get(key).json(), given.value.json()))
})
.or("have it taken out of serviceAnnotationDisallowedList");
pub const ABOVE_REQUEST: Need =
    Need::new("at or above its request, to which it rises", |it, given| {
        let marks = given.siblings.view::<StringMap<'_>>();
        let is_given = |key| std::ptr::eq(marks.get(key).json(), given.value.json());
        let own = INITIALIZER.iter().find(|pair| is_given(pair.limit.key));
        let request = own.and_then(|pair| Quantity::of(it.annotation(pair.request.key).json()));
        let both = request.zip(Quantity::of(given.value.json()));
        both.is_none_or(|(request, limit)| request <= limit)
    })
    .or("raise it, or lower the request");
pub const PROTOCOL_V1: Need = Need::new("on calls of the protocol v1", |it, _| {
    !it.spec().model().protocol_version().text().contains("v2")
})
.or("remove it, and let the server batch");
pub const LOCAL_MODELS: Need = Need::new("where the config's localModel is enabled", |it, _| {
    it.cx
        .config
        .local_model
        .get()
        .is_ok_and(|config| config.enabled)
});
pub const CLUSTER_LOCAL: Need = Need::new(
    "as cluster-local, so the service is published",
    |_, given| {
        // OpenShift's KServe takes `exposed` for the opposite of `cluster-local`.
        ["exposed", "", keys::CLUSTER_LOCAL].contains(&given.value.json().text())
    },
)
.or("write it so");
pub const WHOLE_OR_KNATIVE: Need = Need::new(
    "in the object's own labels in Standard mode",
    |it, given| {
        it.mode != Mode::Standard || is_on_the_object(it, given) || it.route() == Route::None
    },
)
.or("move it there");

// Runtimes.

fn is_multi_model(it: &Situation<'_>) -> bool {
    matches!(it.holder, Holder::Runtime)
        && it
            .object
            .any_spec()
            .view::<RuntimeSpec<'_>>()
            .multi_model()
            .is_on()
}

pub const MULTI_MODEL: Need = Need::new("in a runtime for ModelMesh", |it, _| is_multi_model(it))
    .or("remove it, or set multiModel");
pub const SINGLE_MODEL: Need = Need::new("in a runtime that is not for ModelMesh", |it, _| {
    !is_multi_model(it)
});
pub const NOT_PASSED_ON: Need = Need::new(
    "in a service, since KServe passes no runtime's on",
    |_, given| *given.value.json() == false,
)
.or("set it in the service's predictor");

// The config.

pub const PATHS: Need = Need::new(
    "with Istio in Knative mode, or on an HTTPRoute with rawDeployment.pathRewriteTarget",
    |it, _| {
        let ingress = it.cx.config.ingress.get();
        let is_set = ingress.as_ref().is_ok_and(|it| it.path.is_some());
        match it.route() {
            _ if !is_set || it.component().is_none() => true,
            Route::None | Route::KnativeAlone | Route::VirtualService => true,
            Route::Gateway => ingress.is_ok_and(|it| it.rewrite().is_some()),
            Route::Ingress => ingress.is_ok_and(|it| it.ingress_path.is_some()),
            Route::Knative => false,
        }
    },
)
.or("call the service at its host");
pub const STRIPPED: Need = Need::new(
    "with an annotation that has the Ingress controller strip the prefix",
    |it, _| {
        let is_set = it
            .cx
            .config
            .ingress
            .get()
            .is_ok_and(|it| it.ingress_path.is_some());
        let has_path = is_set && it.component().is_some() && it.route() == Route::Ingress;
        !has_path || exposure::strips_prefix(it.object.annotations(), it.cx.config)
    },
)
.or("add your controller's, or call the service at its host");
pub const FURTHER_DOMAINS: Need = Need::new(
    "on routes that usher makes, which in Knative mode needs Istio",
    |it, _| {
        let is_set = it
            .cx
            .config
            .ingress
            .get()
            .is_ok_and(|config| !config.additional_ingress_domains.is_empty());
        !is_set || it.route() != Route::Knative
    },
)
.or("use a DomainMapping of Knative's");
pub const STANDARD_BY_DEFAULT: Need = Need::new("where the default mode is Standard", |it, _| {
    let Ok(deploy) = it.cx.config.deploy.get() else {
        return true;
    };
    let rollout = &deploy.deployment_rollout_strategy.default_rollout;
    let is_set = !rollout.max_surge.is_empty() || !rollout.max_unavailable.is_empty();
    !is_set
        || it.mode != Mode::Standard
        || deploy.mode == Some(Mode::Standard)
        || it.spec().deployment_strategy().is_set()
})
.or("set deploymentStrategy in the service");
