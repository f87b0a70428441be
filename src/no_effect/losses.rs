//! What a service or a graph would lose under KServe's manager, which reads none of usher's
//! settings.

use crate::{
    config::Config,
    json::only,
    object::{
        Kind, Mode, Scaler, is_private, keys,
        options::{GATEWAYS, INGRESS_CLASS, Options},
        service::{self, Role},
        view::{Object, StringMap},
    },
    workload::{behavior, exposure},
};
use serde_json::Value;

#[derive(Debug, PartialEq, Eq)]
pub struct Loss {
    pub setting: &'static str,
    /// What happens once the setting is ignored.
    pub effect: &'static str,
    /// Whether ignoring the setting would let requests come in unencrypted, or by another route.
    pub is_grave: bool,
}

#[rustfmt::skip]
const ANNOTATIONS: &[(&str, &str)] = &[
    (keys::CANARY_SPLIT, "all requests go to the stable model"),
    (keys::EXPOSE, "its route stays, but is not kept up"),
    (keys::HPA_METRICS, "its HPA drops these metrics"),
    (keys::MAX_UNAVAILABLE, "its budget stays, but is not kept up"),
    (keys::PROGRESS_DEADLINE, "a roll-out has 600 s"),
    (keys::SAFE_ROLLOUT, "a roll-out may drop requests"),
    (keys::INITIALIZER_CPU_LIMIT, DOWNLOAD),
    (keys::INITIALIZER_CPU_REQUEST, DOWNLOAD),
    (keys::INITIALIZER_MEMORY_LIMIT, DOWNLOAD),
    (keys::INITIALIZER_MEMORY_REQUEST, DOWNLOAD),
];
const DOWNLOAD: &str = "the next download has the cluster's resources";

pub fn of(object: &Value, config: &Config) -> Vec<Loss> {
    let parts = Vec::from_iter(service::components(object).chain(service::canaries(object)));
    let is_set = |key: &str| {
        let own = parts.iter().map(|part| part.view().annotations());
        let mut all = own.chain([Object::of(object).annotations()]);
        all.any(|marks| marks.get(key).get().is_some_and(|it| it != "false"))
    };
    let mut all = Vec::from_iter(
        ANNOTATIONS
            .iter()
            .filter(|(key, _)| is_set(key))
            .map(|(key, effect)| mild(key, effect)),
    );
    if parts
        .iter()
        .any(|part| part.view().auto_scaling().behavior().is_set())
    {
        all.push(mild(
            "autoScaling.behavior",
            "an HPA drops it, and KEDA keeps only its windows",
        ));
    }
    if config.mode_of(object).unwrap_or(Mode::Standard) != Mode::Standard {
        // Outside Standard mode, KServe reads only Knative's visibility label.
        let own = parts.iter().map(|part| part.view().labels());
        let whole = Object::of(object).labels();
        let is_read =
            |labels: StringMap<'_>| labels.get(keys::KNATIVE_VISIBILITY) == keys::CLUSTER_LOCAL;
        let mut marks = own.chain([whole]);
        if !is_read(whole) && marks.any(|labels| is_private(labels.json()) && !is_read(labels)) {
            let effect = "it becomes public; add the label networking.knative.dev/visibility";
            all.push(grave(keys::VISIBILITY, effect));
        }
        return all;
    }
    let has_hpa = Scaler::of(Object::of(object).annotations().json()) == Ok(Scaler::Hpa);
    if has_hpa && behavior::windows_of_hpa(config).next().is_some() {
        all.push(mild(
            "the config's autoscaler",
            "its HPA drops those windows",
        ));
    }
    // KServe does not touch a graph's route.
    if service::component(object, Role::Predictor).is_some() {
        all.extend(of_routes(object, config, is_set));
    }
    all
}

fn of_routes(object: &Value, config: &Config, is_set: impl Fn(&str) -> bool) -> Vec<Loss> {
    const TLS: &str = "its Ingress loses TLS";
    const CLASS: &str = "its Ingress moves to the config's class";
    const GATEWAY: &str = "its routes move to the config's Gateway";
    let Ok(ingress) = config.ingress.get() else {
        // The ingress config is unusable, so any of these annotations may differ from it.
        let all = [
            (keys::TLS_SECRET, TLS),
            (keys::INGRESS_CLASS, CLASS),
            (keys::GATEWAYS, GATEWAY),
        ];
        let written = all.into_iter().filter(|(key, _)| is_set(key));
        return written.map(|(key, effect)| grave(key, effect)).collect();
    };
    let route = exposure::route_kind(Object::of(object).labels().json(), ingress);
    let entry = Options::of_entry(object);
    let class = entry.written(&INGRESS_CLASS).and_then(|it| it.get());
    let has_other_gateways = service::components(object).any(|part| {
        let own = Options::of_component(object, part).get(&GATEWAYS);
        own.map_or(true, |own| {
            own.is_some_and(|it| it != [exposure::default_gateway(ingress)])
        })
    });
    let candidates = match route {
        None => {
            // In Standard mode, KServe reads only its own visibility label.
            let read = only(Object::of(object).labels().json(), &[keys::VISIBILITY]);
            let is_published = exposure::route_kind(&read, ingress).is_some();
            let effect = "it gets a public route; add the label networking.kserve.io/visibility";
            vec![(is_published, grave(keys::KNATIVE_VISIBILITY, effect))]
        }
        Some(Kind::Ingress) => vec![
            (
                exposure::has_tls(route, entry),
                grave(keys::TLS_SECRET, TLS),
            ),
            (
                class.is_some() && class != ingress.ingress_class_name.as_deref(),
                grave(keys::INGRESS_CLASS, CLASS),
            ),
            (
                ingress.ingress_path.is_some(),
                mild("ingress.ingressPathTemplate", "its path goes"),
            ),
            (
                !ingress.additional_ingress_domains.is_empty(),
                mild(
                    "ingress.additionalIngressDomains",
                    "its Ingress drops those hosts",
                ),
            ),
        ],
        Some(_) => vec![
            (has_other_gateways, grave(keys::GATEWAYS, GATEWAY)),
            (
                ingress.path.is_some() && ingress.rewrite().is_some(),
                mild("ingress.rawDeployment", "its path is no longer stripped"),
            ),
        ],
    };
    let lost = candidates.into_iter().filter(|(is_lost, _)| *is_lost);
    lost.map(|(_, loss)| loss).collect()
}

fn mild(setting: &'static str, effect: &'static str) -> Loss {
    Loss {
        setting,
        effect,
        is_grave: false,
    }
}

fn grave(setting: &'static str, effect: &'static str) -> Loss {
    Loss {
        setting,
        effect,
        is_grave: true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Site, builtin};
    use serde_json::json;

    fn grave_ones(ingress: &Value, metadata: &Value) -> Vec<&'static str> {
        let data = builtin::data_with(&json!({"ingress": ingress}));
        let service = json!({"metadata": metadata, "spec": {"predictor": {"minReplicas": 1}}});
        let all = of(&service, &Config::load(&data, Site::default(), None));
        all.iter()
            .filter(|it| it.is_grave)
            .map(|it| it.setting)
            .collect()
    }

    #[test]
    fn only_what_would_really_change_is_grave() {
        let with = |class: &str, gateway: &str| json!({"annotations": {keys::INGRESS_CLASS: class, keys::GATEWAYS: gateway}});
        let usual = with("istio", "kserve/kserve-ingress-gateway");
        let mut other = with("inner", "kserve/kserve-ingress-gateway/https");
        let (by_ingress, by_gateway) = (json!({}), json!({"enableGatewayApi": true}));
        assert!(grave_ones(&by_ingress, &usual).is_empty());
        assert!(grave_ones(&by_gateway, &usual).is_empty());
        assert_eq!(grave_ones(&by_ingress, &other), [keys::INGRESS_CLASS]);
        assert_eq!(grave_ones(&by_gateway, &other), [keys::GATEWAYS]);
        other["labels"] = json!({keys::KNATIVE_VISIBILITY: keys::CLUSTER_LOCAL});
        assert_eq!(grave_ones(&by_ingress, &other), [keys::KNATIVE_VISIBILITY]);
        other["labels"] = json!({keys::VISIBILITY: keys::CLUSTER_LOCAL});
        assert!(grave_ones(&by_ingress, &other).is_empty());
    }
}
