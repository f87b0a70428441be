//! The IngressClass or the Gateway that requests come in through.

use crate::{
    config::Ingress,
    object::{
        Kind, keys,
        options::{GATEWAYS, INGRESS_CLASS, Options},
        reasons,
    },
    plan::{Context, State, Verdict},
    text::quoted,
};

pub struct Entrance<'a> {
    pub kind: Kind,
    pub namespace: &'a str,
    pub name: &'a str,
    /// The config key or the annotation that names this IngressClass or Gateway.
    pub key: &'static str,
}

impl<'a> Entrance<'a> {
    /// Returns the IngressClass or the Gateway that the config names for Standard mode. There is
    /// none if no route is made, or if an Ingress gets the cluster's default class.
    pub fn of(config: &'a Ingress) -> Option<Entrance<'a>> {
        if config.disable_ingress_creation || config.ingress_domain == "svc.cluster.local" {
            return None;
        }
        let (kind, (namespace, name), key) = if config.enable_gateway_api {
            (
                Kind::Gateway,
                config.gateway(),
                "ingress.kserveIngressGateway",
            )
        } else {
            let class = config.ingress_class_name.as_deref()?;
            (Kind::IngressClass, ("", class), "ingress.ingressClassName")
        };
        Some(Entrance {
            kind,
            namespace,
            name,
            key,
        })
    }

    /// Returns a message saying that this IngressClass or Gateway does not exist, so that no URL
    /// answers from outside the cluster.
    pub fn absence(&self) -> String {
        let place = [self.namespace, self.name].join("/");
        let name = quoted(place.trim_start_matches('/'));
        format!(
            "the {} {name} does not exist, so no URL answers from outside",
            self.kind
        )
    }
}

/// Returns a route's verdict, with the cause added if its IngressClass or Gateway is missing. An
/// Ingress reports no readiness of its own, and the service still answers inside the cluster, so a
/// missing class leaves the verdict true.
pub fn explained(
    verdict: Verdict,
    options: Options<'_>,
    config: &Ingress,
    cx: Context<'_>,
) -> Verdict {
    let class = options.get(&INGRESS_CLASS).unwrap_or_default();
    let gateways = options.get(&GATEWAYS).unwrap_or_default();
    let own = |kind, namespace, name, key| Entrance {
        kind,
        namespace,
        name,
        key,
    };
    let (all, place) = match (config.enable_gateway_api, &gateways, &class) {
        (true, Some(gateways), _) => {
            let each = gateways
                .iter()
                .map(|it| own(Kind::Gateway, &it.namespace, &it.name, GATEWAYS.key));
            (each.collect(), "the annotations")
        }
        (false, _, Some(class)) => (
            vec![own(Kind::IngressClass, "", class, INGRESS_CLASS.key)],
            "the annotations",
        ),
        _ => (Vec::from_iter(Entrance::of(config)), keys::CONFIG_MAP),
    };
    let is_missing = |it: &&Entrance<'_>| cx.facts.lacks_entrance(it.kind, it.namespace, it.name);
    let Some(entrance) = all.iter().find(is_missing) else {
        return verdict;
    };
    let message = format!(
        "In this cluster {}; create it, or have {} corrected in {place}",
        entrance.absence(),
        entrance.key,
    );
    match entrance.kind {
        Kind::IngressClass if verdict.is_true() => {
            Verdict::new(State::True, reasons::INGRESS_CLASS_NOT_FOUND, &message)
        }
        Kind::Gateway if verdict.reason == reasons::PARENT_STATUS_NOT_AVAILABLE => {
            Verdict::no(reasons::GATEWAY_NOT_FOUND, &message)
        }
        _ => verdict,
    }
}
