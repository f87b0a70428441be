//! Finds the labels and annotations that ask for privacy or for a guard, such as authentication or
//! TLS, and decides whether the object's route would honour them.
//!
//! Admission refuses a label or an annotation that would not be honoured, and a stored object that
//! has such a label or annotation gets no new route.

use crate::{
    object::{
        FieldPath, Obstacle, keys, reasons,
        view::{StringMap, Text},
    },
    plan::{State, Verdict},
    text::{nearest, quoted},
};
use serde_json::Value;

/// How requests from outside would reach an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Ingress,
    HttpRoute,
    Knative,
    /// The route that an LLMInferenceService describes in its spec.
    LlmRoute,
    /// The route of the service that loads a TrainedModel.
    Parent,
}

/// The object, or the part of one, that some labels and annotations are written on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bearer {
    Object,
    /// The component that requests reach first.
    Entry,
    OtherComponent,
    /// A canary, or anything else that has no route of its own.
    Part,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wish {
    Privacy,
    /// An annotation that an Ingress controller reads.
    ControllerGuard,
    /// usher's annotations for the class and the certificate of an Ingress.
    IngressOption,
    Gateways,
    /// A request for a guard that no route made by usher provides, such as `enable-auth`.
    Unknown,
}

/// Parts of the annotation prefixes that Ingress controllers use.
const CONTROLLERS: [&str; 8] = [
    "apisix", "contour", "haproxy", "ingress", "konghq", "nginx", "pomerium", "traefik",
];

/// Parts of the annotation names under which Ingress controllers restrict callers, or demand TLS.
const GUARDS: [&str; 26] = [
    "allow-list",
    "allowed",
    "allowlist",
    "auth",
    "blocklist",
    "certificate",
    "cidrs",
    "deny",
    "entrypoints",
    "https-redirect",
    "jwt",
    "middlewares",
    "modsecurity",
    "oidc",
    "plugin",
    "policy",
    "private",
    "protocols",
    "scheme",
    "security-groups",
    "snippet",
    "source-range",
    "ssl-redirect",
    "tls",
    "waf",
    "whitelist",
];

fn wish(key: &str, value: &str) -> Option<Wish> {
    let (prefix, name) = key.split_once('/').unwrap_or(("", key));
    let is_one_of = |words: &[&str]| {
        words
            .iter()
            .any(|word| value.trim().eq_ignore_ascii_case(word))
    };
    let is_kserves = prefix.contains("kserve") || prefix.contains("knative");
    let says_local = is_one_of(&[keys::CLUSTER_LOCAL, "clusterlocal", "cluster_local"]);
    let is_off = is_one_of(&["", "false", "off"]);
    let is_class = ["ingress.class", "ingress-class"].contains(&name);
    match key {
        keys::EXPOSE => (value == "false").then_some(Wish::Privacy),
        keys::GATEWAYS => Some(Wish::Gateways),
        keys::INGRESS_CLASS | keys::TLS_SECRET => Some(Wish::IngressOption),
        "kubernetes.io/ingress.allow-http" => is_off.then_some(Wish::ControllerGuard),
        _ if is_off => None,
        "kubernetes.io/ingress.class" => Some(Wish::ControllerGuard),
        _ if says_local || (is_kserves && name == keys::CLUSTER_LOCAL) => Some(Wish::Privacy),
        _ if is_kserves && name.starts_with("visib") => {
            (!is_one_of(&["exposed", "external", "public"])).then_some(Wish::Privacy)
        }
        _ if prefix == "kserve-usher" => {
            nearest(key, [keys::GATEWAYS, keys::INGRESS_CLASS, keys::TLS_SECRET])
                .map(|_| Wish::Unknown)
        }
        _ if name == "enable-auth" || (is_kserves && (is_class || is_one_of(&["redirected"]))) => {
            Some(Wish::Unknown)
        }
        _ => {
            let is_guard = CONTROLLERS.iter().any(|it| prefix.contains(it))
                && GUARDS.iter().any(|it| name.contains(it));
            (is_guard && !is_one_of(&["internet-facing"])).then_some(Wish::ControllerGuard)
        }
    }
}

/// One label or annotation.
#[derive(Clone, Copy)]
struct Mark<'a> {
    key: &'a str,
    value: Text<'a>,
    is_label: bool,
    bearer: Bearer,
}

impl Mark<'_> {
    fn is_honoured(self, wish: Wish, way: Way) -> bool {
        let has_route = self.bearer != Bearer::Part;
        match (wish, way) {
            (Wish::Privacy, Way::Knative) => {
                let is_read = [keys::VISIBILITY, keys::KNATIVE_VISIBILITY].contains(&self.key);
                self.is_label && is_read && self.value == keys::CLUSTER_LOCAL && has_route
            }
            _ if self.is_label => false,
            (Wish::ControllerGuard, Way::Ingress) => self.bearer == Bearer::Object,
            (Wish::IngressOption, Way::Ingress) => {
                [Bearer::Object, Bearer::Entry].contains(&self.bearer)
            }
            (Wish::Gateways, Way::HttpRoute) => has_route,
            _ => false,
        }
    }
}

fn advice(wish: Wish, way: Way) -> String {
    const PRIVATE: &str =
        "write networking.kserve.io/visibility: cluster-local under metadata.labels";
    let way_out = match (wish, way) {
        (Wish::Privacy, Way::LlmRoute) => "remove it, or remove router.route".to_owned(),
        (_, Way::LlmRoute) => {
            "remove it, and name a Gateway that has the guard in router.gateway.refs".to_owned()
        }
        (_, Way::Parent) => "remove it, and put it on the InferenceService".to_owned(),
        (Wish::Privacy, _) => PRIVATE.to_owned(),
        (Wish::ControllerGuard | Wish::IngressOption, Way::Ingress)
        | (Wish::Gateways, Way::HttpRoute) => "move it to metadata.annotations".to_owned(),
        (_, Way::Ingress) => format!(
            "use {} or your Ingress controller's annotation, or {PRIVATE}",
            keys::INGRESS_CLASS
        ),
        (_, Way::HttpRoute) => format!(
            "remove it and name a Gateway that has the guard in {}, or {PRIVATE}",
            keys::GATEWAYS
        ),
        (_, Way::Knative) => format!("remove it and guard Knative's gateway, or {PRIVATE}"),
    };
    match wish {
        Wish::Privacy => format!(
            "asks for privacy, and would not keep the model from being published; {way_out}"
        ),
        _ => format!("asks for a guard that the route would not have; {way_out}"),
    }
}

/// A label or an annotation that asks for protection, and would not be honoured.
pub struct Ignored<'a> {
    pub key: &'a str,
    pub value: Text<'a>,
    pub message: String,
}

impl Ignored<'_> {
    /// Returns the obstacle for a label or an annotation that is written in `object` itself.
    pub fn within(&self, object: &Value) -> Obstacle {
        self.at(self.value.path_within(object))
    }

    /// Returns the obstacle for a label or an annotation that comes from a runtime or an
    /// LLMInferenceServiceConfig. `path` is the field that names that source.
    pub fn through(&self, path: FieldPath) -> Obstacle {
        let mut obstacle = self.at(path);
        obstacle.message = format!("brings {}, which {}", quoted(self.key), self.message);
        obstacle
    }

    fn at(&self, path: FieldPath) -> Obstacle {
        Obstacle::new(reasons::PROTECTION_IGNORED, path, &self.message)
    }
}

/// Returns the labels and annotations that ask for a protection which they would not get.
pub fn ignored<'a>(
    labels: StringMap<'a>,
    annotations: StringMap<'a>,
    bearer: Bearer,
    way: Way,
) -> impl Iterator<Item = Ignored<'a>> {
    /// The most labels and annotations that are returned, which is more than anyone reads. Finding
    /// the path of each takes a walk of the object.
    const MOST: usize = 20;
    let each = move |marks: StringMap<'a>, is_label| {
        marks.iter().map(move |(key, value)| Mark {
            key,
            value,
            is_label,
            bearer,
        })
    };
    let all = each(labels, true).chain(each(annotations, false));
    let ignored = all.filter_map(move |mark| {
        let wish = wish(mark.key, mark.value.text())?;
        (!mark.is_honoured(wish, way)).then(|| Ignored {
            key: mark.key,
            value: mark.value,
            message: advice(wish, way),
        })
    });
    ignored.take(MOST)
}

/// Returns what the status of a stored object says of an ignored request for protection.
pub fn remark(ignored: &Obstacle) -> Verdict {
    let message = format!("No new route is made, because {ignored}");
    Verdict::new(State::True, ignored.reason, &message)
}
