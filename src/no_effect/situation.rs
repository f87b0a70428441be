//! The circumstances that decide whether a setting acts: its object, component, mode and route.

use crate::{
    object::{
        Kind, Mode, Scaler, is_private, keys,
        options::{EXPOSE, Options},
        service::{Component, Role},
        view::{Object, PredictorSpec, Text},
    },
    plan::Context,
    workload::{Workload, exposure},
};

/// The component, graph or runtime that a setting is written on.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Component(Component<'a>),
    Graph,
    Runtime,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    None,
    Ingress,
    Gateway,
    VirtualService,
    /// Only Knative's routes to the components, with no host for the service as a whole.
    Knative,
    /// Knative's route to a graph, which has no components to tell apart.
    KnativeAlone,
}

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub object: Object<'a>,
    pub holder: Holder<'a>,
    /// The component's rendered workload, if there is one. This includes what its runtime adds.
    pub rendered: Option<&'a Workload>,
    pub mode: Mode,
    pub cx: Context<'a>,
}

impl<'a> Situation<'a> {
    pub fn component(&self) -> Option<Component<'a>> {
        match self.holder {
            Holder::Component(component) => Some(component),
            Holder::Graph | Holder::Runtime => None,
        }
    }

    pub fn spec(&self) -> PredictorSpec<'a> {
        self.component()
            .map_or_else(|| self.object.any_spec().view(), |it| it.view())
    }

    pub fn is(&self, role: Role) -> bool {
        self.component()
            .is_some_and(|component| component.role == role)
    }

    pub fn is_canary(&self) -> bool {
        self.component()
            .is_some_and(|component| component.canary.is_some())
    }

    pub fn is_on_mesh(&self) -> bool {
        self.mode == Mode::ModelMesh && self.is(Role::Predictor)
    }

    /// Returns the component's annotation with this key, or else the object's.
    pub fn annotation(&self, key: &'a str) -> Text<'a> {
        let own = self.spec().annotations().get(key);
        if own.is_set() {
            own
        } else {
            self.object.annotations().get(key)
        }
    }

    /// Returns the autoscaler class in effect, or `None` outside Standard mode.
    pub fn scaler(&self) -> Option<Scaler> {
        let own = self.spec().annotations();
        let marks = if own.get(keys::AUTOSCALER_CLASS).is_set() {
            own
        } else {
            self.object.annotations()
        };
        let marks = self.rendered.map_or(marks, Workload::annotations);
        (self.mode == Mode::Standard).then(|| Scaler::of(marks.json()).unwrap_or(Scaler::Hpa))
    }

    pub fn route(&self) -> Route {
        let Ok(config) = self.cx.config.ingress.get() else {
            return Route::None;
        };
        let has_istio = !config.disable_istio_virtual_host
            && !self.cx.facts.catalog().lacks(Kind::VirtualService);
        match self.mode {
            Mode::Standard
                if self.component().is_some() || Options::of(self.object.json()).is_on(&EXPOSE) =>
            {
                match exposure::route_kind(self.object.labels().json(), config) {
                    Some(Kind::Ingress) => Route::Ingress,
                    Some(_) => Route::Gateway,
                    None => Route::None,
                }
            }
            Mode::Standard => Route::None,
            _ if self.is_on_mesh() || is_private(self.object.labels().json()) => Route::None,
            _ if self.component().is_none() => Route::KnativeAlone,
            Mode::Knative | Mode::ModelMesh if has_istio => Route::VirtualService,
            Mode::Knative | Mode::ModelMesh => Route::Knative,
        }
    }

    /// Returns the URIs that the component loads a model from. A model that is given by
    /// `storage.path` counts as an empty URI.
    pub fn uris(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let single = self.component().and_then(|component| {
            let by_spec = component.model().storage().path().get().map(|_| "");
            component.storage_uri().or(by_spec)
        });
        let several = self
            .spec()
            .storage_uris()
            .iter()
            .map(|entry| entry.uri().text());
        single.into_iter().chain(several)
    }

    pub fn downloads(&self) -> bool {
        self.uris()
            .any(|uri| !uri.starts_with("pvc://") && !uri.starts_with("oci"))
    }
}
