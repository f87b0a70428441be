//! What every kind of route needs to know of a service.

use crate::{
    config::Ingress,
    json::Json,
    kinds::service::pods::annotations::shared_annotations,
    object::{
        Mode, Obstacle,
        naming::Naming,
        options::{GATEWAYS, Options},
        service::{self, Role},
        view::{InferenceService, Object},
    },
    plan::{Context, Observed},
    workload::{exposure, host},
};
use serde_json::Value;

pub const EXPLAIN_PATH: &str = r"^/v1/models/[\w-]+:explain$";
pub const EXPLAIN_SUFFIX: &str = r"(/v1/models/[\w-]+:explain)$";

pub struct Routing<'a> {
    pub service: &'a Value,
    pub mode: Mode,
    pub naming: Naming,
    /// The service's labels, with those that its runtime adds.
    pub labels: &'a Value,
    /// The Services of the canaries that are ready, with their share of the traffic.
    pub canaries: Vec<(String, i64)>,
    pub observed: &'a Observed,
    pub cx: Context<'a>,
}

impl<'a> Routing<'a> {
    pub fn config(&self) -> Result<&'a Ingress, Obstacle> {
        self.cx.config.ingress.get()
    }

    pub fn has(&self, role: Role) -> bool {
        service::component(self.service, role).is_some()
    }

    /// Whether the service's top-level HTTPRoutes forward `:explain` calls to an explainer. They do
    /// not if they use a Gateway that is missing from the explainer's own list of Gateways.
    pub fn explains(&self) -> bool {
        let gateways = |role| self.options(role).get(&GATEWAYS).unwrap_or_default();
        self.has(Role::Explainer)
            && gateways(Role::Explainer).is_none_or(|own| {
                let default = || Vec::from_iter(self.config().map(exposure::default_gateway));
                gateways(self.entry())
                    .unwrap_or_else(default)
                    .iter()
                    .all(|it| own.contains(it))
            })
    }

    /// Returns the options that annotations set for a component's route.
    pub fn options(&self, role: Role) -> Options<'a> {
        match service::component(self.service, role) {
            Some(component) => Options::of_component(self.service, component),
            None => Options::of(self.service),
        }
    }

    /// Returns the name of a component's Service.
    pub fn backend(&self, role: Role) -> String {
        service::component(self.service, role)
            .map(|component| self.naming.workload(component, self.service.name()))
            .unwrap_or_default()
    }

    pub fn entry(&self) -> Role {
        service::entry(self.service).role
    }

    pub fn host(&self, name: &str) -> Result<String, Obstacle> {
        host::valid_host(
            name,
            self.service.namespace(),
            self.labels,
            Object::of(self.service).annotations().json(),
            self.config()?,
        )
    }

    pub fn annotations(&self) -> Result<Value, Obstacle> {
        shared_annotations(InferenceService::of(self.service), self.mode, self.cx)
    }
}
