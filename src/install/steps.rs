//! The steps of `usher install`. The cluster is checked first, so that a conflict or a missing API
//! stops the install before anything is written.

use super::{
    compare::{Decision, Maker, is_stock},
    existing::{Scope, marked},
    finalizers,
    former_hooks::FormerHooks,
    manifests::{self, options::Options},
    preflight::check_cluster,
    probe::Reply,
    progress,
    record::Record,
    session::{FIELD_MANAGER, InstallError, MARK, Session, Step, describe},
    survey::{Item, check_conflicts, spare_what_is_in_use, survey},
    trust,
};
use crate::{
    certificates::{
        authority::{Material, REGISTRATIONS, entrust},
        names::NAME,
    },
    cluster::Target,
    config::{Config, Site},
    json::Json,
    object::{
        Kind, keys,
        view::{KeyValues, Object},
    },
    plan::Verdict,
};
use serde_json::Value;
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// How long to wait for a CRD to be established.
const PATIENCE: Duration = Duration::from_secs(300);

/// How to carry out an install. What is installed is in [`Options`].
pub struct Manner {
    /// Whether to take conflicting fields from their other field managers.
    pub forces: bool,
    /// How long to wait for the pods and the hooks together. `None` does not wait.
    pub patience: Option<Duration>,
    /// Whether to change the stock objects that are in use too.
    pub updates_runtimes: bool,
    /// The values for a later install to start from.
    pub remembered: Value,
}

pub async fn install(
    session: &Session<'_>,
    options: &Options,
    manner: Manner,
) -> Result<(), InstallError> {
    let mut record = Record::of(session.client, &options.home).await?;
    check_cluster(session, options, &record).await?;
    let mut items = survey(session, options, &record).await?;
    if !manner.updates_runtimes && !options.values().update_runtimes().is_on() {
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
    // Each object is recorded before it is made, so that an install that is cut short can be
    // removed.
    items
        .iter()
        .filter(|item| item.maker == Maker::ThisInstall)
        .for_each(|item| record.add(item.kind, &item.wanted));
    record.scope = Scope::of(options);
    let earlier = std::mem::replace(&mut record.values, manner.remembered);
    let earlier = Options::new(
        &options.home,
        if record.removed {
            &Value::Null
        } else {
            &earlier
        },
    );
    record.removed = false;
    let stored = record.store(session.client, &options.home).await;
    stored.to("store the install's record")?;

    let (hooks, others): (Vec<&Item>, Vec<&Item>) = items
        .iter()
        .partition(|item| REGISTRATIONS.contains(&item.kind));
    for item in others {
        write(session, item, None).await?;
        // In namespace scope the pods wait for their CA.
        if item.kind == Kind::Secret {
            trust::ca_bundle(session, options).await?;
        }
    }
    let patience = if options.webhook_url.is_none() {
        manner.patience
    } else {
        None
    };
    let deadline = patience.map(progress::after);
    // A hook that is registered before it answers refuses everything meanwhile.
    if let Some(deadline) = deadline {
        await_pods(session, &options.home, deadline).await?;
    }
    let bundle = trust::ca_bundle(session, options).await?;
    let former = FormerHooks::find(session, &options.home).await?;
    for item in hooks {
        if let (Some(former), Kind::MutatingWebhookConfiguration) = (&former, item.kind) {
            former.prepare(session, &item.wanted).await?;
        }
        write(session, item, Some(&bundle)).await?;
    }
    if let Some(former) = former {
        former.remove(session, &mut record).await?;
    }
    remove_switched_off(session, &earlier, &items, &mut record).await?;
    leave_dropped_namespaces(session, &options.home, &items, &mut record).await?;
    match deadline {
        Some(deadline) => await_hooks(session, options, deadline).await,
        None => Ok(()),
    }
}

async fn await_pods(
    session: &Session<'_>,
    home: &str,
    deadline: Instant,
) -> Result<(), InstallError> {
    let look = async || {
        let live = session
            .client
            .get(Target::new(Kind::Deployment, home, NAME))
            .await?;
        Ok(progress::pods_missing(session.client, &live.unwrap_or_default()).await)
    };
    let outcome = progress::wait(session, deadline, look).await;
    outcome.map_err(|awaited| timed_out(&awaited, "Check --image and the values"))
}

async fn await_hooks(
    session: &Session<'_>,
    options: &Options,
    deadline: Instant,
) -> Result<(), InstallError> {
    let namespace = options.namespaces.first().unwrap_or(&options.home);
    let look = async || {
        Ok(match progress::try_hooks(session.client, namespace).await {
            Reply::Answered => None,
            Reply::NotCalled => Some("the API server to call the hooks".to_owned()),
            Reply::Untrusted(why) | Reply::Unreached(why) => {
                Some(format!("the API server to reach the hooks: {why}"))
            }
            Reply::Untried(why) => {
                (session.say)(&format!("warning: the hooks could not be tried: {why}"));
                None
            }
        })
    };
    let advice = "Let the API server reach the pods' webhookPort, or try --set hostNetwork=true";
    let outcome = progress::wait(session, deadline, look).await;
    outcome.map_err(|awaited| timed_out(&awaited, advice))
}

fn timed_out(awaited: &str, advice: &str) -> InstallError {
    InstallError::Stopped(format!(
        "--timeout has passed, waiting for {awaited}\n{advice}, and run this again"
    ))
}

fn is_among(items: &[&Item], kind: Kind, object: &Value) -> bool {
    let name = describe(kind, object);
    items
        .iter()
        .any(|item| describe(item.kind, &item.wanted) == name)
}

/// Deletes the objects that the earlier install's values asked for and the new values do not,
/// except those that a model may need.
async fn remove_switched_off(
    session: &Session<'_>,
    earlier: &Options,
    items: &[&Item],
    record: &mut Record,
) -> Result<(), InstallError> {
    // What every default install has stays: --webhook-url leaves the Deployment out too, but it is
    // no value, and switches nothing off.
    let by_default = manifests::all(&Options::new(&earlier.home, &Value::Null));
    let by_default = Vec::from_iter(by_default.iter().map(|it| (Kind::of(it), it.name())));
    for object in manifests::all(earlier) {
        let Some(kind) = Kind::of(&object) else {
            continue;
        };
        let stays = is_stock(kind)
            || [Kind::Crd, Kind::Role, Kind::RoleBinding].contains(&kind)
            || by_default.contains(&(Some(kind), object.name()));
        if stays || is_among(items, kind, &object) || !record.has(kind, &object) {
            continue;
        }
        let live = session.client.get(Target::of(kind, &object)).await;
        let live = live.to(format!("read {}", describe(kind, &object)))?;
        if let Some(live) = live.filter(|live| live.label(MARK) == Some(&earlier.home)) {
            session.delete(kind, &live).await?;
        }
        record.forget(kind, &object);
    }
    Ok(())
}

/// Deletes usher's Role and RoleBinding in each namespace that is no longer watched, and takes its
/// finalizers off the objects there.
async fn leave_dropped_namespaces(
    session: &Session<'_>,
    home: &str,
    items: &[&Item],
    record: &mut Record,
) -> Result<(), InstallError> {
    for (kind, grant) in marked(session.client, home, &[Kind::RoleBinding, Kind::Role]).await? {
        if is_among(items, kind, &grant) || !record.has(kind, &grant) {
            continue;
        }
        // Finalizers are released after the binding is deleted, so that usher cannot put one back,
        // and before the Role is, so that a run that is cut short comes here again.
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
    // The apply is forced, since conflicts were checked for earlier. It is retried, since a new CRD
    // takes a moment to be served by every API server.
    let options = format!("fieldManager={FIELD_MANAGER}&force=true");
    let deadline = Instant::now() + Duration::from_secs(30);
    let mut applied = loop {
        match session.client.apply(kind, object, &options).await {
            Err(error) if error.is_gone() && kind.is_custom() && Instant::now() < deadline => {
                sleep(Duration::from_millis(100)).await
            }
            outcome => break outcome.to(format!("apply {name}"))?,
        }
    };
    if bundle.is_some_and(|bundle| entrust(&mut applied, bundle)) {
        match session.client.replace(kind, &applied).await {
            // The running usher has written the CA bundle first.
            Err(error) if error.is_conflict() => {}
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
    if kind == Kind::Crd {
        await_definition(session, object).await?;
    }
    Ok(())
}

async fn await_definition(session: &Session<'_>, definition: &Value) -> Result<(), InstallError> {
    let look = async || {
        let live = session
            .client
            .get(Target::of(Kind::Crd, definition))
            .await?;
        let live = live.unwrap_or_default();
        let established = Verdict::find(Object::of(&live).status().json(), "Established");
        let is_done = established.is_some_and(|verdict| verdict.is_true());
        Ok((!is_done).then(|| format!("the CRD {} to be established", definition.name())))
    };
    // The wait is too short to be worth a line of output.
    let quiet = Session {
        client: session.client,
        say: &|_| {},
    };
    let outcome = progress::wait(&quiet, progress::after(PATIENCE), look).await;
    outcome.map_err(|awaited| {
        InstallError::Stopped(format!("gave up waiting for {awaited}; see its status"))
    })
}

/// Returns the manifests for another tool to apply. In namespace scope without cert-manager they
/// hold a new CA, with its key.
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

/// Whether the config in the cluster has chosen no domain, class or Gateway.
pub async fn publishes_nothing(session: &Session<'_>, home: &str) -> Result<bool, InstallError> {
    let map = session
        .client
        .get(Target::new(Kind::ConfigMap, home, keys::CONFIG_MAP))
        .await;
    let map = map.to("read the config")?.unwrap_or_default();
    let config = Config::load(KeyValues::of(&map).data().json(), Site::default(), None);
    Ok(config
        .ingress
        .get()
        .is_ok_and(|it| !it.publishes_unasked() && !it.disable_ingress_creation))
}
