//! Reads Knative's settings from its ConfigMaps. If a ConfigMap is missing, Knative's defaults
//! apply. If it cannot be read, no finding is based on its settings.

use crate::{
    facts::Fact,
    go,
    object::{Kind, keys, view::KeyValues},
    plan::Context,
    trial::pod_security::Defaults,
};

/// A feature flag in Knative's `config-features` ConfigMap.
#[derive(Clone, Copy)]
pub struct Feature {
    pub key: &'static str,
    pub is_on_by_default: bool,
    /// Whether the value `allowed` turns the flag on. For some flags, only `enabled` does.
    pub is_on_if_allowed: bool,
}

impl Feature {
    pub const fn new(key: &'static str) -> Feature {
        Feature {
            key,
            is_on_by_default: false,
            is_on_if_allowed: true,
        }
    }

    pub const fn strict(key: &'static str) -> Feature {
        Feature {
            is_on_if_allowed: false,
            ..Feature::new(key)
        }
    }

    pub const fn shipped_on(key: &'static str) -> Feature {
        Feature {
            is_on_by_default: true,
            ..Feature::strict(key)
        }
    }

    pub fn advice(self) -> String {
        format!(
            "Knative refuses this while {} is off; ask the cluster's administrator to enable \
             that in {}, or use Standard mode",
            self.key,
            keys::KNATIVE_FEATURES_MAP
        )
    }
}

#[derive(Clone, Copy)]
pub struct Settings<'a>(pub Context<'a>);

impl Settings<'_> {
    /// Returns a key's value in one of Knative's ConfigMaps, in lower case, or `""` if it is not
    /// set. Returns `None` if the ConfigMap cannot be read.
    fn read(self, map: &str, key: &str) -> Option<String> {
        let site = &self.0.config.site;
        let namespace = if map == keys::KNATIVE_AUTOSCALER_MAP {
            &site.autoscaler_namespace
        } else {
            &site.knative_namespace
        };
        match self.0.facts.object(Kind::ConfigMap, namespace, map) {
            Fact::Is(map) => Some(KeyValues::of(&map).data().get(key).text().to_lowercase()),
            Fact::Absent => Some(String::new()),
            Fact::Forbidden(_) | Fact::Unknown(_) => None,
        }
    }

    pub fn is_off(self, feature: Feature) -> bool {
        match self
            .read(keys::KNATIVE_FEATURES_MAP, feature.key)
            .as_deref()
        {
            None | Some("enabled") => false,
            Some("allowed") => !feature.is_on_if_allowed,
            Some("disabled") => true,
            Some(_) => !feature.is_on_by_default,
        }
    }

    pub fn security_defaults(self) -> Defaults {
        match self
            .read(keys::KNATIVE_FEATURES_MAP, "secure-pod-defaults")
            .as_deref()
        {
            None | Some("enabled") => Defaults::All,
            Some("allowrootbounded") => Defaults::AllButTheUser,
            Some(_) => Defaults::Nobody,
        }
    }

    pub fn number(self, map: &str, key: &str, default: i64) -> Option<i64> {
        self.read(map, key)
            .map(|text| text.parse().unwrap_or(default))
    }

    pub fn flag(self, map: &str, key: &str) -> Option<bool> {
        go::parse_bool(&self.read(map, key)?)
    }
}
