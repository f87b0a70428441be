//! An object rendered and injected as the controller and the pod hook would do it, with no call.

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

/// What a kind makes of an object.
#[derive(Default)]
pub struct Rendered<'a> {
    pub sets: Vec<PodSet<'a>>,
    /// Every independent reason why it cannot be rendered.
    pub obstacles: Vec<Obstacle>,
    /// Output that runs but is probably not what was meant.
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
            // Only a bad section can keep a workload from having its children.
            if mode == Mode::Standard && !request.config.faults.is_empty() {
                let observed = Observed::default();
                // A rule of their own judges the annotations.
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

    /// Whether the object itself settles its mode. If not, another default would put it in another.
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
    // A storage spec is nothing but credentials.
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
