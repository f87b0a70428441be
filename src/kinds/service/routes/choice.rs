//! How requests reach a service: which routes it gets, when, and the URLs that follow.

use super::{gateway, hosts, ingress, istio, routing::Routing};
use crate::{
    json::Json,
    object::{Kind, Obstacle, keys, reasons, service::Role},
    plan::{Plan, State, Verdict, missing_api, readiness},
};
use serde_json::{Value, json};

/// `IngressReady`, and whether it reports a route that could not be written.
pub struct Outcome {
    pub verdict: Verdict,
    pub failed: bool,
}

impl Outcome {
    fn of(failure: Option<Verdict>, otherwise: Verdict) -> Outcome {
        Outcome {
            failed: failure.is_some(),
            verdict: failure.unwrap_or(otherwise),
        }
    }
}

impl Routing<'_> {
    /// The first of these components that exists and is not ready. A route to it would drop
    /// requests.
    fn awaited(&self, roles: &[Role]) -> Option<Verdict> {
        roles
            .iter()
            .filter_map(|role| self.readiness.get(role))
            .find(|verdict| !verdict.is_true())
            .cloned()
    }

    pub fn standard(&self, plan: &mut Plan) -> Result<Outcome, Obstacle> {
        let config = self.config()?;
        let private = self.labels[keys::VISIBILITY] == keys::CLUSTER_LOCAL
            || config.ingress_domain == "svc.cluster.local";
        let outcome = match (
            private || config.disable_ingress_creation,
            config.enable_gateway_api,
        ) {
            (true, _) => Outcome::of(None, Verdict::yes()),
            (false, true) => self.http_routes(plan)?,
            (false, false) => self.ingress(plan)?,
        };
        if outcome.verdict.is_true() {
            let backend = self.backend(self.entry());
            let live = self
                .observed
                .get(Kind::Service, &backend)
                .map_or(&Value::Null, |service| &service["spec"]);
            // A headless Service maps no port, so callers must name the pod's.
            let port = if live["clusterIP"] == "None" {
                format!(":{}", live["ports"][0]["targetPort"])
            } else {
                String::new()
            };
            let address = self
                .cx
                .config
                .site
                .service_host(&backend, self.service.namespace());
            plan.status.set(
                "url",
                format!(
                    "{}://{}",
                    config.url_scheme,
                    self.host(self.service.name())?
                ),
            );
            plan.status
                .set("address", json!({"url": format!("http://{address}{port}")}));
        }
        Ok(outcome)
    }

    fn ingress(&self, plan: &mut Plan) -> Result<Outcome, Obstacle> {
        let second = if self.has(Role::Transformer) {
            Role::Transformer
        } else {
            Role::Explainer
        };
        if let Some(awaited) = self.awaited(&[Role::Predictor, second]) {
            plan.held
                .push((Kind::Ingress, self.service.name().to_owned()));
            return Ok(Outcome::of(None, awaited));
        }
        let failure = plan.want(
            vec![(Kind::Ingress, ingress::ingress(self)?)],
            self.observed,
            self.cx,
        );
        Ok(Outcome::of(failure, Verdict::yes()))
    }

    fn http_routes(&self, plan: &mut Plan) -> Result<Outcome, Obstacle> {
        if self.cx.facts.catalog().lacks(Kind::HttpRoute) {
            // An Ingress from before the switch still carries the traffic.
            plan.held
                .push((Kind::Ingress, self.service.name().to_owned()));
            return Ok(Outcome::of(
                Some(missing_api(Kind::HttpRoute)),
                Verdict::yes(),
            ));
        }
        let mut failure = None;
        let mut verdicts = Vec::new();
        for role in self.readiness.keys().copied().map(Some).chain([None]) {
            let name =
                role.map_or_else(|| self.service.name().to_owned(), |role| self.backend(role));
            if let Some(awaited) = self.awaited(if role.is_some() {
                role.as_slice()
            } else {
                &Role::ALL
            }) {
                plan.held.push((Kind::HttpRoute, name.clone()));
                if self.observed.get(Kind::HttpRoute, &name).is_none() {
                    verdicts.push(awaited);
                    continue;
                }
            } else {
                let route = gateway::route(self, &name, role)?;
                failure =
                    failure.or(plan.want(vec![(Kind::HttpRoute, route)], self.observed, self.cx));
            }
            verdicts.push(readiness::http_route(
                &name,
                self.observed.get(Kind::HttpRoute, &name),
            ));
        }
        let verdict = Verdict::worst(verdicts);
        if !verdict.is_true() {
            plan.held
                .push((Kind::Ingress, self.service.name().to_owned()));
        }
        Ok(Outcome::of(failure, verdict))
    }

    pub fn knative(&self, plan: &mut Plan) -> Result<Outcome, Obstacle> {
        let config = self.config()?;
        let name = self.service.name();
        let entry = self.entry();
        let lacks_istio = !config.disable_istio_virtual_host
            && self.cx.facts.catalog().lacks(Kind::VirtualService);
        let has_own_host = !config.disable_istio_virtual_host && !lacks_istio;
        let backend = self.backend(entry);
        let mut children = Vec::new();
        if !config.disable_istio_virtual_host {
            children.push((Kind::Service, istio::alias(self.service, config)));
        }
        let published = plan.status["components"][entry.as_str()]["url"]
            .text()
            .split_once("://")
            .map(|(_, host)| host.to_owned());
        let stem = backend
            .strip_suffix(&format!("-{entry}"))
            .unwrap_or(&backend);
        let host = published.as_ref().map(|host| {
            if has_own_host {
                host.replacen(&backend, stem, 1)
            } else {
                host.clone()
            }
        });
        match host.as_ref().filter(|_| self.awaited(&Role::ALL).is_none()) {
            Some(host) if has_own_host => {
                children.push((Kind::VirtualService, istio::virtual_service(self, host)?))
            }
            None if has_own_host => plan.held.push((Kind::VirtualService, name.to_owned())),
            _ => {}
        }
        let failure = plan.want(children, self.observed, self.cx);
        let mut verdict = self
            .awaited(&[entry])
            .filter(|_| host.is_none())
            .unwrap_or_else(Verdict::yes);
        if let Some((published, host)) = published.zip(host) {
            let scheme = &config.url_scheme;
            let location = hosts::path(self.service, config)?
                .map_or(host, |path| format!("{}{path}", config.ingress_domain));
            let address = self.cx.config.site.service_host(
                if has_own_host { name } else { &backend },
                self.service.namespace(),
            );
            plan.status
                .at("components")
                .at(entry.as_str())
                .set("url", format!("{scheme}://{published}"));
            plan.status.set("url", format!("{scheme}://{location}"));
            plan.status
                .set("address", json!({"url": format!("http://{address}")}));
        } else if verdict.is_true() {
            verdict = Verdict::new(
                State::Unknown,
                reasons::NO_URL,
                "Waiting for Knative to publish a URL",
            );
        }
        if lacks_istio {
            let message = "Istio is not installed, so the service is reached at its component's \
                           URL; set disableIstioVirtualHost in the ingress config if that is \
                           intended";
            verdict = Verdict::new(
                verdict.state,
                reasons::VIRTUAL_SERVICE_CRD_NOT_FOUND,
                message,
            );
        }
        Ok(Outcome::of(failure, verdict))
    }
}
