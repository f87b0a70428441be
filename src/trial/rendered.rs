//! Renders an object and injects its pods as the controller and the pod hook would, without calling
//! the API server.

use super::{
    knative,
    pod_set::{PodRole, PodSet},
};
use crate::{
    facts::{security_level::SecurityLevel, without_credentials::WithoutCredentials},
    inject,
    json::{Json, without},
    object::{
        FieldPath, Findings, Mode, Obstacle, keys, options::Options, reasons, view::ServerSpec,
    },
    plan::Observed,
    rules::{Request, Subject},
    workload::standard,
};
use serde_json::Value;

/// The sets of pods that a kind renders from an object, and what went wrong in rendering them.
#[derive(Default)]
pub struct Rendered<'a> {
    pub sets: Vec<PodSet<'a>>,
    /// Every independent reason why the object cannot be rendered.
    pub obstacles: Vec<Obstacle>,
    /// Findings about output that runs, but is probably not what was meant.
    pub oddities: Findings,
}

pub type Render = for<'a> fn(Request<'a>, Mode) -> Rendered<'a>;

pub struct Trial<'a> {
    pub request: Request<'a>,
    pub mode: Mode,
    pub rendered: Rendered<'a>,
    pub security: Option<SecurityLevel>,
    render: Render,
}

impl<'a> Trial<'a> {
    pub fn new(request: Request<'a>, mode: Mode, render: Render) -> Trial<'a> {
        let mut rendered = render(request, mode);
        for set in &mut rendered.sets {
            set.admitted = set.workload.pod.clone();
            if set.role == PodRole::Llm {
                continue;
            }
            if mode == Mode::Knative {
                knative::as_deployed(&mut set.admitted);
            }
            rendered.obstacles.extend(admit(set, request).err());
            // Only a bad section of the config can keep a workload from having its children.
            if mode == Mode::Standard && !request.config.faults.is_empty() {
                let observed = Observed::default();
                // usher's own annotations are left out, since another rule judges them.
                let options = Options::none(request.object);
                let children =
                    standard::children(&set.workload, options, &observed, request.context());
                rendered.obstacles.extend(children.err());
            }
        }
        let security = SecurityLevel::of(request.object.namespace(), request.facts);
        Trial {
            request,
            mode,
            rendered,
            security,
            render,
        }
    }

    /// Whether the object's annotation or its stored status settles its mode. If not, a change of
    /// the cluster's default would change the mode.
    pub fn states_its_mode(&self) -> bool {
        Mode::annotated(self.request.object)
            .or(self.request.old.and_then(Mode::recorded))
            .is_some()
    }
}

impl Subject for Trial<'_> {
    fn object(&self) -> &Value {
        self.request.object
    }

    fn stored(&self) -> Option<Self> {
        Some(Trial::new(self.request.stored()?, self.mode, self.render))
    }
}

fn admit(set: &mut PodSet<'_>, request: Request<'_>) -> Result<(), Obstacle> {
    if set.role == PodRole::Router {
        return Ok(());
    }
    let annotations = &set.workload.annotations;
    // A storage spec is nothing but credentials, which a trial does not read, so it is left out.
    let without_spec = set
        .workload
        .annotations()
        .get(keys::STORAGE_SPEC)
        .is_set()
        .then(|| without(annotations, &[keys::STORAGE_SPEC]));
    let cx = inject::Context {
        namespace: request.object.namespace(),
        labels: &set.workload.labels,
        annotations: without_spec.as_ref().unwrap_or(annotations),
        config: request.config,
        facts: &WithoutCredentials(request.facts),
    };
    let outcome = inject::all_steps(&mut set.admitted, &set.workload.name, &cx);
    outcome.map_err(|obstacle| {
        let component = set.written.component;
        let named = component.storage_container_name();
        let uri = *set.written.server.view::<ServerSpec<'_>>().storage_uri();
        let at = match obstacle.reason {
            reasons::INVALID_CONFIG => return obstacle,
            _ if named.is_set() && obstacle.path == FieldPath::annotation(keys::SOURCE_URI) => {
                *named
            }
            reasons::STORAGE_UNAVAILABLE if uri.is_set() => uri,
            _ => component.view(),
        };
        obstacle.at(at.path_within(request.object))
    })
}
