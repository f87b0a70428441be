//! usher's own annotations, which hold settings that KServe's CRDs have no fields for.

use super::{
    gateways::{self, Gateway},
    hpa_metrics, keys, names,
    obstacle::Obstacle,
    reasons,
    service::{self, Component},
    view::{Object, StringMap, Text},
};
use crate::{go::Quantity, text::quoted};
use serde_json::Value;

/// An annotation, and how to read it.
pub struct Choice<T> {
    pub key: &'static str,
    /// Parses the annotation's value. An error says what is wrong, and gives an example.
    parse: fn(&str) -> Result<T, String>,
}

/// The only value of `kserve-usher/canary-split`: a canary's share of traffic is its share of pods.
pub struct ByReplicas;

/// How many of a component's pods may be down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allowance {
    Pods(i32),
    Percent(i32),
}

pub const SAFE_ROLLOUT: Choice<bool> = switch(keys::SAFE_ROLLOUT);
pub const EXPOSE: Choice<bool> = switch(keys::EXPOSE);

pub const PROGRESS_DEADLINE: Choice<i32> = Choice {
    key: keys::PROGRESS_DEADLINE,
    parse: |text| {
        let expected = r#"a number of seconds from 1 up; write one such as "1800""#;
        positive(text).ok_or_else(|| is_not(text, expected))
    },
};

pub const CANARY_SPLIT: Choice<ByReplicas> = Choice {
    key: keys::CANARY_SPLIT,
    parse: |text| match text {
        "replicas" => Ok(ByReplicas),
        _ => Err(is_not(
            text,
            r#"a way to split; write "replicas", or remove it"#,
        )),
    },
};

// 0 is refused, since no node that has such a pod could ever be drained.
pub const MAX_UNAVAILABLE: Choice<Allowance> = Choice {
    key: keys::MAX_UNAVAILABLE,
    parse: |text| {
        let allowance = match text.strip_suffix('%') {
            Some(share) => positive(share)
                .filter(|it| *it <= 100)
                .map(Allowance::Percent),
            None => positive(text).map(Allowance::Pods),
        };
        let expected =
            r#"a number of pods or a percentage, above 0; write one such as "1" or "25%""#;
        allowance.ok_or_else(|| is_not(text, expected))
    },
};

pub const HPA_METRICS: Choice<Vec<Value>> = Choice {
    key: keys::HPA_METRICS,
    parse: hpa_metrics::parse,
};

pub const GATEWAYS: Choice<Vec<Gateway>> = Choice {
    key: keys::GATEWAYS,
    parse: gateways::parse,
};

pub const INGRESS_CLASS: Choice<String> = Choice {
    key: keys::INGRESS_CLASS,
    parse: |text| {
        name(
            text,
            r#"the name of an IngressClass; write one such as "internal""#,
        )
    },
};

// Only a bare name is taken: some controllers would follow NAMESPACE/NAME to another tenant's
// Secret.
pub const TLS_SECRET: Choice<String> = Choice {
    key: keys::TLS_SECRET,
    parse: |text| {
        name(
            text,
            r#"the name of a Secret in this namespace; write one such as "iris-tls""#,
        )
    },
};

/// The annotations that set the storage initializer's request and limit for one resource.
pub struct Amounts {
    pub resource: &'static str,
    pub request: Choice<Quantity>,
    pub limit: Choice<Quantity>,
}

pub const INITIALIZER: [Amounts; 2] = [
    Amounts {
        resource: "cpu",
        request: cpu(keys::INITIALIZER_CPU_REQUEST),
        limit: cpu(keys::INITIALIZER_CPU_LIMIT),
    },
    Amounts {
        resource: "memory",
        request: memory(keys::INITIALIZER_MEMORY_REQUEST),
        limit: memory(keys::INITIALIZER_MEMORY_LIMIT),
    },
];

/// The keys of usher's annotations that need not reach a pod. The built-in config keeps them off
/// the pods, so that setting one restarts nothing.
pub const KEYS: [&str; 9] = [
    CANARY_SPLIT.key,
    EXPOSE.key,
    GATEWAYS.key,
    HPA_METRICS.key,
    INGRESS_CLASS.key,
    MAX_UNAVAILABLE.key,
    PROGRESS_DEADLINE.key,
    SAFE_ROLLOUT.key,
    TLS_SECRET.key,
];

const fn switch(key: &'static str) -> Choice<bool> {
    Choice {
        key,
        parse: |text| {
            let expected = r#""true" or "false"; write it so"#;
            text.parse().map_err(|_| is_not(text, expected))
        },
    }
}

const fn cpu(key: &'static str) -> Choice<Quantity> {
    Choice {
        key,
        parse: |text| {
            let amount = text.parse().ok().filter(|it| *it > Quantity::default());
            amount.ok_or_else(|| is_not(text, r#"a quantity above 0; write one such as "500m""#))
        },
    }
}

const fn memory(key: &'static str) -> Choice<Quantity> {
    Choice {
        key,
        parse: |text| {
            // Less than 1Mi is a slip in the unit: 500m is half a byte.
            let amount = text
                .parse()
                .ok()
                .filter(|it| *it >= Quantity::bytes(1 << 20));
            amount.ok_or_else(|| is_not(text, r#"a quantity from 1Mi up; write one such as "4Gi""#))
        },
    }
}

fn name(text: &str, expected: &str) -> Result<String, String> {
    if names::is_subdomain(text) {
        Ok(text.to_owned())
    } else {
        Err(is_not(text, expected))
    }
}

fn is_not(text: &str, expected: &str) -> String {
    format!("{} is not {expected}", quoted(text))
}

fn positive(text: &str) -> Option<i32> {
    text.parse().ok().filter(|number| *number > 0)
}

/// Returns what is wrong with an annotation's value, or `None` if it is valid or the key is not one
/// of usher's options.
pub fn fault(key: &str, text: &str) -> Option<String> {
    match key {
        keys::CANARY_SPLIT => CANARY_SPLIT.read(text).err(),
        keys::MAX_UNAVAILABLE => MAX_UNAVAILABLE.read(text).err(),
        keys::PROGRESS_DEADLINE => PROGRESS_DEADLINE.read(text).err(),
        keys::SAFE_ROLLOUT | keys::EXPOSE => switch("").read(text).err(),
        keys::GATEWAYS => GATEWAYS.read(text).err(),
        keys::HPA_METRICS => HPA_METRICS.read(text).err(),
        keys::INGRESS_CLASS => INGRESS_CLASS.read(text).err(),
        keys::TLS_SECRET => TLS_SECRET.read(text).err(),
        keys::INITIALIZER_CPU_LIMIT | keys::INITIALIZER_CPU_REQUEST => cpu("").read(text).err(),
        keys::INITIALIZER_MEMORY_LIMIT | keys::INITIALIZER_MEMORY_REQUEST => {
            memory("").read(text).err()
        }
        _ => None,
    }
}

/// An object, or one of its components, with the annotations that apply to it.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    object: &'a Value,
    /// The maps of annotations to search. The first map that has a key wins.
    layers: [StringMap<'a>; 3],
}

impl<'a> Options<'a> {
    pub fn of(object: &'a Value) -> Options<'a> {
        let layers = [Object::of(object).annotations(); 3];
        Options { object, layers }
    }

    /// Returns options that read as if the object had no annotations.
    pub fn none(object: &'a Value) -> Options<'a> {
        let layers = [Object::of(&Value::Null).annotations(); 3];
        Options { object, layers }
    }

    /// Returns a component's options. Its own annotations take precedence over the service's. For a
    /// canary, the stable predictor's annotations rank between those two.
    pub fn of_component(service: &'a Value, component: Component<'a>) -> Options<'a> {
        let inherited = match component.canary {
            Some(_) => service::predictor(service),
            None => component,
        };
        let layers = [
            component.view().annotations(),
            inherited.view().annotations(),
            Object::of(service).annotations(),
        ];
        Options {
            object: service,
            layers,
        }
    }

    /// Returns the options of the component that requests reach first. They decide whatever a
    /// service has only one of, such as its route.
    pub fn of_entry(object: &'a Value) -> Options<'a> {
        Options::of_component(object, service::entry(object))
    }

    pub fn object(self) -> &'a Value {
        self.object
    }

    pub fn is_on(self, choice: &Choice<bool>) -> bool {
        self.get(choice) == Ok(Some(true))
    }

    pub fn written<T>(self, choice: &Choice<T>) -> Option<Text<'a>> {
        let mut all = self.layers.into_iter().map(|marks| marks.get(choice.key));
        all.find(|text| text.is_set())
    }

    pub fn get<T>(self, choice: &Choice<T>) -> Result<Option<T>, Obstacle> {
        let read = |text: Text<'_>| {
            choice.read(text.text()).map_err(|message| {
                let at = text.path_within(self.object);
                Obstacle::new(reasons::INVALID_ANNOTATION, at, message)
            })
        };
        self.written(choice).map(read).transpose()
    }
}

impl<T> Choice<T> {
    pub fn read(&self, text: &str) -> Result<T, String> {
        (self.parse)(text)
    }
}

impl Allowance {
    /// Returns how many of `pods` may be down. A percentage is rounded up, as Kubernetes does.
    pub fn of(self, pods: i64) -> i64 {
        match self {
            Allowance::Pods(count) => count.into(),
            Allowance::Percent(share) => pods.saturating_mul(share.into()).saturating_add(99) / 100,
        }
    }
}

impl From<Allowance> for Value {
    fn from(allowance: Allowance) -> Value {
        match allowance {
            Allowance::Pods(count) => count.into(),
            Allowance::Percent(share) => format!("{share}%").into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn an_allowance_is_pods_or_a_share() {
        assert_eq!(MAX_UNAVAILABLE.read("2"), Ok(Allowance::Pods(2)));
        assert_eq!(MAX_UNAVAILABLE.read("25%").map(|it| it.of(5)), Ok(2));
        for text in ["", "0", "0%", "-1", "101%", "%", "1.5", " 1", "2147483648"] {
            assert!(MAX_UNAVAILABLE.read(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_allowance_blocks_every_eviction(text in "[-+]?[0-9]{0,11}%?", pods in 1..i64::MAX) {
            assert!(MAX_UNAVAILABLE.read(&text).map_or(true, |it| it.of(pods) > 0));
        }
    }
}
