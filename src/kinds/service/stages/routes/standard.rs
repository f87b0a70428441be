//! The Ingress or the HTTPRoutes of a service in Standard mode.

use super::router::{Router, Urls, backends};
use crate::{
    json::Json,
    kinds::service::routes::{entrance, gateway, hosts, ingress, routing::Routing},
    object::{
        Kind, Obstacle,
        claim::{Claim, Claims, Sort},
        service::Role,
        view::Object,
    },
    plan::{
        Verdict,
        claims::{self, Contest, PATH_ROUTE_SUFFIX},
        exposure::as_it_runs,
        missing_api, readiness,
    },
    workload::exposure,
};
use serde_json::Value;

/// A route as it is to be once its backends are ready.
struct Rendered {
    route: Value,
    /// The verdict of the route's first backend that is not ready.
    awaited: Option<Verdict>,
}

impl Router<'_> {
    pub fn standard(&mut self) -> Result<Verdict, Obstacle> {
        let config = self.routing.config()?;
        let Routing {
            service,
            observed,
            cx,
            ..
        } = self.routing;
        let kind = if self.resolution.exposure.is_wanted {
            exposure::route_kind(self.routing.labels, config)
        } else {
            None
        };
        let Some(kind) = kind else {
            self.routes.wanted.withdraw_all(observed);
            self.routes.contest = Contest::default();
            if !self.is_paused || self.input.service.status().url().is_set() {
                self.set_urls(None);
            }
            return Ok(Verdict::yes());
        };
        let verdict = self.publish(kind);
        if self.is_paused || verdict.is_err() {
            self.routes
                .wanted
                .held
                .extend(observed.routes().map(|(id, _)| id.clone()));
        }
        self.guard_what_is_held()?;
        let options = self.routing.options(self.routing.entry());
        let verdict = entrance::explained(verdict?, options, config, cx);
        if !self.is_paused && self.routes.failure.as_ref().unwrap_or(&verdict).is_true() {
            let is_routed = self
                .resolution
                .exposure
                .allows(kind, observed.get(kind, service.name()));
            let public = if is_routed {
                self.public_url(kind)?
            } else {
                None
            };
            self.set_urls(public);
        }
        Ok(verdict)
    }

    fn set_urls(&mut self, public: Option<String>) {
        let Routing {
            service,
            observed,
            cx,
            ..
        } = self.routing;
        let entry = self.routing.backend(self.routing.entry());
        let address = exposure::address(&entry, service.namespace(), observed, cx);
        self.routes.urls = Some(Urls {
            public: public.unwrap_or_else(|| address.clone()),
            address,
            entry: None,
        });
    }

    /// Returns the URL at which the service is reached from outside, or `None` if other objects
    /// have taken both its host and its path.
    fn public_url(&self, route: Kind) -> Result<Option<String>, Obstacle> {
        let Routing { service, cx, .. } = self.routing;
        let config = self.routing.config()?;
        let lost = &self.routes.contest.lost;
        let host =
            Some(self.routing.host(service.name())?).filter(|it| !lost.contains(&Claim::host(it)));
        let has_lost_path = lost.iter().any(|claim| claim.0 == Sort::Path);
        let path = if has_lost_path {
            None
        } else {
            hosts::served_path(service, route, cx)?
        };
        let is_only_way =
            path.is_some() && exposure::rewrites_every_path(Object::of(service).annotations());
        let has_tls = exposure::has_tls(Some(route), self.routing.options(self.routing.entry()));
        if let Some(host) = &host
            && has_tls
            && !is_only_way
        {
            return Ok(Some(format!("https://{host}")));
        }
        let place = path
            .map(|path| format!("{}{path}", config.ingress_domain))
            .or(host);
        Ok(place.map(|place| format!("{}://{place}", config.url_scheme)))
    }

    /// Renders the service's Ingress or HTTPRoutes, whether or not their backends are ready. It
    /// leaves out those that are not allowed, such as a new route without a guard that the service
    /// asks for.
    fn render(&self, kind: Kind) -> Result<Vec<Rendered>, Obstacle> {
        let routing = &self.routing;
        let own_name = routing.service.name();
        let mut all = Vec::new();
        let mut add = |route, backends: &[Role]| {
            all.push(Rendered {
                route,
                awaited: self.health.awaited(backends),
            })
        };
        if kind == Kind::Ingress {
            let second = if routing.has(Role::Transformer) {
                Role::Transformer
            } else {
                Role::Explainer
            };
            add(ingress::ingress(routing)?, &[Role::Predictor, second]);
        } else {
            for role in self.health.components.keys() {
                add(
                    gateway::route(routing, &gateway::name(routing, *role), Some(*role))?,
                    &[*role],
                );
            }
            // The path's route comes first, since a main route that an earlier version made still
            // has the shared host.
            gateway::path_route(routing)?
                .into_iter()
                .for_each(|route| add(route, &Role::ALL));
            add(gateway::route(routing, own_name, None)?, &Role::ALL);
        }
        all.retain(|it| {
            let name = it.route.name().trim_end_matches(PATH_ROUTE_SUFFIX);
            self.resolution
                .exposure
                .allows(kind, routing.observed.get(kind, name))
        });
        Ok(all)
    }

    /// Adds each route whose backends are ready to the plan, and holds the others.
    fn publish(&mut self, kind: Kind) -> Result<Verdict, Obstacle> {
        let Routing {
            service,
            observed,
            cx,
            ..
        } = self.routing;
        let all = self.render(kind)?;
        self.routes.contest = Contest::new(
            service,
            all.iter().map(|it| (kind, &it.route)),
            observed,
            cx,
        );
        let mut verdicts = Vec::new();
        if cx.facts.catalog().lacks(kind) && !self.is_paused {
            verdicts.push(self.routes.failure.insert(missing_api(kind)).clone());
        }
        let is_refused = all.is_empty();
        for Rendered { mut route, awaited } in all {
            let name = route.name().to_owned();
            let live = observed.get(kind, &name);
            let is_lost = claims::of_route(kind, &route).is_subset(&self.routes.contest.lost);
            if (awaited.is_none() && !self.is_paused) || self.replaces_shared_host(&route) {
                self.guard(&mut route)?;
                self.want(kind, route);
            } else {
                self.hold(kind, &name);
            }
            verdicts.push(match awaited {
                Some(awaited) if kind == Kind::Ingress || live.is_none() => awaited,
                _ if kind == Kind::Ingress || is_lost => Verdict::yes(),
                _ => readiness::http_route(&name, live),
            });
        }
        let verdict = Verdict::worst(verdicts);
        // An Ingress from before the switch to the Gateway API still carries the traffic.
        if kind == Kind::HttpRoute && (!verdict.is_true() || is_refused) {
            self.hold(Kind::Ingress, service.name());
        }
        Ok(verdict)
    }

    /// Whether `route` can take over the service's path on the shared host: it is the separate
    /// HTTPRoute for that path, and the live HTTPRoute with the service's name still lists that
    /// host and leads to all of `route`'s backends.
    fn replaces_shared_host(&self, route: &Value) -> bool {
        let Routing {
            service,
            observed,
            cx,
            ..
        } = self.routing;
        let is_on_shared_host = |main: &Value| {
            let claims = claims::of_route(Kind::HttpRoute, main);
            claims
                .iter()
                .any(|claim| cx.config.is_shared_host(&claim.1))
        };
        route.name().ends_with(PATH_ROUTE_SUFFIX)
            && observed
                .get(Kind::HttpRoute, service.name())
                .is_some_and(|main| {
                    is_on_shared_host(main)
                        && backends(Kind::HttpRoute, route)
                            .is_subset(&backends(Kind::HttpRoute, main))
                })
    }

    fn guard(&self, route: &mut Value) -> Result<(), Obstacle> {
        let routing = &self.routing;
        let mut roles = self.health.components.keys().copied();
        let role = roles.find(|role| gateway::name(routing, *role) == route.name());
        let options = routing.options(role.unwrap_or(routing.entry()));
        let annotations = match Kind::of(route) {
            Some(Kind::Ingress) => self.input.service.annotations().json().clone(),
            _ => routing.annotations()?,
        };
        exposure::guard(route, &annotations, options, routing.config()?)
    }

    /// Adds each held route to the plan with its live backends but up-to-date annotations, class,
    /// certificate and Gateways, so that a change of who may reach the service still takes effect.
    fn guard_what_is_held(&mut self) -> Result<(), Obstacle> {
        let Routing { observed, cx, .. } = self.routing;
        for (id, live) in observed.routes() {
            let plan = &self.routes.wanted;
            if plan.held.contains(id) && plan.wanted(id).is_none() && !live.is_terminating() {
                let mut route = as_it_runs(live);
                self.guard(&mut route)?;
                self.want(id.0, route);
            }
        }
        let domain = &self.routing.config()?.ingress_domain;
        if cx.config.is_shared_host(domain) {
            self.routes
                .wanted
                .give_up(&Claims::from([Claim::host(domain)]), observed);
        }
        Ok(())
    }
}
