//! From a service's components to their pods. This is the part of rendering that can fail, and
//! admission tries it.

use super::{
    multinode, predictor,
    resolver::{Resolved, Resolver, invalid, pod_of},
};
use crate::{
    go::{self, Layout, merge},
    inject::{self, storage_spec::StorageSpec, volumes::Source},
    json::{
        Json, only,
        size::{Budget, Size},
        union, without,
    },
    object::{
        FieldPath, Findings, Mode, Obstacle, Scaler,
        container::ContainerJson,
        keys,
        legacy::modernize,
        names,
        obstacle::TOO_LARGE,
        service::{self, Component, MODEL_FIELDS, Role},
        uri::SCHEME_PLACEHOLDER,
    },
    plan::Context,
    text::quoted,
    workload::{SETTINGS, Workload, knative},
};
use serde_json::{Value, json};

pub const MOST_CANARIES: usize = 100;
/// A workload's labels and annotations go on its Deployment, its pods, its Service and its
/// autoscaler.
const COPIES_OF_MARKS: usize = 4;

pub fn resolve(service: &Value, mode: Mode, cx: Context<'_>) -> Resolved {
    let out = Resolved {
        labels: service["metadata"]["labels"].clone(),
        runtime: None,
        components: Vec::new(),
        obstacle: None,
        canaries: Vec::new(),
        oddities: Findings::default(),
    };
    let mut resolver = Resolver {
        service,
        mode,
        cx,
        out,
        budget: Budget::new(Size::RENDERED),
    };
    resolver.out.obstacle = resolver.all().err();
    // The budget is the whole object's, so no part of an object that is over it is made.
    if let Err(excess) = resolver.budget.check() {
        resolver.out.components.clear();
        resolver.out.canaries.clear();
        resolver.out.obstacle = Some(excess.into());
    }
    resolver.out
}

fn replicas_of_canary(stable: &Value, canary: &Value) -> i64 {
    let share = stable["minReplicas"]
        .as_i64()
        .unwrap_or(1)
        .saturating_mul(canary["trafficPercent"].as_i64().unwrap_or(0));
    canary["predictor"]["minReplicas"]
        .as_i64()
        .unwrap_or(share.saturating_add(99) / 100)
}

/// The host at which ModelMesh serves the predictor, and the protocol that it speaks there.
fn mesh_address(service: &Value) -> Result<(String, &'static str), Obstacle> {
    let url = service["status"]["components"]["predictor"]["url"].text();
    match url.split_once("://").map(|(scheme, rest)| {
        (
            scheme,
            rest.split('/').next().unwrap_or_default().to_owned(),
        )
    }) {
        Some(("grpc", host)) => Ok((host, "grpc-v2")),
        Some(("http" | "https", host)) => Ok((host, "v2")),
        _ => Err(Obstacle::new(
            Obstacle::UNKNOWN_FACT,
            FieldPath::new("spec.predictor"),
            "is waiting for ModelMesh to serve it",
        )),
    }
}

/// The annotations that a service passes on to its routes and its components.
pub fn shared_annotations(service: &Value, mode: Mode, cx: Context<'_>) -> Result<Value, Obstacle> {
    let hidden = &cx
        .config
        .inference_service
        .get()?
        .service_annotation_disallowed_list;
    let mut all = without(&service["metadata"]["annotations"], hidden);
    match mode {
        Mode::Standard => {}
        Mode::Knative => knative::check_initial_scale(&mut all, cx)?,
        Mode::ModelMesh => {
            let (host, protocol) = mesh_address(service)?;
            all.extend_with(
                &json!({keys::PREDICTOR_HOST: host, keys::PREDICTOR_PROTOCOL: protocol}),
            );
        }
    }
    Ok(all)
}

impl Resolver<'_> {
    fn all(&mut self) -> Result<(), Obstacle> {
        Size::of(&self.service["spec"]).within(Size::RENDERED)?;
        if self.mode != Mode::ModelMesh {
            self.predictors()?;
        } else if self.service["spec"]["transformer"].is_null() {
            return Ok(());
        }
        for role in [Role::Transformer, Role::Explainer] {
            if let Some(written) = service::component(self.service, role) {
                let spec = go::normalized(written.spec.clone());
                let workload = self.workload(Component {
                    spec: &spec,
                    ..written
                })?;
                self.out.components.push((role, workload));
            }
        }
        Ok(())
    }

    fn predictors(&mut self) -> Result<(), Obstacle> {
        let mut spec = go::normalized(self.service["spec"]["predictor"].clone());
        // An object that was stored while no hook was registered.
        if spec["model"].is_null() {
            modernize(&mut spec);
        }
        let mut stable = self.predictor(&mut spec, None)?;
        let canaries = if self.mode == Mode::Standard {
            self.service["spec"]["canary"].items()
        } else {
            &[]
        };
        if canaries.len() > MOST_CANARIES {
            return Err(Obstacle::new(
                TOO_LARGE,
                FieldPath::new("spec.canary"),
                format!("has more than {MOST_CANARIES} entries; remove some"),
            ));
        }
        let mut taken = 0_i64;
        for (index, canary) in canaries.iter().enumerate() {
            let replicas = replicas_of_canary(&spec, canary);
            taken = taken.saturating_add(replicas);
            // It starts as a copy of the stable predictor, whatever it keeps of that.
            self.budget.spend(Size::of(&spec))?;
            let workload = self.canary(&spec, canary, index);
            self.budget.check()?;
            self.out.canaries.push(workload.map(|workload| Workload {
                settings: json!({"minReplicas": replicas}),
                ..workload
            }));
        }
        if let Some(wanted) = spec["minReplicas"]
            .as_i64()
            .filter(|_| !self.out.canaries.is_empty())
        {
            stable
                .settings
                .set("minReplicas", wanted.saturating_sub(taken).max(1));
        }
        self.out.components.push((Role::Predictor, stable));
        Ok(())
    }

    /// A canary inherits the stable predictor as it was resolved, its runtime included.
    fn canary(
        &mut self,
        stable: &Value,
        canary: &Value,
        index: usize,
    ) -> Result<Workload, Obstacle> {
        let kept = (self.out.labels.clone(), self.out.runtime.clone());
        let own = go::normalized(canary["predictor"].clone());
        let written_model = &self.service["spec"]["predictor"]["model"];
        let mut attempt = |stable: &Value| {
            let mut spec = without(stable, &["workerSpec"]);
            merge::inherit(&mut spec, &own);
            // Otherwise the stable predictor's download would take the place of the canary's own.
            if (Component {
                role: Role::Predictor,
                spec: &spec,
                canary: Some(index),
            })
            .storage_uri()
            .is_some()
            {
                spec.unset("storageUris");
            }
            self.predictor(&mut spec, Some(index))
        };
        let workload = attempt(stable).or_else(|obstacle| {
            // A runtime that was only selected for the stable model need not fit the canary's.
            let mut written = stable.clone();
            written.set_some("model", go::normalized(written_model.clone()));
            if obstacle.reason == "NoSupportingRuntime" {
                attempt(&written)
            } else {
                Err(obstacle)
            }
        });
        (self.out.labels, self.out.runtime) = kept;
        workload
    }

    fn predictor(&mut self, spec: &mut Value, canary: Option<usize>) -> Result<Workload, Obstacle> {
        let view = Component {
            role: Role::Predictor,
            spec,
            canary,
        };
        let at = view.path();
        let annotations = self.annotations(view)?;
        let runtime = spec["model"]
            .is_set()
            .then(|| predictor::select(self, spec, &at))
            .transpose()?;
        let view = Component {
            role: Role::Predictor,
            spec,
            canary,
        };
        let mut pod = match runtime {
            Some(runtime) => predictor::pod(self, view, runtime)?,
            None if view.custom_index().is_some() => pod_of(spec),
            None => {
                return Err(invalid(
                    at,
                    format!(
                        "needs a model, or a container named {}",
                        keys::MODEL_CONTAINER
                    ),
                ));
            }
        };
        pod.each("containers")
            .iter_mut()
            .for_each(|container| container.set_env("INFERENCE_SERVICE_NAME", self.service.name()));
        let inherited = runtime.map_or(&Value::Null, |runtime| &runtime.spec);
        let mut workload = self.dress(
            view,
            pod,
            &annotations,
            &inherited["labels"],
            &self.passed_on(&inherited["annotations"])?,
        )?;
        if spec["workerSpec"].is_set() {
            let inherited = &inherited["workerSpec"];
            let mut workers = self.dress(
                view,
                Value::Null,
                &annotations,
                &inherited["labels"],
                &inherited["annotations"],
            )?;
            multinode::split(self, view, runtime, &mut workload, &mut workers)?;
            self.finish(view, &mut workers)?;
            workload.workers = Some(Box::new(workers));
        }
        self.finish(view, &mut workload)?;
        Ok(workload)
    }

    /// A transformer or an explainer: a container that is told where the predictor is.
    fn workload(&mut self, component: Component<'_>) -> Result<Workload, Obstacle> {
        let annotations = self.annotations(component)?;
        let name = self.service.name();
        let mut pod = pod_of(component.spec);
        let (host, protocol) = match component.role {
            Role::Transformer if self.mode == Mode::ModelMesh => {
                mesh_address(self.service).map(|(host, protocol)| (host, Some(protocol)))?
            }
            _ => (
                format!(
                    "{}.{}",
                    service::predictor(self.service).workload_name(name),
                    self.service.namespace()
                ),
                None,
            ),
        };
        let workers = component.spec["containerConcurrency"]
            .as_i64()
            .map(|workers| workers.to_string());
        if component.server().is_set() {
            pod.set(
                "containers",
                [self.art(component, &host, workers.as_deref())?],
            );
        }
        let Some(container) = pod.each("containers").first_mut() else {
            return Err(invalid(
                component.path().field("containers"),
                "needs a container",
            ));
        };
        if component.server().is_null() {
            let flags = [
                ("--protocol", protocol),
                ("--model_name", Some(name)),
                ("--predictor_host", Some(&host)),
                ("--http_port", Some("8080")),
                ("--workers", workers.as_deref()),
            ];
            for (flag, value) in flags {
                let given = container.has_flag(flag);
                let forced = flag == "--http_port" && component.role == Role::Explainer;
                if given && forced {
                    let at = component.path().field("containers").index(0).field("args");
                    self.out.oddities.warn(
                        at,
                        "--http_port 8080 is always added after these; remove yours and listen \
                         on 8080",
                    );
                }
                if let Some(value) = value.filter(|_| !given || forced) {
                    container.list("args").extend([flag.into(), value.into()]);
                }
            }
        }
        if component.role == Role::Transformer {
            container.set_env("INFERENCE_SERVICE_NAME", name);
        }
        let mut workload = self.dress(component, pod, &annotations, &Value::Null, &Value::Null)?;
        self.finish(component, &mut workload)?;
        Ok(workload)
    }

    fn art(
        &mut self,
        component: Component<'_>,
        host: &str,
        workers: Option<&str>,
    ) -> Result<Value, Obstacle> {
        let art = component.server();
        let mut args = vec!["--model_name", self.service.name(), "--http_port", "8080"];
        let flags = [
            (
                "--predictor_host",
                Some(host).filter(|_| !art.has_flag("--predictor_host")),
            ),
            ("--workers", workers.filter(|_| !art.has_flag("--workers"))),
            (
                "--storage_uri",
                component.storage_uri().map(|_| keys::MODEL_DIR),
            ),
            ("--adversary_type", Some(art["type"].text())),
        ];
        args.extend(
            flags
                .into_iter()
                .filter_map(|(flag, value)| Some([flag, value?]))
                .flatten(),
        );
        let mut args: Vec<Value> = args.into_iter().map(Value::from).collect();
        args.extend(
            art["config"]
                .entries()
                .flat_map(|(key, value)| [format!("--{key}").into(), value.clone()]),
        );
        let own = art["args"].items();
        if !own.is_empty() {
            let at = component.path().field("art").field("args");
            self.out.oddities.warn(
                at,
                "are passed twice, as KServe passes them; use config to pass a flag once",
            );
        }
        args.extend([own, own].concat());
        let mut container = without(art, MODEL_FIELDS);
        if container["image"].is_null() {
            let config = &self.cx.config.explainers.get()?.art;
            let version = art["runtimeVersion"]
                .as_str()
                .unwrap_or(&config.default_image_version);
            container.set("image", format!("{}:{version}", config.image));
        }
        container.set("name", keys::MODEL_CONTAINER);
        container.set("args", args);
        Ok(container)
    }

    fn passed_on(&self, annotations: &Value) -> Result<Value, Obstacle> {
        Ok(without(
            annotations,
            &self
                .cx
                .config
                .inference_service
                .get()?
                .service_annotation_disallowed_list,
        ))
    }

    /// The service's annotations, and those that tell the pod hook what the component needs.
    fn annotations(&self, component: Component<'_>) -> Result<Value, Obstacle> {
        let mut all = shared_annotations(self.service, self.mode, self.cx)?;
        if component.role == Role::Transformer && self.mode == Mode::ModelMesh {
            // KServe adds these only after it has made the transformer's marks.
            all = without(&all, &[keys::PREDICTOR_HOST, keys::PREDICTOR_PROTOCOL]);
        }
        let logger = &component.spec["logger"];
        let batcher = &component.spec["batcher"];
        let joined = |list: &Value| {
            list.as_array()
                .map(|items| items.iter().map(Json::text).collect::<Vec<_>>().join(","))
        };
        if logger.is_set() {
            all.set(keys::LOGGER, "true");
            all.set(keys::LOGGER_MODE, logger["mode"].text());
            all.set_some(keys::LOGGER_URL, logger["url"].clone());
            all.set_some(keys::LOGGER_HEADERS, joined(&logger["metadataHeaders"]));
            all.set_some(
                keys::LOGGER_ANNOTATIONS,
                joined(&logger["metadataAnnotations"]),
            );
        }
        if batcher.is_set() && component.role != Role::Explainer {
            all.set(keys::BATCHER, "true");
            all.set_some(
                keys::BATCHER_MAX_SIZE,
                batcher["maxBatchSize"]
                    .as_i64()
                    .map(|size| size.to_string()),
            );
            all.set_some(
                keys::BATCHER_MAX_LATENCY,
                batcher["maxLatency"]
                    .as_i64()
                    .map(|latency| latency.to_string()),
            );
        }
        if component.role == Role::Predictor {
            self.predictor_annotations(component, &mut all)?;
        }
        if let Some(uri) = component.storage_uri() {
            self.cx
                .facts
                .catalog()
                .can_load(uri)
                .map_err(|obstacle| obstacle.at(component.storage_uri_path()))?;
            all.set(keys::SOURCE_URI, uri);
        }
        Ok(all)
    }

    fn predictor_annotations(
        &self,
        predictor: Component<'_>,
        all: &mut Value,
    ) -> Result<(), Obstacle> {
        let storage = &predictor.server()["storage"];
        let confidential = &predictor.server()["confidential"];
        if storage.is_set() {
            all.set(keys::STORAGE_SPEC, "true");
            all.set_some(keys::STORAGE_SPEC_KEY, storage["key"].clone());
            let parameters = storage
                .get("parameters")
                .map(|parameters| go::encode(parameters, &Layout::Plain));
            all.set_some(keys::STORAGE_SPEC_PARAMETERS, parameters);
        }
        if let Some(path) = storage["path"].as_str() {
            if predictor.storage_uri().is_some() {
                let message = "cannot be combined with storage.path; keep one of them";
                return Err(Obstacle::new(
                    "StorageUnavailable",
                    predictor.storage_uri_path(),
                    message,
                ));
            }
            all.set(
                keys::SOURCE_URI,
                format!(
                    "{SCHEME_PLACEHOLDER}{}",
                    path.strip_prefix('/').unwrap_or(path)
                ),
            );
        }
        if predictor.is_multi_model() {
            all.set(keys::AGENT, "true");
            all.set(
                keys::AGENT_CONFIG_MAP,
                names::model_config(self.service.name()),
            );
            all.set(keys::AGENT_CONFIG_PATH, keys::MODEL_CONFIG_DIR);
            all.set(keys::AGENT_MODEL_DIR, keys::MODEL_DIR);
        }
        if predictor.storage_uri().is_some() {
            all.set_some(
                keys::STORAGE_CONTAINER,
                predictor.spec["storageContainerName"].clone(),
            );
        }
        if confidential["enabled"] == true {
            all.set(keys::CONFIDENTIAL, "true");
            all.set_some(
                keys::CONFIDENTIAL_RESOURCE,
                confidential["resourceId"].clone(),
            );
        }
        Ok(())
    }

    /// Names a pod and gives it its marks: the runtime's, under the service's, under the
    /// component's.
    fn dress(
        &self,
        component: Component<'_>,
        pod: Value,
        annotations: &Value,
        runtime_labels: &Value,
        runtime_annotations: &Value,
    ) -> Result<Workload, Obstacle> {
        let mut labels = union(&[runtime_labels, &self.out.labels, &component.spec["labels"]]);
        labels.set(keys::SERVICE, self.service.name());
        labels.set(keys::COMPONENT, component.role.as_str());
        let annotations = union(&[
            runtime_annotations,
            annotations,
            &self.passed_on(&component.spec["annotations"])?,
        ]);
        if let (Mode::Standard, Err(class)) = (self.mode, Scaler::of(&annotations)) {
            let at = component
                .path()
                .field("annotations")
                .field(keys::AUTOSCALER_CLASS);
            return Err(Obstacle::new(
                "InvalidAnnotation",
                at,
                format!("{} is not {}", quoted(class), Scaler::CHOICES),
            ));
        }
        let name = component.workload_name(self.service.name());
        Ok(Workload {
            name,
            labels,
            annotations,
            pod,
            settings: only(component.spec, SETTINGS),
            workers: None,
        })
    }

    /// Gives a workload its storage, and pays for all of it.
    fn finish(
        &mut self,
        component: Component<'_>,
        workload: &mut Workload,
    ) -> Result<(), Obstacle> {
        let attached = self.attach_storage(component, workload);
        let marks = Size::of(&workload.labels) + Size::of(&workload.annotations);
        self.budget.spend(
            Size::of(&workload.pod) + Size::of(&workload.settings) + marks * COPIES_OF_MARKS,
        )?;
        attached
    }

    fn attach_storage(
        &self,
        component: Component<'_>,
        workload: &mut Workload,
    ) -> Result<(), Obstacle> {
        let entries = component.spec["storageUris"].items().iter();
        let source = |entry| {
            let entry: &Value = entry;
            Source {
                uri: entry["uri"].text(),
                path: entry["mountPath"].filled().unwrap_or(keys::MODEL_DIR),
            }
        };
        let sources: Vec<_> = entries.map(source).collect();
        if sources.is_empty() {
            return Ok(());
        }
        let predictor = if component.role == Role::Predictor {
            component
        } else {
            service::predictor(self.service)
        };
        let storage = &predictor.server()["storage"];
        let parameters = storage["parameters"]
            .entries()
            .map(|(key, value)| (key.to_owned(), value.text().to_owned()));
        let key = storage["key"]
            .as_str()
            .filter(|_| storage["parameters"].is_set());
        let spec = key.map(|key| StorageSpec {
            key: key.to_owned(),
            parameters: parameters.collect(),
        });
        let cx = inject::Context {
            namespace: self.service.namespace(),
            labels: &workload.labels,
            annotations: &workload.annotations,
            config: self.cx.config,
            facts: self.cx.facts,
        };
        let container = component.spec["storageContainerName"].filled();
        inject::storage::several(&mut workload.pod, &sources, container, spec.as_ref(), &cx)
            .map_err(|obstacle| obstacle.at(component.path().field("storageUris")))
    }
}
