//! Resolves the pods of each of a service's components in turn, and those of its canaries.

use super::{
    annotations::passed_on,
    multinode, predictor,
    resolver::{Resolved, Resolver, Survey, invalid, pod_of},
};
use crate::{
    facts::runtime::Runtime,
    go::{self, merge},
    json::{
        Json,
        size::{Budget, Size},
        without,
    },
    object::{
        FieldPath, Findings, Mode, Obstacle,
        container::ContainerJson,
        keys,
        legacy::modernize,
        naming::Naming,
        reasons,
        service::{self, Component, Role},
        view::{Canary, InferenceService, Object, PredictorSpec, RuntimeSpec},
    },
    plan::Context,
    workload::Workload,
};
use serde_json::{Value, json};
use std::sync::LazyLock;

pub const MOST_CANARIES: usize = 100;

/// A stand-in for a runtime that is missing, so that what the user wrote can still be judged.
static NO_RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let server = json!({"name": keys::MODEL_CONTAINER, "image": "unknown"});
    Runtime::new(&json!({"spec": {"containers": [server]}}))
});

pub fn resolve(naming: Naming, service: &Value, mode: Mode, cx: Context<'_>) -> Resolved {
    run(naming, service, mode, cx, None).out
}

/// Resolves as many of a service's pods as it can, and collects the obstacles instead of stopping
/// at the first.
pub fn survey<'a>(service: &'a Value, mode: Mode, cx: Context<'a>) -> (Resolved, Survey<'a>) {
    let resolver = run(
        Naming::default(),
        service,
        mode,
        cx,
        Some(Survey::default()),
    );
    (resolver.out, resolver.survey.unwrap_or_default())
}

fn run<'a>(
    naming: Naming,
    service: &'a Value,
    mode: Mode,
    cx: Context<'a>,
    survey: Option<Survey<'a>>,
) -> Resolver<'a> {
    let out = Resolved {
        labels: Object::of(service).labels().json().clone(),
        runtime: None,
        components: Vec::new(),
        obstacle: None,
        canaries: Vec::new(),
        oddities: Findings::default(),
    };
    let mut resolver = Resolver {
        service: InferenceService::of(service),
        mode,
        naming,
        cx,
        out,
        budget: Budget::new(Size::RENDERED),
        survey,
    };
    resolver.out.obstacle = resolver.all().err();
    // The size budget covers the whole service, so none of its pods are made once it is exceeded.
    if let Err(excess) = resolver.budget.check() {
        resolver.out.components.clear();
        resolver.out.canaries.clear();
        resolver.out.obstacle = Some(excess.into());
    }
    resolver
}

/// Returns a canary's own `minReplicas`, or else its traffic share of the stable predictor's
/// `minReplicas`, rounded up.
fn replicas_of_canary(stable: PredictorSpec<'_>, canary: Canary<'_>) -> i64 {
    let percent = canary.traffic_percent().get().unwrap_or(0);
    let share = stable
        .min_replicas()
        .get()
        .unwrap_or(1)
        .saturating_mul(percent);
    let own = canary.predictor().min_replicas().get();
    own.unwrap_or(share.saturating_add(99) / 100)
}

impl Resolver<'_> {
    fn all(&mut self) -> Result<(), Obstacle> {
        let spec = self.service.spec();
        Size::of(spec.json()).within(Size::RENDERED)?;
        if self.mode != Mode::ModelMesh {
            let outcome = self.predictors();
            self.pass(outcome)?;
        } else if spec.transformer().is_missing() {
            return Ok(());
        }
        for role in [Role::Transformer, Role::Explainer] {
            if let Some(written) = service::component(self.service.json(), role) {
                let spec = go::normalized(written.spec.clone());
                let workload = self.companion(Component {
                    spec: &spec,
                    ..written
                });
                let workload = self.pass(workload)?;
                self.out
                    .components
                    .extend(workload.map(|workload| (role, workload)));
            }
        }
        Ok(())
    }

    fn predictors(&mut self) -> Result<(), Obstacle> {
        let written = self.service.spec();
        let mut spec = go::normalized(written.predictor().json().clone());
        // A service that was stored while no hook was registered may still use a legacy key.
        if written.predictor().model().is_missing() {
            modernize(&mut spec);
        }
        let stable = self.predictor(&mut spec, None)?;
        let mut canaries = Vec::new();
        if self.mode == Mode::Standard {
            canaries.extend(written.canary().iter().take(MOST_CANARIES + 1));
        }
        if canaries.len() > MOST_CANARIES {
            let message = format!("has more than {MOST_CANARIES} entries; remove some");
            return Err(Obstacle::new(
                reasons::TOO_LARGE,
                FieldPath::new("spec.canary"),
                message,
            ));
        }
        for (index, canary) in canaries.iter().enumerate() {
            let replicas = replicas_of_canary(written.predictor(), *canary);
            // A canary starts as a copy of the stable predictor, so it costs that much even if it
            // keeps little.
            self.budget.spend(Size::of(&spec))?;
            let workload = self.canary(&spec, *canary, index);
            self.budget.check()?;
            let settings = json!({"minReplicas": replicas});
            self.out.canaries.push(workload.map(|workload| Workload {
                settings,
                ..workload
            }));
        }
        self.out.components.push((Role::Predictor, stable));
        Ok(())
    }

    /// Resolves a canary's pods. A canary inherits the stable predictor as it was resolved, its
    /// runtime included.
    fn canary(
        &mut self,
        stable: &Value,
        canary: Canary<'_>,
        index: usize,
    ) -> Result<Workload, Obstacle> {
        let labels = self.out.labels.clone();
        let runtime = self.out.runtime.clone();
        let own = go::normalized(canary.predictor().json().clone());
        let written_model = self.service.spec().predictor().model().json();
        let mut attempt = |stable: &Value| {
            let mut spec = without(stable, &["workerSpec"]);
            merge::inherit(&mut spec, &own);
            // Otherwise the stable predictor's download would take the place of the canary's own.
            if as_predictor(&spec, Some(index)).storage_uri().is_some() {
                spec.unset("storageUris");
            }
            self.predictor(&mut spec, Some(index))
        };
        let workload = match attempt(stable) {
            // A runtime that was only selected for the stable model need not fit the canary's.
            Err(obstacle) if obstacle.reason == reasons::NO_SUPPORTING_RUNTIME => {
                let mut written = stable.clone();
                written.set_some("model", go::normalized(written_model.clone()));
                attempt(&written)
            }
            outcome => outcome,
        };
        self.out.labels = labels;
        self.out.runtime = runtime;
        workload
    }

    fn predictor(&mut self, spec: &mut Value, canary: Option<usize>) -> Result<Workload, Obstacle> {
        let written = as_predictor(spec, canary);
        let at = written.path();
        let annotations = self.annotations(written)?;
        let has_model = written.view().model().is_set();
        let runtime = match has_model.then(|| predictor::select(self, spec, &at)) {
            None => None,
            Some(Ok(runtime)) => {
                if let Some(survey) = &mut self.survey {
                    survey.runtimes.insert(canary, runtime);
                }
                Some(runtime)
            }
            // The caller gives a canary a second try, so the obstacle is not noted here.
            Some(Err(obstacle)) if canary.is_some() => return Err(obstacle),
            Some(Err(obstacle)) => Some(self.pass(Err(obstacle))?.unwrap_or(&*NO_RUNTIME)),
        };
        let is_stand_in = runtime.is_some_and(|runtime| std::ptr::eq(runtime, &*NO_RUNTIME));

        let completed = as_predictor(spec, canary);
        let mut pod = match runtime {
            Some(runtime) => predictor::pod(self, completed, runtime)?,
            None if completed.custom_index().is_some() => pod_of(spec),
            None => {
                let has_containers = completed.view().containers().is_set();
                return Err(invalid(
                    if has_containers {
                        at.field("containers")
                    } else {
                        at
                    },
                    format!(
                        "needs a model, or a container named {}",
                        keys::MODEL_CONTAINER
                    ),
                ));
            }
        };
        for container in pod.each("containers") {
            container.set_env("INFERENCE_SERVICE_NAME", self.service.name());
        }

        let inherited = runtime.map_or(RuntimeSpec::of(&Value::Null), Runtime::view);
        let passed_on = passed_on(inherited.annotations(), self.cx)?;
        let mut workload = self.add_metadata(
            completed,
            pod,
            &annotations,
            inherited.labels().json(),
            &passed_on,
        )?;
        if completed.view().worker_spec().is_set() && !is_stand_in {
            let labels = inherited.worker_spec().labels().json();
            let marks = inherited.worker_spec().annotations().json();
            let mut workers =
                self.add_metadata(completed, Value::Null, &annotations, labels, marks)?;
            let split = multinode::split(self, completed, runtime, &mut workload, &mut workers);
            if self.pass(split)?.is_some() {
                self.finish(completed, &mut workers)?;
                workload.workers = Some(Box::new(workers));
            }
        }
        self.finish(completed, &mut workload)?;
        Ok(workload)
    }
}

fn as_predictor(spec: &Value, canary: Option<usize>) -> Component<'_> {
    Component {
        role: Role::Predictor,
        spec,
        canary,
    }
}
