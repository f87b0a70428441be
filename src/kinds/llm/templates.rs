//! Runs the strings of a merged spec as Go templates.

use super::{
    go_types, names,
    pods::cache_tiers,
    view::{Cache, Llm, Spec},
};
use crate::{
    config::Config,
    go::template::{Functions, Template, TemplateError},
    json::{
        Json,
        size::{Budget, Size},
    },
    object::{FieldPath, Obstacle, path::Trail, view::PodSpec},
};
use serde_json::{Map, Value, json};

const FUNCTIONS: Functions = Functions {
    names: &["ChildName", "kvTransferConfig", "shutdownTimeout"],
    call,
};

fn call(name: &str, arguments: &[&Value]) -> Option<String> {
    match (name, arguments) {
        ("ChildName", [parent, suffix]) => Some(names::child(parent.as_str()?, suffix.as_str()?)),
        ("kvTransferConfig", [cache]) => Some(cache_tiers::flag(Cache::of(cache))),
        ("shutdownTimeout", [pod, before]) => {
            let grace = PodSpec::of(pod).termination_grace_period_seconds();
            let grace = grace.get().unwrap_or(60);
            let margin = grace.min(5).saturating_add(before.as_i64()?);
            Some(grace.saturating_sub(margin).max(0).to_string())
        }
        _ => None,
    }
}

#[derive(Debug)]
pub struct Fault {
    pub path: FieldPath,
    pub error: TemplateError,
    /// Whether the text does not parse as a template, and so fails whatever the data.
    pub is_of_syntax: bool,
}

impl Fault {
    pub fn message(&self) -> String {
        let hint = if self.is_of_syntax {
            "; write a literal {{ as {{`{{`}}, or put the text in a ConfigMap"
        } else {
            ""
        };
        format!("is read as a Go template, and fails: {}{hint}", self.error)
    }
}

/// Returns what templates see: the service with the given `spec`, and `GlobalConfig`. The pool's
/// name is taken from the `merged` spec.
pub fn data(
    service: Llm<'_>,
    spec: Value,
    merged: Spec<'_>,
    config: &Config,
) -> Result<Value, Obstacle> {
    let home = &*config.site.home;
    let gateway = &*config.ingress.get()?.kserve_ingress_gateway;
    let (gateway_namespace, gateway) = gateway.split_once('/').unwrap_or((home, gateway));
    let own_pool = names::pool(service.name());
    let pool = merged.scheduler().foreign_pool().unwrap_or(&own_pool);
    let ingress = config.ingress.get()?;
    let mut data = service.metadata().json().clone();
    data.set("objectMeta", data.clone());
    data.set("apiVersion", service.api_version().get());
    data.set("kind", service.kind().get());
    data.set("spec", spec);
    data.set("status", service.status().json().clone());
    let global = json!({
        "enableTLS": ingress.llm_has_tls,
        "inferencePoolNamespacedName": format!("{}/{pool}", service.namespace()),
        "ingressGatewayName": gateway,
        "ingressGatewayNamespace": gateway_namespace,
        "modelBasedRoutingHeaderName": ingress.model_header,
        "systemNamespace": home,
    });
    data.set("globalConfig", global);
    Ok(data)
}

/// Runs every string and key in `value` as a template. `field` is the name of `value` in its
/// object, and starts each fault's path. With no `data`, only the syntax is checked.
pub fn expand(field: &str, value: &Value, data: Option<&Value>) -> Result<Value, Vec<Fault>> {
    let mut expander = Expander {
        data,
        budget: Budget::new(Size::RENDERED),
        faults: Vec::new(),
    };
    let expanded = expander.value(value, &Trail::Field(&Trail::Root, field));
    if expander.faults.is_empty() {
        Ok(expanded)
    } else {
        Err(expander.faults)
    }
}

struct Expander<'a> {
    data: Option<&'a Value>,
    budget: Budget,
    faults: Vec<Fault>,
}

impl Expander<'_> {
    const MOST_FAULTS: usize = 20;

    fn value(&mut self, value: &Value, at: &Trail<'_>) -> Value {
        let known = self.faults.len();
        let expanded = match value {
            _ if known >= Self::MOST_FAULTS => return Value::Null,
            Value::String(text) => return self.text(text, at),
            Value::Array(items) => {
                let item = |(index, item)| self.value(item, &Trail::Index(at, index));
                items.iter().enumerate().map(item).collect()
            }
            Value::Object(_) => {
                let mut fields = Map::new();
                for (key, field) in value.entries() {
                    let at = Trail::Field(at, key);
                    let key = self.text(key, &at).text().to_owned();
                    fields.insert(key, self.value(field, &at));
                }
                Value::Object(fields)
            }
            _ => return value.clone(),
        };
        // KServe runs the whole spec as one text, so a block may end in a later string.
        if self.faults[known..].iter().any(|fault| fault.is_of_syntax)
            && let Ok(template) = Template::of_json(value, FUNCTIONS)
        {
            self.faults.truncate(known);
            return self.run(&template, at);
        }
        expanded
    }

    fn text(&mut self, text: &str, at: &Trail<'_>) -> Value {
        let value = Value::from(text);
        if !text.contains("{{") {
            return value;
        }
        match Template::of_json(&value, FUNCTIONS) {
            Ok(template) => self.run(&template, at),
            Err(error) => self.fail(at, error, true),
        }
    }

    fn run(&mut self, template: &Template, at: &Trail<'_>) -> Value {
        let Some(data) = self.data else {
            return Value::Null;
        };
        template
            .render_json((data, go_types::root()), FUNCTIONS, &mut self.budget)
            .unwrap_or_else(|error| self.fail(at, error, false))
    }

    fn fail(&mut self, at: &Trail<'_>, error: TemplateError, is_of_syntax: bool) -> Value {
        self.faults.push(Fault {
            path: at.path(),
            error,
            is_of_syntax,
        });
        Value::Null
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{collection::vec, prelude::*, sample::select};

    fn run(text: &str) -> Result<Value, Vec<Fault>> {
        let spec = json!({"replicas": 0, "model": {"name": "m"}, "baseRefs": [{"name": "a"}]});
        let data = json!({"name": "chat", "objectMeta": {"name": "chat"}, "spec": spec});
        expand("spec", &json!(text), Some(&data))
    }

    #[test]
    fn fields_have_gos_names_and_a_pointer_to_zero_is_true() {
        for (text, wanted) in [
            ("{{ .Name }} {{ .ObjectMeta.Name }}", "chat chat"),
            ("{{ if .Spec.Replicas }}set{{ end }}", "set"),
            ("{{ .Spec.WorkloadSpec.Parallelism }}", "<nil>"),
            (
                "{{ range $i, $it := .Spec.BaseRefs }}{{ $i }}{{ $it.Name }}{{ end }}",
                "0a",
            ),
            ("{{ shutdownTimeout .Spec.Template 15 }}", "40"),
        ] {
            assert_eq!(run(text).unwrap(), wanted);
        }
        for text in ["{{ .Spec.replicas }}", "{{ .Spec.Parallelism.Tensor }}"] {
            assert!(!run(text).unwrap_err()[0].is_of_syntax);
        }
    }

    const PIECES: &[&str] = &[
        "{{",
        "}}",
        "{{ end }}",
        "{{ range .Spec.BaseRefs }}",
        "{{ if ",
        " .Name ",
        " .Spec ",
        " $x ",
        ":=",
        "`",
        "\"",
        "\\",
        "ChildName",
        "slice",
        " 9 ",
        "(",
        ")",
        "|",
        "é",
    ];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_is_rendered_or_gets_a_fault_at_its_place(pieces in vec(select(PIECES), 0..10)) {
            match run(&format!("head{}", pieces.concat())) {
                Ok(rendered) => prop_assert!(rendered.text().starts_with("head")),
                Err(faults) => prop_assert_eq!(faults[0].path.to_string(), "spec"),
            }
        }
    }
}
