//! Checks that every field, annotation and config key has a row in the table of settings, and that
//! changing a field either changes what is rendered or draws a finding.

use super::{setting::Place, table};
use crate::{
    config::{self, Config, Site, builtin},
    json::Json,
    kinds::shape_of,
    manifest,
    object::{
        Kind, keys,
        legacy::LEGACY,
        schema::{Shape, builtin::shape},
    },
    offline::{Inputs, simulate},
    plan::Context,
};
use serde::de::{self, DeserializeOwned, Deserializer, Visitor, value};
use serde_json::{Value, json};
use std::{cell::RefCell, collections::BTreeMap, fs};

fn fields_of(shape: &Shape) -> BTreeMap<String, Shape> {
    match shape {
        Shape::List(item) | Shape::Map(item) => fields_of(item),
        Shape::Object(fields) => fields
            .iter()
            .map(|(key, field)| (key.clone(), field.shape.clone()))
            .collect(),
        _ => BTreeMap::new(),
    }
}

/// Whether these are the fields of one of Kubernetes' own types. Such a value reaches a child
/// whole, so its fields need no rows.
fn is_of_kubernetes(fields: &BTreeMap<String, Shape>) -> bool {
    let names = [
        "Affinity",
        "Container",
        "DeploymentStrategy",
        "EnvVar",
        "HorizontalPodAutoscalerBehavior",
        "LocalObjectReference",
        "PodResourceClaim",
        "ResourceRequirements",
        "Toleration",
        "Volume",
    ];
    names
        .iter()
        .any(|name| fields_of(&shape(name)).keys().eq(fields.keys()))
}

fn unlisted(place: Place, stem: &str, holder: &Shape, all: &mut Vec<String>) {
    let of_pods = [shape("PodSpec"), shape("Container")].map(|whole| fields_of(&whole));
    for (key, field) in fields_of(holder) {
        let path = format!("{stem}{key}");
        let inner = fields_of(&field);
        match table::find(place, &path) {
            Some(row) if row.keys.contains(&path.as_str()) => {
                let is_component = ["canary.predictor", "explainer", "predictor", "transformer"]
                    .contains(&path.as_str());
                let is_legacy = LEGACY.iter().any(|legacy| legacy.key == path);
                if is_component {
                    unlisted(Place::Component, "", &field, all);
                } else if !is_of_kubernetes(&inner) && path != "art.storage" {
                    unlisted(
                        place,
                        &format!("{}.", if is_legacy { "model" } else { &path }),
                        &field,
                        all,
                    );
                }
            }
            Some(_) if of_pods.iter().any(|fields| fields.contains_key(&key)) => {}
            _ => all.push(format!("{place:?} {path}")),
        }
    }
}

#[test]
fn every_field_of_the_schemas_has_a_row() {
    let kinds = [
        (Kind::InferenceService, Place::Other),
        (Kind::InferenceGraph, Place::Graph),
        (Kind::ServingRuntime, Place::Runtime),
        (Kind::TrainedModel, Place::Other),
        (Kind::ClusterStorageContainer, Place::Other),
    ];
    let mut all = Vec::new();
    for (kind, place) in kinds {
        unlisted(place, "", &fields_of(shape_of(kind))["spec"], &mut all);
    }
    assert!(all.is_empty(), "add to src/no_effect/table: {all:#?}");
}

#[test]
fn every_public_annotation_has_a_row() {
    let labels = [
        keys::GRAPH,
        keys::SERVICE,
        keys::TRAINED_MODEL_ALLOCATED,
        keys::WORKLOAD_KIND,
    ];
    for key in keys::PUBLIC.iter().filter(|key| !labels.contains(key)) {
        assert!(table::find(Place::Annotation, key).is_some(), "{key}");
    }
}

/// A deserializer that records the path of each field that a config section reads.
struct Spy<'a>(String, &'a RefCell<Vec<String>>);

impl<'de> de::IntoDeserializer<'de> for Spy<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! leaves {
    ($($method:ident = $sample:expr,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, value::Error> {
            self.1.borrow_mut().push(self.0);
            $sample.$method(visitor).map_err(de::Error::custom)
        }
    )*};
}

impl<'de> Deserializer<'de> for Spy<'_> {
    type Error = value::Error;

    leaves! {
        deserialize_any = json!(""),
        deserialize_bool = json!(false),
        deserialize_i64 = json!(0),
        deserialize_map = json!({}),
        deserialize_seq = json!([]),
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, value::Error> {
        visitor.visit_some(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, value::Error> {
        let inner = fields
            .iter()
            .map(|field| (*field, Spy(format!("{}.{field}", self.0), self.1)));
        visitor.visit_map(value::MapDeserializer::new(inner))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct enum identifier ignored_any
    }
}

struct KeysRead;

impl config::ForSection for KeysRead {
    type Output = Vec<String>;

    fn call<T: DeserializeOwned>(section: &str) -> Vec<String> {
        let all = RefCell::default();
        T::deserialize(Spy(section.to_owned(), &all)).unwrap();
        all.into_inner()
    }
}

#[test]
fn every_config_key_that_is_read_has_a_row() {
    let read = config::each_section::<KeysRead>().concat();
    assert!(read.len() > 80);
    for key in read {
        let mut listed = table::CONFIG.iter().flat_map(|row| row.keys);
        assert!(
            listed.any(|listed| listed.eq_ignore_ascii_case(&key)),
            "{key}"
        );
    }
}

/// Returns the object's children and pods, or `None` if the object draws a finding.
fn outcome(object: &Value, config: &Config) -> Option<Vec<Value>> {
    let mut inputs = Inputs::default();
    inputs.add(
        "case".into(),
        object.to_string().as_bytes(),
        "team",
        &mut Default::default(),
    );
    let facts = &inputs.facts();
    let (mut admitted, findings) = inputs.objects[0].admit(None, config, facts);
    let (plan, _) =
        simulate::until_ready(Kind::of(object)?, &mut admitted, Context { config, facts });
    let mut all = simulate::objects(plan, &admitted, &[]);
    all.extend(Vec::from_iter(all.iter().flat_map(|child| {
        simulate::pods(child, Context { config, facts }).unwrap_or_default()
    })));
    findings.iter().next().is_none().then_some(all)
}

fn leaves(value: &Value, pointer: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(at, item)| leaves(item, format!("{pointer}/{at}"), all)),
        Value::Object(_) => value.entries().for_each(|(key, field)| {
            leaves(field, format!("{pointer}/{}", key.replace('/', "~1")), all)
        }),
        _ => all.push(pointer),
    }
}

/// Each object in `all.yaml` draws no finding, and sets every field that it can.
#[test]
fn a_change_to_any_setting_reaches_a_child_or_draws_a_finding() {
    let data = builtin::data_with(&json!({"ingress": {"enableGatewayApi": true}}));
    let config = Config::load(&data, Site::default(), None);
    for document in manifest::parse(&fs::read_to_string("tests/cases/settings/all.yaml").unwrap()) {
        let object = document.unwrap().object;
        let before = outcome(&object, &config);
        assert!(before.is_some(), "{} is not sound", object.name());
        let mut pointers = Vec::new();
        leaves(&object["spec"], "/spec".to_owned(), &mut pointers);
        // The logger's storage key has no effect, but KServe requires it, so it draws no warning.
        pointers.retain(|pointer| !pointer.ends_with("/logger/storage/key"));
        for pointer in pointers {
            let mut changed = object.clone();
            let leaf = changed.pointer_mut(&pointer).unwrap();
            *leaf = match &*leaf {
                Value::Bool(flag) => json!(!flag),
                Value::Number(number) => json!(number.as_i64().unwrap() + 1),
                text => json!(format!("{}1", text.text())),
            };
            assert!(
                outcome(&changed, &config) != before,
                "{} ignores {pointer}",
                object.name()
            );
        }
    }
}
