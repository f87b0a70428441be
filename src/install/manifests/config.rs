//! Builds `inferenceservice-config` for a new install, and updates it on a later install.
//!
//! People edit the ConfigMap too. So an install sets only the keys that its values give, and
//! records those keys, so that a later install can restore the default of a key no longer given.

use super::options::{Options, kept};
use crate::{
    config::builtin,
    json::Json,
    object::{Kind, Mode, keys, view::KeyValues},
};
use serde_json::{Value, json};

const GIVEN: &str = "kserve-usher/given";
/// The keys of `ingress` that publish every service outside the cluster once the install's values
/// set either of them, even to its default value.
const CHOICES: [&str; 2] = ["ingressDomain", "ingressClassName"];

/// Returns the config of a new install, as parsed JSON by section.
pub fn defaults(options: &Options) -> Value {
    let has_knative = options.surroundings.has_knative;
    let mut all = builtin::sections(if has_knative {
        Mode::Knative
    } else {
        Mode::Standard
    });
    all.set("usher", json!({"safeRollouts": true}));
    let ingress = all.at("ingress");
    ingress.set_some(
        "ingressClassName",
        options.surroundings.ingress_class.clone(),
    );
    let filled_in = CHOICES.map(|key| ingress[key].clone());
    ingress.set("placeholders", filled_in);
    if options.is_open_shift() {
        all.at("storageInitializer").unset("uidModelcar");
    }
    all
}

/// Returns the config keys that the install's values set, as parsed JSON by section.
fn given(options: &Options) -> Value {
    let mut all = json!({});
    if options.values().registry().filled().is_some() {
        for (name, section) in defaults(options).entries() {
            if let Some(image) = section["image"].as_str() {
                all.at(name).set("image", options.mirrored(image));
            }
            if let Some(image) = section["art"]["image"].as_str() {
                all.at(name).at("art").set("image", options.mirrored(image));
            }
        }
    }
    if let Some(mode) = options.given_mode() {
        all.at("deploy").set("defaultDeploymentMode", mode.as_str());
    }
    if let Some(own) = Some(options.values().config().json()).filter(|it| it.is_set()) {
        json_patch::merge(&mut all, own);
    }
    if let Some(ingress) = all.get_mut("ingress")
        && CHOICES.iter().any(|key| ingress.get(key).is_some())
    {
        ingress.set("placeholders", json!([]));
    }
    all
}

pub fn fresh(options: &Options) -> Value {
    let mut all = defaults(options);
    json_patch::merge(&mut all, &given(options));
    config_map(options, builtin::as_data(&all))
}

/// Returns the live ConfigMap with the install's values applied, or `None` if nothing would change.
/// The error is the name of a section that is not JSON.
pub fn updated(options: &Options, live: &Value) -> Result<Option<Value>, String> {
    let earlier = live.annotation(GIVEN).and_then(|text| text.parse().ok());
    let earlier: Value = earlier.unwrap_or(json!({}));
    let (given, defaults) = (given(options), defaults(options));
    let before = KeyValues::of(live).data().json();
    let mut data = before.clone();
    for (name, _) in earlier.entries().chain(given.entries()) {
        let stored = match before[name].as_str() {
            Some(text) => text.parse().map_err(|_| name.to_owned())?,
            None => Value::Null,
        };
        let mut section = if stored.is_set() {
            &stored
        } else {
            &defaults[name]
        }
        .clone();
        for (key, _) in earlier[name]
            .entries()
            .filter(|(key, old)| given[name][key] != **old)
        {
            section.unset(key);
            section.set_some(key, defaults[name][key].clone());
        }
        if let Some(own) = given.get(name) {
            json_patch::merge(&mut section, own);
        }
        if section != stored {
            data.set(name, format!("{section:#}"));
        }
    }
    Ok((data != *before || earlier != given).then(|| config_map(options, data)))
}

fn config_map(options: &Options, data: Value) -> Value {
    let mut map = kept(json!({"data": data}));
    let given = given(options);
    if given.entries().next().is_some() {
        map.at("metadata")
            .at("annotations")
            .set(GIVEN, given.to_string());
    }
    options.object(Kind::ConfigMap, keys::CONFIG_MAP, map)
}
