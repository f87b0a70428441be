//! Makes varied services and graphs from `grammar.yaml`, many of them slightly wrong.

use fastrand::Rng;
use serde_json::{Value, json};
use usher::api::{Json, keys};

use crate::support::{objects::parse, tools};

pub struct Generator {
    grammar: Value,
    rng: Rng,
    /// The chance of picking a wrong value at each choice, for the object that is being generated.
    slips: f64,
    /// The chance of including each rare key, which the grammar marks with a single `?`.
    extras: f64,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        let mut grammar = include_str!("grammar.yaml").to_owned();
        // `usher check` knows no version without a cluster, so it takes this name of a variable.
        if tools::kubernetes_minor() < 32 {
            grammar = grammar.replace("1st", "first");
        }
        Generator {
            grammar: parse(&grammar).remove(0),
            rng: Rng::with_seed(seed),
            slips: 0.0,
            extras: 0.0,
        }
    }

    pub fn object(&mut self, name: &str, namespaces: &[&str], mode: &str) -> Value {
        self.slips = [0.0, 0.05, 0.15][self.rng.usize(..3)];
        self.extras = [0.03, 0.08, 0.15][self.rng.usize(..3)];
        let kind = if self.rng.u8(..6) == 0 {
            "$graph"
        } else {
            "$service"
        };
        let mut object = self.expand(&json!(kind));
        let metadata = object.at("metadata");
        let padding = if self.rng.f64() < self.slips {
            self.rng.usize(36..58)
        } else {
            0
        };
        metadata.set("name", name.to_owned() + &"x".repeat(padding));
        metadata.set("namespace", *self.rng.choice(namespaces).unwrap());
        let annotations = metadata.at("annotations");
        annotations.set(keys::DEPLOYMENT_MODE, mode);
        if mode == "Knative" {
            annotations.extend_with(&self.expand(&json!("$knativeAnnotations")));
        }
        mend_references(&mut object["spec"], &mut self.rng);
        object
    }

    fn expand(&mut self, pattern: &Value) -> Value {
        match pattern {
            Value::String(text) if text.starts_with('$') => {
                let entry = self.grammar[&text[1..]].clone();
                assert!(entry.is_set(), "the grammar has no {text}");
                self.expand(&entry)
            }
            Value::Array(items) => items.iter().map(|item| self.expand(item)).collect(),
            Value::Object(_) if pattern["one"].is_set() => {
                let slips = pattern["wrong"].is_set() && self.rng.f64() < self.slips;
                let choices = pattern[if slips { "wrong" } else { "one" }].items();
                let choice = &choices[self.rng.usize(..choices.len())];
                self.expand(choice)
            }
            Value::Object(_) if pattern["some"].is_set() => {
                let count = self.rng.usize(1..=3);
                (0..count).map(|_| self.expand(&pattern["some"])).collect()
            }
            Value::Object(_) => self.map(pattern),
            plain => plain.clone(),
        }
    }

    fn map(&mut self, pattern: &Value) -> Value {
        let mut map = json!({});
        for part in pattern["all"].items() {
            map.extend_with(&self.expand(part));
        }
        for (key, inner) in pattern.entries().filter(|(key, _)| *key != "all") {
            let name = key.trim_end_matches('?');
            let chance = [1.0, self.extras, 0.4][key.len() - name.len()];
            if self.rng.f64() < chance {
                map.set_some(name, self.expand(inner));
            }
        }
        map
    }
}

/// Makes most components' volumes agree with their mounts. The two are chosen apart, so most
/// components would otherwise have one without the other.
fn mend_references(spec: &mut Value, rng: &mut Rng) {
    for role in ["predictor", "transformer", "explainer"] {
        let Some(component) = spec.get_mut(role) else {
            continue;
        };
        // The ServiceAccount admission plugin would set this, but the tests leave it off.
        if component.to_string().contains("serviceAccountToken") {
            component.set_default("serviceAccountName", "default");
        }
        if rng.u8(..20) == 0 {
            continue;
        }
        if !component.to_string().contains("volumeMounts") {
            component.unset("volumes");
        } else {
            component.set_default("volumes", json!([{"name": "cache", "emptyDir": {}}]));
        }
    }
}
