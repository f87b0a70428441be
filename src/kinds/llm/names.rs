//! The names and the labels that KServe gives an LLMInferenceService's children.

use crate::object::{
    keys,
    names::{LABEL_LIMIT, short_hash},
};
use md5::{Digest, Md5};
use serde_json::{Value, json};

pub const DEVICE_CLASS: &str = "serving.kserve.io/exp-dra-device-class";
pub const DEVICE_CONTAINER: &str = "serving.kserve.io/exp-dra-container-name";
pub const DEVICE_COUNT: &str = "serving.kserve.io/exp-dra-device-count";
pub const DEVICE_SELECTORS: &str = "serving.kserve.io/exp-dra-cel-selector";
pub const MODEL_ROUTING: &str = "serving.kserve.io/model-based-routing-enabled";

/// The key of the label that marks the pods that take requests.
pub const SERVING: &str = "kserve.io/component";
pub const ROLE: &str = "llm-d.ai/role";

/// The name of the main container, in a model server's pod and in a scheduler's.
pub const MAIN: &str = "main";
pub const PORT: i64 = 8000;

pub const WORKLOAD: &str = "llminferenceservice-workload";
pub const ROUTER: &str = "llminferenceservice-router";
pub const SCHEDULER: &str = "llminferenceservice-router-scheduler";

/// Joins `parent` and `suffix` into a name no longer than a DNS label. As in Knative, a name that
/// would be too long is truncated, and gets a hash to keep it unique.
pub fn child(parent: &str, suffix: &str) -> String {
    const HASH: usize = 32;
    const ROOM: usize = LABEL_LIMIT - HASH;
    let whole = [parent, suffix].concat();
    let hash = |text: &str| short_hash(&Md5::digest(text), HASH / 2);
    let start = |text: &str, bytes: usize| text[..text.floor_char_boundary(bytes)].to_owned();
    if whole.len() <= LABEL_LIMIT {
        whole
    } else if suffix.len() < ROOM {
        start(parent, ROOM - suffix.len()) + &hash(parent) + suffix
    } else {
        let long = start(parent, ROOM) + &hash(&whole) + suffix;
        let cut = start(&long, LABEL_LIMIT);
        cut.trim_end_matches(|c: char| !c.is_ascii_alphanumeric())
            .to_owned()
    }
}

pub fn service(parent: &str) -> String {
    child(parent, "-kserve-workload-svc")
}

pub fn pool(parent: &str) -> String {
    child(parent, "-inference-pool")
}

pub fn route(parent: &str) -> String {
    child(parent, "-kserve-route")
}

pub fn scheduler(parent: &str) -> String {
    child(parent, "-kserve-router-scheduler")
}

pub fn scheduler_account(parent: &str) -> String {
    child(parent, "-epp-sa")
}

/// Returns the name by which clients ask for a model at a Gateway that many namespaces share.
pub fn published(namespace: &str, model: &str) -> String {
    format!("publishers/{namespace}/models/{model}")
}

/// Returns the labels that all of a service's labelled children have.
pub fn family(parent: &str) -> Value {
    json!({keys::APP_NAME: parent, keys::APP_PART_OF: "llminferenceservice"})
}

pub fn labels(parent: &str, component: &str) -> Value {
    let mut labels = family(parent);
    labels[keys::APP_COMPONENT] = component.into();
    labels
}

/// Returns the labels that select the pods that take requests.
pub fn serving(parent: &str) -> Value {
    let mut labels = family(parent);
    labels[SERVING] = "workload".into();
    labels
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::names::is_dns_label;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_children_of_two_services_have_valid_names_of_their_own(
            stem in "[a-z][a-z0-9-]{0,61}",
            suffix in "-[a-z-]{0,40}[a-z]",
        ) {
            let [one, other] = ["a", "b"].map(|last| child(&[&stem, last].concat(), &suffix));
            prop_assert!(is_dns_label(&one) && one != other);
        }

        #[test]
        fn any_text_from_a_template_is_cut_to_size(parent in ".{0,80}", suffix in ".{0,80}") {
            prop_assert!(child(&parent, &suffix).len() <= LABEL_LIMIT);
        }
    }
}
