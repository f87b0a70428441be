//! What an install would do to each of its objects. Nothing is written here.

use super::{
    compare::{Decision, Maker, claim, decide, is_stock},
    existing::Scope,
    manifests::{self, config, options::Options},
    record::Record,
    session::{FIELD_MANAGER, InstallError, MARK, Session, Step, describe, stopped},
    usage::Usage,
};
use crate::{
    cluster::{ApiError, Target},
    json::Json,
    object::{Kind, keys},
};
use serde_json::Value;

/// The field manager with which AKS adds terms to a registration's selectors. A conflict with it is
/// ignored, since it can add them again.
const ENFORCER: &str = "admissionsenforcer";

pub struct Item {
    pub kind: Kind,
    pub wanted: Value,
    pub live: Option<Value>,
    pub maker: Maker,
    pub decision: Decision,
}

impl Item {
    fn is_config(&self) -> bool {
        self.kind == Kind::ConfigMap && self.wanted.name() == keys::CONFIG_MAP
    }
}

pub async fn survey(
    session: &Session<'_>,
    options: &Options,
    record: &Record,
) -> Result<Vec<Item>, InstallError> {
    let mut items = Vec::new();
    for wanted in manifests::all(options) {
        let Some(kind) = Kind::of(&wanted) else {
            continue;
        };
        let live = session
            .client
            .get(Target::of(kind, &wanted))
            .await
            .to(format!("read {}", describe(kind, &wanted)))?;
        // Only a runtime in a namespace can be a copy that has both the label and the name.
        let is_copy =
            kind == Kind::ServingRuntime && !record.is_blank() && !record.has(kind, &wanted);
        let is_ours = live.as_ref().is_none_or(|live| {
            live.label(MARK) == wanted.label(MARK)
                && live.label(keys::MANAGED_BY) != Some("Helm")
                && !is_copy
        });
        let maker = if is_ours {
            Maker::ThisInstall
        } else {
            Maker::Another
        };
        items.push(Item {
            kind,
            decision: decide(kind, &wanted, live.as_ref(), maker),
            maker,
            wanted,
            live,
        });
    }
    for item in items.iter_mut().filter(|item| item.is_config()) {
        change_config(item, options)?;
    }
    Ok(items)
}

fn change_config(item: &mut Item, options: &Options) -> Result<(), InstallError> {
    let Some(live) = &item.live else {
        return Ok(());
    };
    let updated = config::updated(options, live).map_err(|section| {
        InstallError::Stopped(format!(
            "nothing was changed, since the key {section} of {} is not JSON; correct it, or remove it",
            describe(item.kind, live)
        ))
    })?;
    if let Some(updated) = updated {
        item.decision = claim(item.kind, updated, live, item.maker);
    }
    Ok(())
}

pub async fn spare_what_is_in_use(
    session: &Session<'_>,
    options: &Options,
    items: &mut [Item],
) -> Result<(), InstallError> {
    let is_due = |item: &Item| is_stock(item.kind) && matches!(item.decision, Decision::Apply(_));
    if !items.iter().any(is_due) {
        return Ok(());
    }
    let usage = Usage::read(session.client, &Scope::of(options)).await?;
    for item in items.iter_mut().filter(|item| is_due(item)) {
        if usage.restarts(item.kind, &item.wanted, item.live.as_ref()) {
            let reason = "the new one would restart models; --update-runtimes does that";
            item.decision = Decision::Leave(reason);
        }
    }
    Ok(())
}

pub async fn check_conflicts(session: &Session<'_>, items: &[Item]) -> Result<(), InstallError> {
    let mut conflicts = String::new();
    for item in items
        .iter()
        .filter(|item| item.live.is_some() && !is_stock(item.kind) && !item.is_config())
    {
        let Decision::Apply(object) = &item.decision else {
            continue;
        };
        match session
            .client
            .apply(
                item.kind,
                object,
                &format!("fieldManager={FIELD_MANAGER}&dryRun=All"),
            )
            .await
        {
            Err(ref error @ ApiError::Refused { ref causes, .. }) if error.is_conflict() => {
                for cause in causes {
                    let owner = cause["message"]
                        .text()
                        .split('"')
                        .nth(1)
                        .unwrap_or("another manager");
                    if owner == ENFORCER {
                        continue;
                    }
                    conflicts += &format!(
                        "\n  {}: {} has another value, owned by {owner}",
                        describe(item.kind, object),
                        cause["field"].text()
                    );
                }
            }
            outcome => drop(outcome.to(format!("apply {}", describe(item.kind, object)))?),
        }
    }
    if conflicts.is_empty() {
        Ok(())
    } else {
        stopped(format!(
            "nothing was changed, because of these conflicts:{conflicts}\n--force-conflicts \
             takes the fields over; to keep a value, give it with --set"
        ))
    }
}
