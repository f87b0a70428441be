//! usher's own annotations, which stand for fields that KServe's CRDs lack.

use super::{
    keys,
    obstacle::Obstacle,
    reasons,
    service::{self, Component},
    view::{Marks, Object, Text},
};
use crate::text::quoted;
use serde_json::Value;

/// An annotation, and how to read it.
pub struct Choice<T> {
    pub key: &'static str,
    parse: fn(&str) -> Option<T>,
    /// Completes "is not".
    expected: &'static str,
}

/// The one way to split that can be asked for.
pub struct ByReplicas;

/// How many of a component's pods may be down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allowance {
    Pods(i32),
    Percent(i32),
}

pub const SAFE_ROLLOUT: Choice<bool> = Choice {
    key: keys::SAFE_ROLLOUT,
    parse: |text| text.parse().ok(),
    expected: r#""true" or "false"; write it so"#,
};

pub const PROGRESS_DEADLINE: Choice<i32> = Choice {
    key: keys::PROGRESS_DEADLINE,
    parse: positive,
    expected: r#"a number of seconds from 1 up; write one such as "1800""#,
};

pub const CANARY_SPLIT: Choice<ByReplicas> = Choice {
    key: keys::CANARY_SPLIT,
    parse: |text| (text == "replicas").then_some(ByReplicas),
    expected: r#"a way to split; write "replicas", or remove it"#,
};

// With 0, no node that has such a pod could ever be drained.
pub const MAX_UNAVAILABLE: Choice<Allowance> = Choice {
    key: keys::MAX_UNAVAILABLE,
    parse: |text| match text.strip_suffix('%') {
        Some(share) => positive(share)
            .filter(|it| *it <= 100)
            .map(Allowance::Percent),
        None => positive(text).map(Allowance::Pods),
    },
    expected: r#"a number of pods or a percentage, above 0; write one such as "1" or "25%""#,
};

pub const KEYS: [&str; 4] = [
    CANARY_SPLIT.key,
    MAX_UNAVAILABLE.key,
    PROGRESS_DEADLINE.key,
    SAFE_ROLLOUT.key,
];

fn positive(text: &str) -> Option<i32> {
    text.parse().ok().filter(|number| *number > 0)
}

/// What is wrong with the value of an annotation, if it is one of these.
pub fn fault(key: &str, text: &str) -> Option<String> {
    match key {
        keys::CANARY_SPLIT => CANARY_SPLIT.read(text).err(),
        keys::MAX_UNAVAILABLE => MAX_UNAVAILABLE.read(text).err(),
        keys::PROGRESS_DEADLINE => PROGRESS_DEADLINE.read(text).err(),
        keys::SAFE_ROLLOUT => SAFE_ROLLOUT.read(text).err(),
        _ => None,
    }
}

/// An object, or one of its components, with the annotations that hold for it.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    object: &'a Value,
    /// The first that has a key wins.
    layers: [Marks<'a>; 3],
}

impl<'a> Options<'a> {
    pub fn of(object: &'a Value) -> Options<'a> {
        let layers = [Object::of(object).annotations(); 3];
        Options { object, layers }
    }

    /// A canary has those of the stable predictor too.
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
        (self.parse)(text).ok_or_else(|| format!("{} is not {}", quoted(text), self.expected))
    }
}

impl Allowance {
    /// Kubernetes rounds a percentage up.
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
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn an_allowance_is_pods_or_a_share() {
        assert_eq!(MAX_UNAVAILABLE.read("2"), Ok(Allowance::Pods(2)));
        assert_eq!(MAX_UNAVAILABLE.read("25%").map(|it| it.of(5)), Ok(2));
        for text in ["", "0", "0%", "-1", "101%", "%", "1.5", " 1", "2147483648"] {
            assert!(MAX_UNAVAILABLE.read(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_allowance_blocks_every_eviction(text in "[-+]?[0-9]{0,11}%?", pods in 1..i64::MAX) {
            assert!(MAX_UNAVAILABLE.read(&text).map_or(true, |it| it.of(pods) > 0));
        }
    }
}
