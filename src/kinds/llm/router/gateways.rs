//! The Gateways and the routes that a service names.

use crate::{
    kinds::llm::{
        input::PlanInput,
        view::{Gateway, Listener},
    },
    object::{FieldPath, Kind, Obstacle, reasons, view::RouteTarget},
    plan::missing_api,
    text::quoted,
};
use serde_json::Value;
use std::sync::Arc;

/// The namespace and the name of a Gateway.
pub type GatewayId<'a> = (&'a str, &'a str);

pub fn invalid(message: String) -> Obstacle {
    Obstacle::new(
        reasons::REFS_INVALID,
        FieldPath::new("spec.router"),
        message,
    )
}

/// Returns the Gateway that `target` names, or fails if the cluster lacks it. Returns `None` where
/// only files are read and the Gateway is not among them.
pub fn find(target: RouteTarget<'_>, input: PlanInput<'_>) -> Result<Option<Arc<Value>>, Obstacle> {
    let facts = input.cx.facts;
    let (namespace, name) = target.place(input.namespace());
    if facts.catalog().lacks(Kind::Gateway) {
        let message = missing_api(Kind::Gateway).message;
        return Err(Obstacle::new(
            reasons::API_NOT_INSTALLED,
            FieldPath::new("spec.router"),
            message,
        ));
    }
    let found = facts.object(Kind::Gateway, namespace, name);
    if facts.lacks_entrance(Kind::Gateway, namespace, name) {
        return Err(invalid(format!(
            "the Gateway {} does not exist in {}; create it, or name another in gateway.refs",
            quoted(name),
            quoted(namespace)
        )));
    }
    Ok(found.certain()?.cloned())
}

/// Returns the user's own HTTPRoutes, which `route.http.refs` names. Fails if one does not exist.
pub fn foreign_routes(input: PlanInput<'_>) -> Result<Vec<Arc<Value>>, Obstacle> {
    let find = |name: &str| {
        let found = input
            .cx
            .facts
            .object(Kind::HttpRoute, input.namespace(), name);
        let missing = || {
            invalid(format!(
                "the HTTPRoute {} does not exist; create it",
                quoted(name)
            ))
        };
        found.certain()?.cloned().ok_or_else(missing)
    };
    let references = input.spec.router().route().http().refs().iter();
    references.map(|it| find(it.name().text())).collect()
}

pub fn must_have_class(gateway: Gateway<'_>, input: PlanInput<'_>) -> Result<(), Obstacle> {
    let (facts, class) = (input.cx.facts, gateway.spec().class().text());
    if facts.lacks_entrance(Kind::GatewayClass, "", class) {
        return Err(invalid(format!(
            "the class of the Gateway {} does not exist; ask the cluster's administrator to \
             install its controller",
            quoted(gateway.name())
        )));
    }
    Ok(())
}

pub fn scheme(listener: Listener<'_>) -> Option<&'static str> {
    match listener.protocol().text() {
        "HTTP" => Some("http"),
        "HTTPS" | "TLS" => Some("https"),
        _ => None,
    }
}

/// Whether a listener is known to admit this service's route. A listener's addresses must not be
/// shown to a namespace whose routes it does not admit.
pub fn is_open(
    listener: Listener<'_>,
    gateway: Gateway<'_>,
    is_accepted: bool,
    input: PlanInput<'_>,
) -> bool {
    let config = input.cx.config.ingress.get();
    let is_usual = config.is_ok_and(|it| it.gateway() == (gateway.namespace(), gateway.name()));
    let takes_all = |it: Listener<'_>| it.allowed_routes().namespaces().from() == "All";
    let may_take =
        |it: Listener<'_>| takes_all(it) || it.allowed_routes().namespaces().from() == "Selector";
    // A Gateway accepts a route as a whole, though some of its listeners may be closed to it.
    let may_be_the_one = may_take(listener) || !gateway.spec().listeners().iter().any(may_take);
    gateway.namespace() == input.namespace()
        || takes_all(listener)
        || ((is_accepted || is_usual) && may_be_the_one)
}

/// Returns the Gateway's listeners by which a route that names `target` is reached. Fails if there
/// is none.
pub fn listeners<'a>(
    gateway: Gateway<'a>,
    target: RouteTarget<'_>,
) -> Result<Vec<Listener<'a>>, Obstacle> {
    let section = target.section_name().get();
    let mut all = Vec::from_iter(gateway.spec().listeners());
    all.retain(|it| scheme(*it).is_some() && section.is_none_or(|name| it.name() == name));
    if all.is_empty() {
        let named = section.map_or(String::new(), |name| format!(" named {}", quoted(name)));
        return Err(invalid(format!(
            "the Gateway {} has no listener for HTTP{named}; add one, or name another",
            quoted(gateway.name())
        )));
    }
    Ok(all)
}
