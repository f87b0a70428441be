//! Fills in the `{{ }}` templates of a container from a service's metadata.

use crate::{
    go::template::{self, TemplateError},
    json::size::Budget,
    object::{names, view::InferenceService},
};
use serde_json::{Value, json};

pub struct Expander<'a> {
    service: InferenceService<'a>,
    labels: &'a Value,
    budget: &'a mut Budget,
    /// The values that templates may refer to. They are built when the first template needs them.
    data: Option<Value>,
    /// Whether an expansion escaped a character as an HTML entity, such as `&` as `&amp;`.
    pub has_escaped: bool,
}

impl<'a> Expander<'a> {
    pub fn new(service: InferenceService<'a>, labels: &'a Value, budget: &'a mut Budget) -> Self {
        Expander {
            service,
            labels,
            budget,
            data: None,
            has_escaped: false,
        }
    }

    pub fn expand(&mut self, value: &mut Value) -> Result<(), TemplateError> {
        match value {
            Value::String(text) if text.as_bytes().contains(&b'{') && text.contains("{{") => {
                *text = self.expanded(text)?;
            }
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.expand(item))?,
            Value::Object(fields) => {
                fields
                    .values_mut()
                    .try_for_each(|field| self.expand(field))?;
                // A variable that expands to nothing has no `value` once Go has written it.
                if fields.values().any(|field| field == "")
                    && fields.contains_key("name")
                    && fields.get("value").is_some_and(|value| value == "")
                {
                    fields.remove("value");
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn expanded(&mut self, text: &str) -> Result<String, TemplateError> {
        // Nearly every runtime has the template `{{.Name}}`, which needs no parser.
        let name = self.service.name();
        if let Some(flag) = text.strip_suffix("{{.Name}}")
            && !flag.contains('{')
            && names::is_dns_label(name)
        {
            return Ok([flag, name].concat());
        }
        let data = self
            .data
            .get_or_insert_with(|| data(self.service, self.labels));
        let expanded = template::expand_in_container(text, data, self.budget)?;
        self.has_escaped |= expanded.matches('&').count() > text.matches('&').count();
        Ok(expanded)
    }
}

/// Returns the service's metadata, under the field names of Go's `ObjectMeta`.
fn data(service: InferenceService<'_>, labels: &Value) -> Value {
    let metadata = service.metadata();
    json!({
        "Name": service.name(),
        "Namespace": service.namespace(),
        "GenerateName": metadata.generate_name().text(),
        "UID": metadata.uid().text(),
        "Generation": service.generation().unwrap_or(1),
        "Labels": labels,
        "Annotations": service.annotations().json(),
    })
}
