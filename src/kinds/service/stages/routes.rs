//! How requests reach a service: which routes it gets, when, and the URLs that follow.

use super::{basis::Basis, health::Health, scene::Scene, workloads::Workloads};
use crate::{
    json::Json,
    kinds::service::routes::{entrance, gateway, hosts, ingress, istio, routing::Routing},
    object::{
        Kind, Mode, Obstacle, naming,
        options::Options,
        reasons,
        service::Role,
        view::{ComponentStatus, Object},
    },
    plan::{Event, Plan, State, Verdict, missing_api, readiness},
    workload::exposure,
};
use serde_json::Value;

pub struct Routes {
    /// Only its children, and those that it holds.
    pub wanted: Plan,
    /// `IngressReady`.
    pub verdict: Verdict,
    /// A route that could not be written.
    pub failure: Option<Verdict>,
    pub obstacle: Option<Obstacle>,
    /// `None` leaves those in the status as they are.
    pub urls: Option<Urls>,
    pub event: Option<Event>,
}

pub struct Urls {
    /// The address, where there is no route.
    pub public: String,
    /// From inside the cluster.
    pub address: String,
    /// Of the component that requests reach first, where Knative publishes it.
    pub entry: Option<String>,
}

struct Router<'a> {
    routing: Routing<'a>,
    health: &'a Health<'a>,
    routes: Routes,
}

pub fn plan(scene: Scene<'_>, basis: &Basis, workloads: &Workloads, health: &Health<'_>) -> Routes {
    let before = scene.stored("IngressReady");
    let unchanged = Routes {
        wanted: Plan::default(),
        verdict: before.clone(),
        failure: None,
        obstacle: None,
        urls: None,
        event: None,
    };
    if basis.is_frozen || workloads.obstacle.is_some() {
        return unchanged;
    }
    let ready = health.canaries.iter().filter(|canary| canary.is_ready);
    let routing = Routing {
        service: scene.service.json(),
        mode: scene.mode,
        naming: scene.naming,
        labels: &basis.resolved.labels,
        canaries: ready
            .map(|canary| (canary.name.clone(), canary.share))
            .collect(),
        observed: scene.observed,
        cx: scene.cx,
    };
    let mut router = Router {
        routing,
        health,
        routes: unchanged,
    };
    let outcome = match scene.mode {
        Mode::Standard => router.standard(),
        Mode::Knative | Mode::ModelMesh => router.knative(),
    };
    let mut routes = router.routes;
    match outcome {
        Ok(verdict) => routes.verdict = routes.failure.clone().unwrap_or(verdict),
        Err(obstacle) => {
            if !before.is_true() {
                routes.verdict = Verdict::from(&obstacle);
            }
            routes.failure = None;
            routes.obstacle = Some(obstacle);
        }
    }
    let no_istio = reasons::VIRTUAL_SERVICE_CRD_NOT_FOUND;
    if routes.verdict.reason == no_istio && before.reason != no_istio {
        routes.event = Some(Event::warning(no_istio, &routes.verdict.message));
    }
    routes
}

impl Router<'_> {
    fn want(&mut self, kind: Kind, child: Value) {
        let Routing { observed, cx, .. } = self.routing;
        let failure = self.routes.wanted.want(vec![(kind, child)], observed, cx);
        self.routes.failure = self.routes.failure.take().or(failure);
    }

    /// Leaves the route of this kind that bears the service's name as it is.
    fn hold(&mut self, kind: Kind) {
        self.routes
            .wanted
            .held
            .push((kind, self.routing.service.name().to_owned()));
    }

    fn standard(&mut self) -> Result<Verdict, Obstacle> {
        let config = self.routing.config()?;
        let Routing {
            service,
            observed,
            cx,
            ..
        } = self.routing;
        let route = exposure::route_kind(self.routing.labels, config);
        let explained =
            |verdict| entrance::explained(verdict, Options::of_entry(service), config, cx);
        let verdict = match route {
            None => Verdict::yes(),
            Some(Kind::Ingress) => explained(self.ingress()?),
            Some(_) => explained(self.http_routes()?),
        };
        if self.routes.failure.as_ref().unwrap_or(&verdict).is_true() {
            let entry = self.routing.backend(self.routing.entry());
            let address = exposure::address(&entry, service.namespace(), observed, cx);
            let public = route.map(|route| self.public_url(route)).transpose()?;
            self.routes.urls = Some(Urls {
                public: public.unwrap_or_else(|| address.clone()),
                address,
                entry: None,
            });
        }
        Ok(verdict)
    }

    fn public_url(&self, route: Kind) -> Result<String, Obstacle> {
        let Routing { service, cx, .. } = self.routing;
        let config = self.routing.config()?;
        let host = self.routing.host(service.name())?;
        let path = hosts::served_path(service, route, cx)?;
        let is_only_way =
            path.is_some() && exposure::rewrites_every_path(Object::of(service).annotations());
        if exposure::has_tls(Some(route), Options::of_entry(service)) && !is_only_way {
            return Ok(format!("https://{host}"));
        }
        let place = path.map_or(host, |path| format!("{}{path}", config.ingress_domain));
        Ok(format!("{}://{place}", config.url_scheme))
    }

    fn ingress(&mut self) -> Result<Verdict, Obstacle> {
        let second = if self.routing.has(Role::Transformer) {
            Role::Transformer
        } else {
            Role::Explainer
        };
        if let Some(awaited) = self.health.awaited(&[Role::Predictor, second]) {
            self.hold(Kind::Ingress);
            return Ok(awaited);
        }
        let wanted = ingress::ingress(&self.routing)?;
        ingress::check_certificate(&wanted, &self.routing)?;
        self.want(Kind::Ingress, wanted);
        Ok(Verdict::yes())
    }

    fn http_routes(&mut self) -> Result<Verdict, Obstacle> {
        let verdict = if self.routing.cx.facts.catalog().lacks(Kind::HttpRoute) {
            self.routes
                .failure
                .insert(missing_api(Kind::HttpRoute))
                .clone()
        } else {
            let roles = self.health.components.keys().copied().map(Some);
            let verdicts = roles.chain([None]).map(|role| self.http_route(role));
            Verdict::worst(verdicts.collect::<Result<Vec<_>, _>>()?)
        };
        // An Ingress from before the switch still carries the traffic.
        if !verdict.is_true() {
            self.hold(Kind::Ingress);
        }
        Ok(verdict)
    }

    /// The route of one component, or with no role that of the service.
    fn http_route(&mut self, role: Option<Role>) -> Result<Verdict, Obstacle> {
        let (name, backends) = match &role {
            Some(own) => (gateway::name(&self.routing, *own), role.as_slice()),
            None => (self.routing.service.name().to_owned(), &Role::ALL[..]),
        };
        let live = self.routing.observed.get(Kind::HttpRoute, &name);
        if let Some(awaited) = self.health.awaited(backends) {
            self.routes
                .wanted
                .held
                .push((Kind::HttpRoute, name.clone()));
            if live.is_none() {
                return Ok(awaited);
            }
        } else {
            self.want(Kind::HttpRoute, gateway::route(&self.routing, &name, role)?);
        }
        Ok(readiness::http_route(&name, live))
    }

    fn knative(&mut self) -> Result<Verdict, Obstacle> {
        let config = self.routing.config()?;
        let Routing { service, cx, .. } = self.routing;
        let wants_own_host = !config.disable_istio_virtual_host;
        let has_own_host = wants_own_host && !cx.facts.catalog().lacks(Kind::VirtualService);
        let entry = self.routing.entry();
        let backend = self.routing.backend(entry);
        let published = self.published_host(entry);
        let stem = naming::usual(&backend)
            .strip_suffix(&format!("-{entry}"))
            .unwrap_or(&backend);
        let host = published.as_ref().map(|host| {
            if has_own_host {
                host.replacen(&backend, stem, 1)
            } else {
                host.clone()
            }
        });

        let is_routable = has_own_host && self.health.awaited(&Role::ALL).is_none();
        let route = host
            .as_ref()
            .filter(|_| is_routable)
            .map(|host| istio::virtual_service(&self.routing, host))
            .transpose()?;
        if wants_own_host {
            self.want(Kind::Service, istio::alias(service, config));
        }
        match route {
            Some(route) => self.want(Kind::VirtualService, route),
            None if has_own_host => self.hold(Kind::VirtualService),
            None => {}
        }

        let verdict = if let Some((published, host)) = published.zip(host) {
            let scheme = &config.url_scheme;
            let path = istio::public_path(&self.routing)?;
            let location = path.map_or(host, |path| format!("{}{path}", config.ingress_domain));
            let name = if has_own_host {
                service.name()
            } else {
                &backend
            };
            let address = cx.config.site.service_host(name, service.namespace());
            self.routes.urls = Some(Urls {
                public: format!("{scheme}://{location}"),
                address: format!("http://{address}"),
                entry: Some(format!("{scheme}://{published}")),
            });
            Verdict::yes()
        } else {
            let no_url =
                || Verdict::waiting(reasons::NO_URL, "Waiting for Knative to publish a URL");
            self.health.awaited(&[entry]).unwrap_or_else(no_url)
        };
        Ok(if wants_own_host && !has_own_host {
            without_istio(verdict.state)
        } else {
            verdict
        })
    }

    /// Where Knative publishes a component.
    fn published_host(&self, role: Role) -> Option<String> {
        let record = ComponentStatus::of(&self.health.components.get(&role)?.record);
        Some(record.url().text().split_once("://")?.1.to_owned())
    }
}

fn without_istio(state: State) -> Verdict {
    let message = "Istio is not installed, so the service is reached at its component's URL; set \
                   disableIstioVirtualHost in the ingress config if that is intended";
    Verdict::new(state, reasons::VIRTUAL_SERVICE_CRD_NOT_FOUND, message)
}
