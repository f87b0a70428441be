//! The section `ingress` of the ConfigMap: the hosts, paths and routes of every kind.

use super::{
    builtin,
    complete::{Complete, Origin, or_default},
};
use crate::{go::template::Template, object::names, text::quoted};
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ingress {
    pub enable_gateway_api: bool,
    pub kserve_ingress_gateway: String,
    pub ingress_gateway: String,
    pub knative_local_gateway_service: String,
    pub local_gateway: String,
    pub local_gateway_service: String,
    pub ingress_domain: String,
    pub ingress_class_name: Option<String>,
    pub additional_ingress_domains: Vec<String>,
    pub domain_template: String,
    pub path_template: String,
    pub url_scheme: String,
    pub disable_istio_virtual_host: bool,
    pub disable_ingress_creation: bool,
    pub disable_http_route_timeout: bool,
    /// The domain and the ingress class that a new install filled in as examples. They do not count
    /// as an administrator's choice.
    pub placeholders: Vec<String>,
    ingress_path_template: String,
    raw_deployment: HttpRoutes,
    /// Whether the servers of an LLMInferenceService speak TLS.
    #[serde(rename = "enableLLMInferenceServiceTLS")]
    pub llm_has_tls: bool,
    /// The header by which a request to an LLMInferenceService names its model.
    #[serde(rename = "modelBasedRoutingHeaderName")]
    pub model_header: String,
    model_based_routing_mode: String,
    /// The parsed `domainTemplate`.
    #[serde(skip)]
    pub domain: Template,
    /// The parsed `pathTemplate`, which gives services paths on an HTTPRoute or a VirtualService.
    #[serde(skip)]
    pub path: Option<Template>,
    /// The parsed `ingressPathTemplate`, which gives services paths on an Ingress.
    #[serde(skip)]
    pub ingress_path: Option<Template>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HttpRoutes {
    path_match_type: String,
    path_rewrite_target: String,
}

/// Whether requests are routed by the header that names their model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ModelRouting {
    /// Requests are routed by the model header, unless one of the route's Gateways opts out with an
    /// annotation.
    Enabled,
    Forced,
    Disabled,
}

impl Ingress {
    /// Returns the namespace and the name of the Gateway.
    pub fn gateway(&self) -> (&str, &str) {
        self.kserve_ingress_gateway
            .split_once('/')
            .unwrap_or_default()
    }

    /// Whether services get a route without asking for one. They do once somebody has chosen a
    /// domain, an ingress class or a Gateway.
    pub fn publishes_unasked(&self) -> bool {
        let mut choices = [&self.ingress_domain]
            .into_iter()
            .chain(&self.ingress_class_name);
        choices.any(|value| !self.placeholders.contains(value))
            || !self.additional_ingress_domains.is_empty()
            || self.domain_template != builtin::DOMAIN_TEMPLATE
            || self.enable_gateway_api
    }

    /// Whether `ingressPathTemplate` is a regular expression with capture groups.
    pub fn path_has_groups(&self) -> bool {
        self.ingress_path_template.contains('(')
    }

    /// Whether an HTTPRoute matches by prefixes, and not by regular expressions.
    pub fn matches_prefixes(&self) -> bool {
        self.raw_deployment.path_match_type == "PathPrefix"
    }

    /// Returns the path with which an HTTPRoute replaces a service's path prefix, if one is set.
    pub fn rewrite(&self) -> Option<&str> {
        Some(&*self.raw_deployment.path_rewrite_target).filter(|it| !it.is_empty())
    }

    pub fn model_routing(&self) -> ModelRouting {
        match &*self.model_based_routing_mode.to_lowercase() {
            "forced" => ModelRouting::Forced,
            "disabled" => ModelRouting::Disabled,
            _ => ModelRouting::Enabled,
        }
    }

    /// Returns the scheme by which the servers of an LLMInferenceService are called.
    pub fn llm_scheme(&self) -> &'static str {
        if self.llm_has_tls { "https" } else { "http" }
    }

    fn complete_paths(&mut self) -> Result<(), String> {
        if !self.path_template.is_empty() {
            if self.ingress_domain.is_empty() {
                return Err("ingressDomain: it is required with pathTemplate".into());
            }
            self.path = Some(parse("pathTemplate", &self.path_template)?);
        }
        if !self.ingress_path_template.is_empty() {
            self.ingress_path = Some(parse("ingressPathTemplate", &self.ingress_path_template)?);
        }
        let matching = &*self.raw_deployment.path_match_type;
        if !["", "PathPrefix", "RegularExpression"].contains(&matching) {
            return Err(format!(
                "rawDeployment.pathMatchType: {} is not PathPrefix or RegularExpression",
                quoted(matching)
            ));
        }
        if self
            .rewrite()
            .is_some_and(|it| !it.starts_with('/') || !self.matches_prefixes())
        {
            let problem = "rawDeployment.pathRewriteTarget: it must start with /, and needs the \
                           pathMatchType PathPrefix";
            return Err(problem.into());
        }
        Ok(())
    }
}

fn parse(key: &str, template: &str) -> Result<Template, String> {
    Template::parse(template).map_err(|error| format!("{key}: {error}"))
}

impl Complete for Ingress {
    fn complete(&mut self, origin: Origin) -> Result<(), String> {
        let (namespace, name) = self.gateway();
        if self.enable_gateway_api && !(names::is_dns_label(namespace) && names::is_dns_label(name))
        {
            return Err(
                "kserveIngressGateway: with enableGatewayApi it must be namespace/name".into(),
            );
        }
        if origin == Origin::Written && self.ingress_gateway.is_empty() {
            return Err("ingressGateway: it is required".into());
        }
        self.complete_paths()?;
        or_default(
            &mut self.knative_local_gateway_service,
            &self.local_gateway_service,
        );
        or_default(&mut self.domain_template, builtin::DOMAIN_TEMPLATE);
        or_default(&mut self.ingress_domain, "example.com");
        or_default(&mut self.url_scheme, "http");
        or_default(&mut self.model_header, "X-Gateway-Model-Name");
        self.domain = parse("domainTemplate", &self.domain_template)?;
        Ok(())
    }
}
