//! Decides for each object of an install whether to apply it or to leave the live object alone.

use super::{
    manifests::stock::{DIGEST, digest},
    session::{FIELD_MANAGER, MARK},
};
use crate::{
    json::Json,
    object::{Kind, keys},
};
use serde_json::Value;

pub enum Decision {
    /// Apply the object. The value holds the fields to send in the server-side apply.
    Apply(Value),
    /// Leave the object as it is. The text is the reason.
    Leave(&'static str),
}

pub fn is_stock(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::ServingRuntime | Kind::ClusterServingRuntime | Kind::ClusterStorageContainer
    )
}

/// Who made an object, or is about to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Maker {
    ThisInstall,
    Another,
}

pub fn decide(kind: Kind, wanted: &Value, live: Option<&Value>, maker: Maker) -> Decision {
    let Some(live) = live else {
        return Decision::Apply(wanted.clone());
    };
    match kind {
        Kind::Namespace => return Decision::Leave("it exists"),
        Kind::ConfigMap if wanted.name() == keys::CONFIG_MAP => {
            return Decision::Leave("it is yours to edit");
        }
        _ if maker == Maker::Another && (kind == Kind::Crd || is_stock(kind)) => {
            return Decision::Leave("this install did not make it");
        }
        _ if is_stock(kind) && live.annotation(DIGEST) != Some(&digest(&live["spec"])) => {
            return Decision::Leave("it was edited");
        }
        _ if is_stock(kind) && live.annotation(DIGEST) == wanted.annotation(DIGEST) => {
            return Decision::Leave("it is up to date");
        }
        _ => {}
    }
    claim(kind, wanted.clone(), live, maker)
}

/// Decides which fields to apply to an object that exists. If this install did not make the object,
/// the install's label is left out. So are the rules of such a ClusterRole, if its live rules are
/// aggregated or already allow enough.
pub fn claim(kind: Kind, mut claimed: Value, live: &Value, maker: Maker) -> Decision {
    if maker == Maker::Another {
        // The install's label would have the object deleted with the install.
        claimed.at("metadata").at("labels").unset(MARK);
        // Rules that an earlier run put there would go if this one left them out.
        let mut applied = live["metadata"]["managedFields"]
            .items()
            .iter()
            .filter(|entry| entry["manager"] == FIELD_MANAGER);
        let suffice = covers(&live["rules"], &claimed["rules"])
            && !applied.any(|entry| entry["fieldsV1"]["f:rules"].is_set());
        if kind == Kind::ClusterRole && (live["aggregationRule"].is_set() || suffice) {
            claimed.unset("rules");
        }
    }
    Decision::Apply(claimed)
}

/// Whether the RBAC rules in `granted` allow all that those in `needed` do.
fn covers(granted: &Value, needed: &Value) -> bool {
    let allows = |rule: &Value, asked: [(&str, &Value); 3]| {
        rule["resourceNames"].is_null()
            && asked.iter().all(|(key, word)| {
                rule[key]
                    .items()
                    .iter()
                    .any(|given| given == *word || given == "*")
            })
    };
    needed.items().iter().all(|rule| {
        let each = |key: &'static str| rule[key].items().iter().map(move |word| (key, word));
        let mut asked = each("apiGroups").flat_map(|group| {
            each("resources")
                .flat_map(move |resource| each("verbs").map(move |verb| [group, resource, verb]))
        });
        asked.all(|asked| granted.items().iter().any(|rule| allows(rule, asked)))
    })
}
