//! A service under review, with the values that many rules need, computed once.

use crate::{
    object::{
        Mode, Obstacle,
        service::{self, Component, Role},
        view::InferenceService,
    },
    rules::{Report, Request, Subject},
    trial::PodSet,
    workload::Workload,
};
use serde_json::Value;
use std::ops::Deref;

pub type Check = fn(&Candidate<'_>, &mut Report<'_>);

pub struct Candidate<'a> {
    pub request: Request<'a>,
    pub view: InferenceService<'a>,
    /// The mode that the service runs in, or would run in.
    pub effective_mode: Result<Mode, Obstacle>,
    /// The mode that the service's annotation names, or that it already runs in. If there is
    /// neither, KServe validates the service by the rules of Knative mode.
    pub stated_mode: Option<Mode>,
    /// The predictor, the transformer and the explainer, and then the canaries.
    pub parts: Vec<Part<'a>>,
    /// The service's rendered pods. This is empty for the rules that run before they are rendered.
    pub sets: &'a [PodSet<'a>],
}

pub struct Part<'a> {
    component: Component<'a>,
    /// The keys that say what the component runs, such as `model` or `containers`.
    pub implemented_by: Vec<&'static str>,
}

impl Part<'_> {
    /// Whether the component runs only containers of the user's own.
    pub fn is_custom(&self) -> bool {
        self.implemented_by == ["containers"]
    }
}

impl<'a> Deref for Part<'a> {
    type Target = Component<'a>;

    fn deref(&self) -> &Component<'a> {
        &self.component
    }
}

impl<'a> Candidate<'a> {
    pub fn new(request: Request<'a>) -> Candidate<'a> {
        let object = request.object;
        let recorded = request.old.and_then(Mode::recorded);
        let components = service::components(object).chain(service::canaries(object));
        let part = |component: Component<'a>| Part {
            implemented_by: component.implementations(),
            component,
        };
        Candidate {
            request,
            view: InferenceService::of(object),
            effective_mode: recorded.map_or_else(|| request.config.mode_of(object), Ok),
            stated_mode: Mode::annotated(object).or(recorded),
            parts: components.map(part).collect(),
            sets: &[],
        }
    }

    pub fn mode(&self) -> Option<Mode> {
        self.effective_mode.as_ref().ok().copied()
    }

    /// Returns the workload that a component was rendered as, if it could be rendered.
    pub fn workload(&self, component: Component<'_>) -> Option<&'a Workload> {
        let is_its = |set: &&PodSet<'_>| std::ptr::eq(set.written.component.json(), component.spec);
        self.sets.iter().find(is_its).map(|set| &set.workload)
    }

    pub fn predictor(&self) -> Component<'a> {
        service::predictor(self.request.object)
    }

    /// Returns the predictor, the transformer and the explainer, without the canaries.
    pub fn stable(&self) -> impl Iterator<Item = &Part<'a>> {
        self.parts.iter().take_while(|part| part.canary.is_none())
    }

    /// Returns the parts that get pods of their own. In ModelMesh mode the predictor never does,
    /// and the others do only if there is a transformer.
    pub fn with_pods(&self) -> impl Iterator<Item = &Part<'a>> {
        let is_meshed = self.mode() == Some(Mode::ModelMesh);
        let has_transformer = self.view.spec().transformer().is_set();
        self.parts
            .iter()
            .filter(move |part| !is_meshed || (has_transformer && part.role != Role::Predictor))
    }

    pub fn canaries(&self) -> impl Iterator<Item = &Part<'a>> {
        self.parts.iter().skip_while(|part| part.canary.is_none())
    }
}

impl Subject for Candidate<'_> {
    fn object(&self) -> &Value {
        self.request.object
    }

    fn stored(&self) -> Option<Self> {
        self.request.stored().map(Candidate::new)
    }
}
