//! Compares one plan with the live objects in the cluster.

use super::changes::Changes;
use crate::{
    cli::output::remark,
    cluster::{Client, Target},
    install::describe,
    json::{Json, without},
    kinds::llm::certificate,
    object::{Kind, view::KeyValues},
    plan::{
        ChildKind, ConfigMap, Observed, Plan,
        drift::{self, Rewrites, TemplateUpdate},
        hold::Holds,
    },
};
use anyhow::Context;
use serde_json::Value;

async fn fetch(client: &Client, kind: Kind, wanted: &Value) -> anyhow::Result<Option<Value>> {
    let live = client.get(Target::of(kind, wanted)).await;
    live.with_context(|| format!("cannot read {}", describe(kind, wanted)))
}

async fn compare_config_map(
    client: &Client,
    map: &ConfigMap,
    changes: &mut Changes,
) -> anyhow::Result<()> {
    let data = KeyValues::of(&map.object).data().json();
    match fetch(client, Kind::ConfigMap, &map.object).await? {
        None => changes.add(Kind::ConfigMap, &Value::Null, &map.object),
        Some(live) if !map.create_only && KeyValues::of(&live).data().json() != data => {
            let mut after = live.clone();
            after.set("data", data.clone());
            changes.add(Kind::ConfigMap, &live, &after);
        }
        Some(_) => {}
    }
    Ok(())
}

/// Adds to `changes` all that the controller would write or delete for this plan.
pub async fn compare(
    client: &Client,
    subject: &str,
    plan: &Plan,
    observed: &Observed,
    rewrites: &Rewrites,
    holds: &Holds,
    changes: &mut Changes,
) -> anyhow::Result<()> {
    if let Some(obstacle) = &plan.obstacle {
        remark(&format!(
            "{subject} cannot be rendered, and would be left as it is: {obstacle}"
        ));
    }
    for map in &plan.config_maps {
        compare_config_map(client, map, changes).await?;
    }
    let mut strangers = Vec::new();
    for (kind, wanted) in plan.in_writing_order() {
        if ChildKind::of(*kind)
            .targets(wanted)
            .iter()
            .any(|target| strangers.contains(target))
        {
            continue;
        }
        let ordered = plan.order_for(*kind, wanted).is_some();
        let ordered = ordered.then(|| certificate::with_placeholders(wanted));
        let wanted = ordered.as_ref().unwrap_or(wanted);
        let owned = observed
            .children
            .get(&(*kind, wanted.name().to_owned()))
            .cloned();
        match if owned.is_some() {
            owned
        } else {
            fetch(client, *kind, wanted).await?
        } {
            None => changes.add(*kind, &Value::Null, wanted),
            Some(live) if ordered.is_some() && drift::is_adoptable(&live, wanted) => {
                let mut renewed = live.clone();
                renewed.extend_with(&without(wanted, &["metadata"]));
                changes.add(*kind, &live, &renewed);
            }
            Some(live) if !drift::is_adoptable(&live, wanted) => {
                remark(&format!(
                    "{} is not usher's, and would be left alone",
                    describe(*kind, &live)
                ));
                strangers.push((*kind, live.name().to_owned()));
            }
            Some(live) => {
                let template = holds.template(*kind, wanted.name());
                if template == TemplateUpdate::Keep {
                    changes.held.push(describe(*kind, &live));
                }
                if let Some(merged) = rewrites.change(*kind, &live, wanted, template) {
                    changes.update(client, *kind, &live, &merged).await;
                }
            }
        }
    }
    plan.unwanted(observed)
        .for_each(|((kind, _), live)| changes.add(*kind, live, &Value::Null));
    Ok(())
}
