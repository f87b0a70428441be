//! The annotation `kserve-usher/hpa-metrics`: a JSON list of `autoscaling/v2` metrics.
//!
//! The API server accepts every metric that this module parses, and stores it exactly as this
//! module serializes it.

use super::names;
use crate::{go::Quantity, text::printable};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const MOST: usize = 50;
const LONGEST_CAUSE: usize = 300;
const EXAMPLE: &str = r#"[{"type": "Pods", "pods": {"metric": {"name": "queue"}, "target": {"type": "AverageValue", "averageValue": "10"}}}]"#;

macro_rules! strict {
    ($($item:item)*) => {
        $(
            #[derive(Deserialize, Serialize)]
            #[serde(deny_unknown_fields)]
            $item
        )*
    };
}

strict! {
    #[serde(tag = "type", rename_all_fields = "camelCase")]
    enum Metric {
        Resource { resource: Resource },
        ContainerResource { container_resource: ContainerResource },
        Pods { pods: Named },
        Object { object: Described },
        External { external: Named },
    }

    struct Resource {
        name: String,
        target: Target,
    }

    struct ContainerResource {
        name: String,
        container: String,
        target: Target,
    }

    struct Named {
        metric: Identifier,
        target: Target,
    }

    #[serde(rename_all = "camelCase")]
    struct Described {
        described_object: Reference,
        metric: Identifier,
        target: Target,
    }

    #[serde(rename_all = "camelCase")]
    struct Reference {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        api_version: String,
        kind: Segment,
        name: Segment,
    }

    struct Identifier {
        name: Segment,
        #[serde(skip_serializing_if = "Option::is_none")]
        selector: Option<Selector>,
    }

    #[serde(rename_all = "camelCase")]
    struct Selector {
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        match_labels: BTreeMap<String, String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        match_expressions: Vec<Requirement>,
    }

    struct Requirement {
        key: String,
        operator: Operator,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        values: Vec<String>,
    }

    enum Operator {
        In,
        NotIn,
        Exists,
        DoesNotExist,
    }

    #[serde(tag = "type", rename_all_fields = "camelCase")]
    enum Target {
        Utilization { average_utilization: i32 },
        Value { value: Amount },
        AverageValue { average_value: Amount },
    }
}

/// A quantity above 0, in its canonical form.
#[derive(Deserialize, Serialize)]
#[serde(try_from = "Value")]
struct Amount(Value);

impl TryFrom<Value> for Amount {
    type Error = &'static str;

    fn try_from(written: Value) -> Result<Amount, &'static str> {
        let amount = Quantity::of(&written).filter(|it| *it > Quantity::default());
        let amount = amount.ok_or("a target must be a quantity above 0")?;
        Ok(Amount(Value::from(&amount)))
    }
}

/// A name that becomes part of a URL's path.
#[derive(Deserialize, Serialize)]
#[serde(try_from = "String")]
struct Segment(String);

impl TryFrom<String> for Segment {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Segment, &'static str> {
        if ["", ".", ".."].contains(&name.as_str()) || name.contains(['/', '%']) {
            Err("a name or a kind must not be empty, or have / or % in it")
        } else {
            Ok(Segment(name))
        }
    }
}

pub fn parse(text: &str) -> Result<Vec<Value>, String> {
    read(text).map_err(|cause| {
        let cause = String::from_iter(printable(&cause).chars().take(LONGEST_CAUSE));
        format!("is not a list of HPA metrics: {cause}; write JSON such as {EXAMPLE}")
    })
}

fn read(text: &str) -> Result<Vec<Value>, String> {
    let entries: Vec<Value> = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if !(1..=MOST).contains(&entries.len()) {
        return Err(format!("it must have 1 to {MOST}"));
    }
    let one = |entry| {
        let metric: Metric = serde_json::from_value(entry).map_err(|error| error.to_string())?;
        metric.check()?;
        Ok(json!(metric))
    };
    let numbered = entries.into_iter().enumerate();
    numbered
        .map(|(index, entry)| one(entry).map_err(|cause: String| format!("in [{index}], {cause}")))
        .collect()
}

impl Metric {
    fn check(&self) -> Result<(), &'static str> {
        match self {
            Metric::Resource { resource } => of_resource(&resource.name, &resource.target),
            Metric::ContainerResource { container_resource } => {
                if !names::is_dns_label(&container_resource.container) {
                    return Err("container must be the name of a container");
                }
                of_resource(&container_resource.name, &container_resource.target)
            }
            Metric::Pods { pods } => match pods.target {
                Target::AverageValue { .. } => Ok(()),
                _ => Err("the target's type must be AverageValue"),
            },
            Metric::Object { object } => {
                if object.described_object.api_version.matches('/').count() > 1 {
                    return Err("apiVersion must be VERSION or GROUP/VERSION");
                }
                of_amount(&object.target)
            }
            Metric::External { external } => of_amount(&external.target),
        }
    }
}

fn of_resource(name: &str, target: &Target) -> Result<(), &'static str> {
    match target {
        _ if !["cpu", "memory"].contains(&name) => Err("the resource must be cpu or memory"),
        Target::Utilization {
            average_utilization: ..=0,
        } => Err("averageUtilization must be 1 or more"),
        Target::Value { .. } => Err("the target's type must be Utilization or AverageValue"),
        _ => Ok(()),
    }
}

fn of_amount(target: &Target) -> Result<(), &'static str> {
    match target {
        Target::Utilization { .. } => Err("the target's type must be Value or AverageValue"),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn an_amount_is_stored_as_the_api_server_would() {
        let all = parse(&EXAMPLE.replace(r#""10""#, "0.5")).unwrap();
        assert_eq!(all[0].pointer("/pods/target/averageValue").unwrap(), "500m");
    }

    #[test]
    fn a_fault_is_named() {
        for (from, to, cause) in [
            ("\"pods\"", "\"external\"", "unknown field `external`"),
            ("\"metric\"", "\"metrics\"", "unknown field `metrics`"),
            ("\"10\"", "\"0\"", "above 0"),
            ("queue", "a/b", "have / or %"),
            (
                "AverageValue\", \"averageValue",
                "Value\", \"value",
                "must be AverageValue",
            ),
            ("}]", "", "EOF"),
            (EXAMPLE, "[]", "1 to 50"),
        ] {
            let error = parse(&EXAMPLE.replacen(from, to, 1)).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_read_reads_the_same_again(amount in "-?[0-9]{1,4}(\\.[0-9]{1,3})?(m|k|Mi|e2|x)?") {
            if let Ok(all) = parse(&EXAMPLE.replace("10", &amount)) {
                assert_eq!(parse(&json!(all).to_string()), Ok(all));
            }
        }
    }
}
