//! The objects in some files, as they would be stored after `kubectl apply`.

use crate::{
    admit,
    cluster::{Client, Cluster, Target, lookup::CoreOutput},
    config::{Config, features::Feature},
    facts::{
        Catalog, Facts,
        given::{Given, Over},
    },
    install::describe,
    json::{Json, only},
    kinds::llm::convert,
    object::{Kind, Severity, keys, view::Object},
    offline::{Input, Inputs},
};
use anyhow::{Context, bail};
use serde_json::{Value, json};
use std::{collections::BTreeMap, sync::Arc};

pub struct Edits {
    /// The parents in the files, with their defaults, by kind, namespace and name. They are the
    /// services and graphs or, for the LLM controller, the LLMInferenceServices.
    pub objects: BTreeMap<(Kind, String, String), Arc<Value>>,
    own: Given,
    catalog: Catalog,
}

impl Edits {
    /// Works out what applying `inputs` would store. Fails if admission would refuse any object.
    pub async fn of(
        inputs: &Inputs,
        cluster: &Cluster,
        client: &Client,
        config: &Config,
    ) -> anyhow::Result<Edits> {
        let mut applied = Vec::new();
        // Each of KServe's two controllers judges only its own kinds.
        let is_llm = cluster.features.has(Feature::Llm);
        let is_judged = |input: &Input| input.is_checked() && input.is_of_llm() == is_llm;
        for input in &inputs.objects {
            let live = match input.kind {
                Some(kind) if is_judged(input) && !input.object.name().is_empty() => {
                    let live = client.get(Target::of(kind, &input.object)).await;
                    live.with_context(|| format!("cannot read {}", describe(kind, &input.object)))?
                }
                _ => None,
            };
            let written = convert::to_stored(&input.object);
            applied.push((input, Arc::new(apply(&written, live.as_ref())), live));
        }
        let own = Given::new(applied.iter().map(|(_, object, _)| object.clone()));
        let mut edits = Edits {
            objects: BTreeMap::new(),
            catalog: cluster.with_facts(|facts| facts.catalog().under(&own.catalog)),
            own,
        };
        for (input, object, live) in applied.iter().filter(|(input, ..)| is_judged(input)) {
            let old = live.as_ref();
            let findings = edits
                .with_fetched_facts(cluster, |facts| input.admit(old, config, facts).1)
                .await;
            if let Some(refusal) = findings.value.of(Severity::Refusal).next() {
                let file = &inputs.files[input.file].name;
                bail!(
                    "{file}: {:?} would be refused: {refusal}; usher check --cluster says more",
                    object.name()
                );
            }
            let Some(kind) = input.kind.filter(|kind| kind.parent_label().is_some()) else {
                continue;
            };
            let default = |facts: &dyn Facts| {
                admit::mutate(admit::Request {
                    writer: &admit::Administrator,
                    kind,
                    object,
                    old,
                    config,
                    facts,
                })
                .0
            };
            let mut stored = edits.with_fetched_facts(cluster, default).await.value;
            let spec = |object| Object::of(object).any_spec().json();
            let generation = old.map_or(Some(1), |old| {
                Some(Object::of(old).generation()? + i64::from(spec(old) != spec(&stored)))
            });
            stored.at("metadata").set_some("generation", generation);
            let key = (
                kind,
                stored.namespace().to_owned(),
                stored.name().to_owned(),
            );
            edits.own.replace(kind, Arc::new(stored.clone()));
            edits.objects.insert(key, Arc::new(stored));
        }
        Ok(edits)
    }

    /// Runs `work` on the cluster's facts, in which the objects from the files replace stored ones.
    pub async fn with_fetched_facts<T>(
        &self,
        cluster: &Cluster,
        work: impl Fn(&dyn Facts) -> T,
    ) -> CoreOutput<T> {
        let (catalog, own) = (&self.catalog, &self.own);
        cluster
            .with_fetched_facts(|base| work(&Over { catalog, own, base }))
            .await
    }
}

/// Returns `live` as `kubectl apply` of `written` would leave it. Fields that the last apply set
/// and `written` lacks are removed. If `live` has no last-applied annotation, the last apply is
/// assumed to have set only the spec.
fn apply(written: &Value, live: Option<&Value>) -> Value {
    let Some(live) = live else {
        return written.clone();
    };
    let essence = |object: &Value| {
        let marks = only(
            Object::of(object).metadata().json(),
            &["annotations", "labels"],
        );
        let mut essence = only(object, &["spec"]);
        essence.set("metadata", json!({"annotations": {}, "labels": {}}));
        essence.at("metadata").extend_with(&marks);
        essence
    };
    let last = live
        .annotation(keys::LAST_APPLIED)
        .and_then(|text| serde_json::from_str(text).ok());
    let last = last.unwrap_or_else(|| only(live, &["spec"]));
    let mut applied = live.clone();
    drop_removed(&mut applied, &essence(&last), &essence(written));
    json_patch::merge(&mut applied, &essence(written));
    applied
}

fn drop_removed(live: &mut Value, before: &Value, after: &Value) {
    for (key, earlier) in before.entries() {
        match (after.get(key), live.get_mut(key)) {
            (Some(later), Some(field)) => drop_removed(field, earlier, later),
            (None, _) => drop(live.unset(key)),
            (Some(_), None) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn an_apply_removes_only_what_the_last_one_set() {
        let last = json!({"metadata": {"labels": {"mine": "1"}}, "spec": {"a": 1, "b": 1}});
        let live = json!({
            "metadata": {
                "annotations": {keys::LAST_APPLIED: last.to_string()},
                "labels": {"mine": "1", "theirs": "1"},
            },
            "spec": {"a": 1, "b": 1, "patched": 1},
        });
        let applied = apply(&json!({"spec": {"a": 2}}), Some(&live));
        assert_eq!(applied["spec"], json!({"a": 2, "patched": 1}));
        assert_eq!(applied["metadata"]["labels"], json!({"theirs": "1"}));
    }

    fn spec() -> impl Strategy<Value = Value> {
        let leaf = (0..3).prop_map(Value::from);
        let tree = leaf.prop_recursive(3, 12, 3, |inner| {
            prop::collection::btree_map("[abc]", inner, 0..3).prop_map(Value::from_iter)
        });
        tree.prop_map(|tree| json!({"spec": {"field": tree}}))
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn with_no_record_the_spec_becomes_what_is_written(live in spec(), written in spec()) {
            prop_assert_eq!(&apply(&written, Some(&live))["spec"], &written["spec"]);
        }
    }
}
