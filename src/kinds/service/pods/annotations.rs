//! A pod's labels and annotations. Many of them tell the pod hook what to inject.

use super::resolver::Resolver;
use crate::{
    go::{self, Layout},
    inject::storage::can_load,
    json::{Json, only, union, without},
    object::{
        FieldPath, Mode, Obstacle, Scaler, keys, names, reasons,
        service::{Component, Role},
        uri::SCHEME_PLACEHOLDER,
        view::{Batcher, InferenceService, Int64, List, LoggerSpec, StringMap, Text},
    },
    plan::Context,
    text::quoted,
    workload::{SETTINGS, Workload, knative},
};
use serde_json::Value;

/// Returns the host at which ModelMesh serves the predictor, and the protocol that it speaks there.
pub fn mesh_address(service: InferenceService<'_>) -> Result<(String, &'static str), Obstacle> {
    let url = service.status().components().get("predictor").url().text();
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let host = rest.split('/').next().unwrap_or_default().to_owned();
    match scheme {
        "grpc" => Ok((host, "grpc-v2")),
        "http" | "https" => Ok((host, "v2")),
        _ => Err(Obstacle::new(
            reasons::CLUSTER_UNREADABLE,
            FieldPath::new("spec.predictor"),
            "is waiting for ModelMesh to serve it",
        )),
    }
}

/// Returns the annotations that a service passes on to its routes and its components.
pub fn shared_annotations(
    service: InferenceService<'_>,
    mode: Mode,
    cx: Context<'_>,
) -> Result<Value, Obstacle> {
    let mut all = passed_on(service.annotations(), cx)?;
    match mode {
        Mode::Standard => {}
        Mode::Knative => knative::check_initial_scale(&mut all, cx)?,
        Mode::ModelMesh => {
            let (host, protocol) = mesh_address(service)?;
            all.set(keys::PREDICTOR_HOST, host);
            all.set(keys::PREDICTOR_PROTOCOL, protocol);
        }
    }
    Ok(all)
}

pub fn passed_on(annotations: StringMap<'_>, cx: Context<'_>) -> Result<Value, Obstacle> {
    let config = cx.config.inference_service.get()?;
    Ok(without(
        annotations.json(),
        &config.service_annotation_disallowed_list,
    ))
}

fn for_logger(logger: LoggerSpec<'_>, all: &mut Value) {
    let joined = |list: List<'_, Text<'_>>| {
        list.is_set()
            .then(|| Vec::from_iter(list.json().items().iter().map(Json::text)).join(","))
    };
    all.set(keys::LOGGER, "true");
    all.set(keys::LOGGER_MODE, logger.mode().text());
    all.set_some(keys::LOGGER_URL, logger.url().get());
    all.set_some(keys::LOGGER_HEADERS, joined(logger.metadata_headers()));
    all.set_some(
        keys::LOGGER_ANNOTATIONS,
        joined(logger.metadata_annotations()),
    );
}

fn for_batcher(batcher: Batcher<'_>, all: &mut Value) {
    let number = |field: Int64<'_>| field.get().map(|number| number.to_string());
    all.set(keys::BATCHER, "true");
    all.set_some(keys::BATCHER_MAX_SIZE, number(batcher.max_batch_size()));
    all.set_some(keys::BATCHER_MAX_LATENCY, number(batcher.max_latency()));
}

fn for_model(predictor: Component<'_>, service: &str, all: &mut Value) -> Result<(), Obstacle> {
    let storage = predictor.model().storage();
    if storage.is_set() {
        all.set(keys::STORAGE_SPEC, "true");
        all.set_some(keys::STORAGE_SPEC_KEY, storage.key().get());
    }
    if storage.parameters().is_set() {
        let parameters = go::encode(storage.parameters().json(), &Layout::Plain);
        all.set(keys::STORAGE_SPEC_PARAMETERS, parameters);
    }
    if let Some(path) = storage.path().get() {
        if predictor.storage_uri().is_some() {
            let message = "cannot be combined with storage.path; keep one of them";
            return Err(Obstacle::new(
                reasons::STORAGE_UNAVAILABLE,
                predictor.storage_uri_path(),
                message,
            ));
        }
        let path = path.strip_prefix('/').unwrap_or(path);
        all.set(keys::SOURCE_URI, format!("{SCHEME_PLACEHOLDER}{path}"));
    }
    if predictor.is_multi_model() {
        all.set(keys::AGENT, "true");
        all.set(keys::AGENT_CONFIG_MAP, names::model_config(service));
        all.set(keys::AGENT_CONFIG_PATH, keys::MODEL_CONFIG_DIR);
        all.set(keys::AGENT_MODEL_DIR, keys::MODEL_DIR);
    }
    if predictor.storage_uri().is_some() {
        let name = predictor.view().storage_container_name().get();
        all.set_some(keys::STORAGE_CONTAINER, name);
    }
    let confidential = predictor.model().confidential();
    if confidential.enabled().is_on() {
        all.set(keys::CONFIDENTIAL, "true");
        all.set_some(
            keys::CONFIDENTIAL_RESOURCE,
            confidential.resource_id().get(),
        );
    }
    Ok(())
}

impl Resolver<'_> {
    /// Returns the annotations that the service passes on to a component, plus the annotations that
    /// tell the pod hook what to inject.
    pub fn annotations(&mut self, component: Component<'_>) -> Result<Value, Obstacle> {
        let shared = shared_annotations(self.service, self.mode, self.cx);
        let mut all = self.pass(shared)?.unwrap_or_default();
        if component.role == Role::Transformer && self.mode == Mode::ModelMesh {
            // KServe adds these only after it has made the transformer's annotations.
            all = without(&all, &[keys::PREDICTOR_HOST, keys::PREDICTOR_PROTOCOL]);
        }
        let spec = component.view();
        if spec.logger().is_set() {
            for_logger(spec.logger(), &mut all);
        }
        if spec.batcher().is_set() && component.role != Role::Explainer {
            for_batcher(spec.batcher(), &mut all);
        }
        if component.role == Role::Predictor {
            self.pass(for_model(component, self.service.name(), &mut all))?;
        }
        if let Some(uri) = component.storage_uri() {
            let loadable = can_load(uri, self.cx.config, self.cx.facts.catalog());
            self.pass(loadable.map_err(|obstacle| obstacle.at(component.storage_uri_path())))?;
            all.set(keys::SOURCE_URI, uri);
        }
        Ok(all)
    }

    /// Builds a workload from a pod spec by adding a name, labels and annotations. The component's
    /// labels and annotations override the service's, which override the runtime's.
    pub fn add_metadata(
        &mut self,
        component: Component<'_>,
        pod: Value,
        annotations: &Value,
        runtime_labels: &Value,
        runtime_annotations: &Value,
    ) -> Result<Workload, Obstacle> {
        let spec = component.view();
        let mut labels = union(&[runtime_labels, &self.out.labels, spec.labels().json()]);
        labels.set(keys::SERVICE, self.service.name());
        labels.set(keys::COMPONENT, component.role.as_str());
        let own = passed_on(spec.annotations(), self.cx)?;
        let annotations = union(&[runtime_annotations, annotations, &own]);
        if let (Mode::Standard, Err(class)) = (self.mode, Scaler::of(&annotations)) {
            let at = match own[keys::AUTOSCALER_CLASS] {
                Value::Null => FieldPath::annotation(keys::AUTOSCALER_CLASS),
                _ => component
                    .path()
                    .field("annotations")
                    .field(keys::AUTOSCALER_CLASS),
            };
            let message = format!("{} is not {}", quoted(class), Scaler::CHOICES);
            self.pass::<()>(Err(Obstacle::new(reasons::INVALID_ANNOTATION, at, message)))?;
        }
        let mut settings = only(component.spec, SETTINGS);
        // An explainer gets no agent for a batcher, so its Service must not lead to the agent.
        if component.role == Role::Explainer {
            settings.unset("batcher");
        }
        Ok(Workload {
            name: self.naming.workload(component, self.service.name()),
            labels,
            annotations,
            pod,
            settings,
            workers: None,
        })
    }
}
