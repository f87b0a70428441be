//! `usher install`: looks first, so that a conflict or a missing API stops it before anything is
//! written.

use super::{
    compare::{Decision, Maker, decide, is_stock},
    existing::{Scope, marked},
    finalizers,
    manifests::{self, options::Options},
    preflight::check_cluster,
    record::Record,
    session::{FIELD_MANAGER, InstallError, MARK, Session, Step, describe, stopped},
    trust,
    usage::Usage,
};
use crate::{
    certificates::{
        authority::{Material, REGISTRATIONS, entrust},
        names::NAME,
    },
    cluster::{ApiError, Target},
    json::Json,
    object::{
        Kind, keys,
        view::{Deployment, Object},
    },
    plan::{Verdict, readiness::is_rolled_out},
};
use serde_json::Value;
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// For a CRD to be established.
const PATIENCE: Duration = Duration::from_secs(300);

struct Item {
    kind: Kind,
    wanted: Value,
    live: Option<Value>,
    maker: Maker,
    decision: Decision,
}

/// How to install, as against what.
#[derive(Clone, Copy)]
pub struct Manner {
    /// Takes fields from their other managers.
    pub forces: bool,
    /// For the pods, before the hooks are registered.
    pub waits: bool,
    pub patience: Duration,
    /// Changes the stock objects that are in use too.
    pub updates_runtimes: bool,
}

pub async fn install(
    session: &Session<'_>,
    options: &Options,
    manner: Manner,
) -> Result<(), InstallError> {
    let mut record = Record::of(session.client, &options.home).await?;
    check_cluster(session, options, &record).await?;
    let mut items = survey(session, options, &record).await?;
    if !manner.updates_runtimes {
        spare_what_is_in_use(session, options, &mut items).await?;
    }
    if !manner.forces {
        check_conflicts(session, &items).await?;
    }
    let (home, items): (Vec<&Item>, Vec<&Item>) =
        items.iter().partition(|item| item.kind == Kind::Namespace);
    for namespace in home {
        write(session, namespace, None).await?;
    }
    // Recorded before it is made, so that an install that is cut short can be removed.
    items
        .iter()
        .filter(|item| item.maker == Maker::ThisInstall)
        .for_each(|item| record.add(item.kind, &item.wanted));
    record.scope = Scope::of(options);
    record.removed = false;
    record
        .store(session.client, &options.home)
        .await
        .to("store the install's record")?;

    let mut bundle = None;
    for item in &items {
        if REGISTRATIONS.contains(&item.kind) && bundle.is_none() {
            // A hook that is registered before it answers refuses everything meanwhile.
            if manner.waits && options.webhook_url.is_none() {
                (session.say)("waiting for usher's pods");
                let ready =
                    |live: &Value| is_rolled_out(live) && Deployment::of(live).available() > 0;
                let advice = "see `kubectl describe pods` there, check --image, and run this again";
                wait_for(
                    session,
                    Target::new(Kind::Deployment, &options.home, NAME),
                    ready,
                    manner.patience,
                    advice,
                )
                .await?;
            }
            bundle = Some(trust::ca_bundle(session, options).await?);
        }
        write(session, item, bundle.as_deref()).await?;
        // In namespace scope the pods wait for their CA.
        if item.kind == Kind::Secret {
            trust::ca_bundle(session, options).await?;
        }
    }
    leave_dropped_namespaces(session, &options.home, &items, &mut record).await
}

async fn survey(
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
    Ok(items)
}

async fn spare_what_is_in_use(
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

/// Takes the grants out of each namespace that is no longer watched, and releases what is held
/// there.
async fn leave_dropped_namespaces(
    session: &Session<'_>,
    home: &str,
    items: &[&Item],
    record: &mut Record,
) -> Result<(), InstallError> {
    for (kind, grant) in marked(session.client, home, &[Kind::RoleBinding, Kind::Role]).await? {
        let is_wanted = items
            .iter()
            .any(|item| describe(item.kind, &item.wanted) == describe(kind, &grant));
        if is_wanted || !record.has(kind, &grant) {
            continue;
        }
        // With its binding gone usher cannot put a finalizer back, and while its role is there a
        // second run comes here again.
        if kind == Kind::Role {
            finalizers::release(session.client, grant.namespace()).await?;
        }
        session.delete(kind, &grant).await?;
        record.forget(kind, &grant);
    }
    record
        .store(session.client, home)
        .await
        .map(drop)
        .to("store the install's record")
}

async fn check_conflicts(session: &Session<'_>, items: &[Item]) -> Result<(), InstallError> {
    let mut conflicts = String::new();
    for item in items
        .iter()
        .filter(|item| item.live.is_some() && !is_stock(item.kind))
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
            Err(ApiError::Refused {
                code: 409, causes, ..
            }) => {
                for cause in causes {
                    let owner = cause["message"]
                        .text()
                        .split('"')
                        .nth(1)
                        .unwrap_or("another manager");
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
             takes the fields over"
        ))
    }
}

async fn write(
    session: &Session<'_>,
    item: &Item,
    bundle: Option<&str>,
) -> Result<(), InstallError> {
    let kind = item.kind;
    let name = describe(item.kind, &item.wanted);
    let object = match &item.decision {
        Decision::Apply(object) => object,
        Decision::Leave(reason) => {
            (session.say)(&format!("{name} left as it is: {reason}"));
            return Ok(());
        }
    };
    // The conflicts have been seen to. A new CRD takes a moment to be served by every API server.
    let options = format!("fieldManager={FIELD_MANAGER}&force=true");
    let deadline = Instant::now() + Duration::from_secs(30);
    let mut applied = loop {
        match session.client.apply(kind, object, &options).await {
            Err(error) if error.code() == 404 && kind.is_custom() && Instant::now() < deadline => {
                sleep(Duration::from_millis(100)).await
            }
            outcome => break outcome.to(format!("apply {name}"))?,
        }
    };
    if bundle.is_some_and(|bundle| entrust(&mut applied, bundle)) {
        match session.client.replace(kind, &applied).await {
            // usher itself was quicker.
            Err(error) if error.code() == 409 => {}
            outcome => applied = outcome.to(format!("set the caBundle of {name}"))?,
        }
    }
    let version = |object: &Value| {
        Object::of(object)
            .metadata()
            .resource_version()
            .json()
            .clone()
    };
    let outcome = item.live.as_ref().map_or("created", |live| {
        if version(live) == version(&applied) {
            "unchanged"
        } else {
            "updated"
        }
    });
    (session.say)(&format!("{name} {outcome}"));
    if kind == Kind::Definition {
        let established = |live: &Value| {
            Verdict::find(Object::of(live).status().json(), "Established")
                .is_some_and(|verdict| verdict.is_true())
        };
        wait_for(
            session,
            Target::of(kind, object),
            established,
            PATIENCE,
            "see its status",
        )
        .await?;
    }
    Ok(())
}

async fn wait_for(
    session: &Session<'_>,
    target: Target<'_>,
    done: impl Fn(&Value) -> bool,
    patience: Duration,
    advice: &str,
) -> Result<(), InstallError> {
    let started = Instant::now();
    let name = format!("the {} {}", target.kind, target.name);
    while !session
        .client
        .get(target)
        .await
        .to(format!("read {name}"))?
        .is_some_and(|live| done(&live))
    {
        if started.elapsed() > patience {
            return stopped(format!(
                "{name} is not ready after {} seconds; {advice}",
                patience.as_secs()
            ));
        }
        sleep((started.elapsed() / 4).clamp(Duration::from_millis(20), Duration::from_secs(2)))
            .await;
    }
    Ok(())
}

/// The manifests for another tool to apply. In namespace scope they hold a new CA, with its key.
pub fn printable(options: &Options) -> Result<Vec<Value>, InstallError> {
    let mut all = manifests::all(options);
    if !options.is_cluster_scoped() && !options.cert_manager {
        let mut material = Material::default();
        trust::mend(&mut material)?;
        for object in &mut all {
            entrust(object, &material.bundle());
            if Kind::of(object) == Some(Kind::Secret) {
                object.set("data", material.data());
            }
        }
    }
    Ok(all)
}
