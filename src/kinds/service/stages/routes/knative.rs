//! The VirtualService and the URLs of a service in Knative mode.

use super::router::{Router, Urls, backends};
use crate::{
    json::Json,
    kinds::service::routes::{
        hosts,
        istio::{self, Public},
        routing::Routing,
    },
    object::{
        Kind, Obstacle,
        claim::Claim,
        naming, reasons,
        service::{self, Role},
        view::ComponentStatus,
    },
    plan::{
        State, Verdict,
        claims::{self, Contest},
    },
};
use serde_json::Value;

impl Router<'_> {
    pub fn knative(&mut self) -> Result<Verdict, Obstacle> {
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
        let own_host = match &published {
            Some(host) if has_own_host => Some(host.replacen(&backend, stem, 1)),
            _ => None,
        };
        let public = self.public_components();
        self.routes.contest = Contest::default();
        if has_own_host {
            self.virtual_service(own_host.as_deref(), public)?;
        } else {
            self.routes
                .wanted
                .withdraw((Kind::VirtualService, service.name().to_owned()));
        }
        if self.is_paused {
            return Ok(Verdict::yes());
        }
        if wants_own_host {
            self.want(Kind::Service, istio::alias(service, config));
        }

        let verdict = if let Some(published) = published {
            let scheme = &config.url_scheme;
            let lost = &self.routes.contest.lost;
            let path = hosts::path(service, config)?;
            let path = path.filter(|path| {
                public.entry && !lost.contains(&Claim::path(&config.ingress_domain, path))
            });
            let is_inside = self.resolution.hides(self.input, service::entry(service));
            let own_host = own_host
                .filter(|host| (public.entry || is_inside) && !lost.contains(&Claim::host(host)));
            let location = path
                .map(|path| format!("{}{path}", config.ingress_domain))
                .or(own_host);
            let name = if has_own_host {
                service.name()
            } else {
                &backend
            };
            let address = cx.config.site.service_host(name, service.namespace());
            self.routes.urls = Some(Urls {
                public: format!("{scheme}://{}", location.as_ref().unwrap_or(&published)),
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

    fn public_components(&self) -> Public {
        let Routing {
            service, observed, ..
        } = self.routing;
        let is_public = |role| {
            service::component(service, role)
                .is_some_and(|it| !self.resolution.hides(self.input, it))
        };
        let live = observed.get(Kind::VirtualService, service.name());
        Public {
            entry: is_public(self.routing.entry())
                && self.resolution.exposure.allows(Kind::VirtualService, live),
            explainer: is_public(Role::Explainer),
        }
    }

    /// Adds the VirtualService to the plan, or holds the live one while it is not safe to change.
    /// `host` is the service's own host, which is known once Knative has published a component.
    fn virtual_service(&mut self, host: Option<&str>, public: Public) -> Result<(), Obstacle> {
        const KIND: Kind = Kind::VirtualService;
        let Routing {
            service,
            observed,
            cx,
            ..
        } = self.routing;
        let live = observed.get(KIND, service.name());
        let route = host
            .map(|host| istio::virtual_service(&self.routing, host, public))
            .transpose();
        let is_due = !self.is_paused && self.health.awaited(&Role::ALL).is_none();
        self.routes.contest = match &route {
            Ok(Some(route)) => Contest::new(service, [(KIND, route)], observed, cx),
            _ if public.entry => Contest::stored(service),
            _ => Contest::default(),
        };
        // An update that keeps the live backends only changes who may reach them, so it is safe.
        let is_safe = |route: &Value| {
            is_due || live.is_some_and(|live| backends(KIND, live) == backends(KIND, route))
        };
        match route {
            Ok(Some(route)) if is_safe(&route) => self.want(KIND, route),
            _ => {
                self.hold(KIND, service.name());
                if let Some(live) = live
                    && !public.entry
                {
                    self.routes
                        .wanted
                        .give_up(&claims::of_route(KIND, live), observed);
                }
                route?;
            }
        }
        Ok(())
    }

    /// Returns the host at which Knative publishes a component.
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
