//! `usher install`: looks first, so that a conflict or a missing API stops it before anything is written.

use super::{
    FIELD_MANAGER, InstallError, MARK, Session, Step,
    authority::{self, LONG_LIFE, Material, REGISTRATIONS, entrust},
    compare::{Decision, decide, is_stock},
    describe,
    existing::{Scope, marked},
    manifests::{self, NAME, Options},
    take_over,
};
use crate::{
    api::{Json, Kind, keys},
    cluster::{client::Target, discovery},
    status::{Verdict, workload::is_rolled_out},
};
use serde_json::Value;
use std::time::Duration;
use tokio::time::{Instant, sleep};

const PATIENCE: Duration = Duration::from_secs(300);

struct Item {
    kind: Kind,
    wanted: Value,
    live: Option<Value>,
    decision: Decision,
}

fn stopped<T>(message: String) -> Result<T, InstallError> {
    Err(InstallError::Stopped(message))
}

pub async fn install(session: &Session<'_>, options: &Options, force: bool, wait: bool) -> Result<(), InstallError> {
    check_cluster(session, options).await?;
    let mut items = Vec::new();
    for wanted in manifests::all(options) {
        let Some(kind) = Kind::of(&wanted) else { continue };
        let live =
            session.client.get(Target::of(kind, &wanted)).await.to(format!("read {}", describe(kind, &wanted)))?;
        items.push(Item { kind, decision: decide(kind, &wanted, live.as_ref()), wanted, live });
    }
    if !force {
        check_conflicts(session, &items).await?;
    }
    let mut bundle = None;
    for item in &items {
        if REGISTRATIONS.contains(&item.kind) && bundle.is_none() {
            // A hook that is registered before it answers refuses everything meanwhile.
            if wait && options.webhook_url.is_none() {
                (session.say)("waiting for usher's pods");
                let ready =
                    |live: &Value| is_rolled_out(live) && live["status"]["availableReplicas"].as_i64() > Some(0);
                let advice = "see `kubectl describe pods` there, check --image, and run this again";
                wait_for(session, Target::new(Kind::Deployment, &options.home, NAME), ready, advice).await?;
            }
            bundle = Some(ca_bundle(session, options).await?);
        }
        write(session, item, bundle.as_deref()).await?;
    }
    // The grants in a namespace that is no longer watched.
    for (kind, grant) in marked(session.client, &options.home, &[Kind::RoleBinding, Kind::Role]).await? {
        if !items.iter().any(|item| describe(item.kind, &item.wanted) == describe(kind, &grant)) {
            session.delete(kind, &grant).await?;
        }
    }
    Ok(())
}

async fn check_cluster(session: &Session<'_>, options: &Options) -> Result<(), InstallError> {
    if let Some(manager) = take_over::find(session.client).await? {
        let name = describe(Kind::Deployment, &manager);
        return match take_over::is_taken(&manager) {
            true => stopped(format!("usher has taken over {name}; to change its image, run this with --take-over")),
            false => stopped(format!(
                "KServe's manager is installed as {name}; --take-over replaces its image, and nothing else"
            )),
        };
    }
    // A flag that was only forgotten must not widen the install or switch its mesh off.
    let installed = Scope::by_roles(session.client, &options.home).await?;
    let forgotten = match installed.namespaces.first() {
        Some(_) if installed.mesh && !options.modelmesh => Some("with --modelmesh".to_owned()),
        Some(first) if first.is_empty() == options.is_cluster_scoped() => None,
        Some(first) if first.is_empty() => Some("without --watch-namespaces".to_owned()),
        Some(_) => Some(format!("with --watch-namespaces={}", Vec::from_iter(installed.namespaces).join(","))),
        None => None,
    };
    if let Some(how) = forgotten {
        return stopped(format!(
            "usher is installed here {how}; repeat that, or run usher uninstall first, which leaves the models running"
        ));
    }
    if options.modelmesh {
        check_mesh_controller(session, options).await?;
    }
    let others = session
        .client
        .all(Kind::MutatingHooks, "", &format!("labelSelector={MARK},{MARK}!%3D{}", options.home))
        .await
        .to("list the registrations")?;
    for other in &others {
        let theirs = other["webhooks"][0]["namespaceSelector"]["matchExpressions"][0]["values"].items();
        if theirs.is_empty()
            || options.is_cluster_scoped()
            || options.namespaces.iter().any(|ours| theirs.contains(&ours.as_str().into()))
        {
            let home = other.label(MARK).unwrap_or_default();
            return stopped(format!(
                "the install in {home} serves some of the same namespaces; uninstall it, or use --watch-namespaces for both"
            ));
        }
    }
    let needed = [
        (options.cert_manager, Kind::Certificate),
        (options.monitoring, Kind::ServiceMonitor),
        (options.monitoring, Kind::AlertRules),
    ];
    let needed: Vec<Kind> = needed.into_iter().filter_map(|(needed, kind)| needed.then_some(kind)).collect();
    if let Some((kind, _)) = discovery::served(session.client, &needed)
        .await
        .to("list the cluster's APIs")?
        .into_iter()
        .find(|(_, served)| !served)
    {
        return stopped(format!(
            "{} is not served; install {} first, or leave out its option",
            kind.resource(),
            kind.provider()
        ));
    }
    for namespace in options.namespaces.iter().filter(|namespace| **namespace != options.home) {
        if session.client.get(Target::new(Kind::Namespace, "", namespace)).await.to("read a namespace")?.is_none() {
            return stopped(format!("the namespace {namespace} does not exist; create it first"));
        }
    }
    Ok(())
}

/// Two controllers would fight, and the hook of one that is stopped would refuse every runtime.
async fn check_mesh_controller(session: &Session<'_>, options: &Options) -> Result<(), InstallError> {
    let (client, query) = (session.client, format!("fieldSelector=metadata.name%3D{}", keys::MESH_CONTROLLER));
    let mut found = client.all(Kind::Deployment, "", &query).await.to("look for ModelMesh's controller")?;
    found.retain(|controller| {
        options.is_cluster_scoped() || options.namespaces.iter().any(|watched| watched == controller.namespace())
    });
    if let Some(home) = found.iter().map(Json::namespace).find(|home| *home != options.home) {
        return stopped(format!(
            "ModelMesh's controller, config and etcd secret are in {home}; add --namespace={home}, or delete that Deployment if it is unused"
        ));
    }
    if let Some(controller) = found.iter().find(|controller| controller["spec"]["replicas"] != 0) {
        return stopped(format!(
            "ModelMesh's controller runs as {}; scale it to 0, and its models go on serving",
            describe(Kind::Deployment, controller)
        ));
    }
    let hook = Target::new(Kind::ValidatingHooks, "", "modelmesh-servingruntime.serving.kserve.io");
    match client.get(hook).await.to("look for ModelMesh's hook")? {
        Some(hook) if !found.is_empty() || options.is_cluster_scoped() => {
            stopped(format!("{} calls ModelMesh's controller; delete it", describe(Kind::ValidatingHooks, &hook)))
        }
        _ => Ok(()),
    }
}

async fn check_conflicts(session: &Session<'_>, items: &[Item]) -> Result<(), InstallError> {
    let mut conflicts = String::new();
    for item in items.iter().filter(|item| item.live.is_some() && !is_stock(item.kind)) {
        let Decision::Apply(object) = &item.decision else { continue };
        match session.client.apply(item.kind, object, &format!("fieldManager={FIELD_MANAGER}&dryRun=All")).await {
            Err(crate::cluster::client::ApiError::Refused { code: 409, causes, .. }) => {
                for cause in causes {
                    let owner = cause["message"].text().split('"').nth(1).unwrap_or("another manager");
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
            "nothing was changed, because of these conflicts:{conflicts}\n--force-conflicts takes the fields over"
        ))
    }
}

async fn write(session: &Session<'_>, item: &Item, bundle: Option<&str>) -> Result<(), InstallError> {
    let (kind, name) = (item.kind, describe(item.kind, &item.wanted));
    let object = match &item.decision {
        Decision::Apply(object) => object,
        Decision::Leave(reason) => {
            (session.say)(&format!("{name} left as it is: {reason}"));
            return Ok(());
        }
    };
    // The conflicts have been seen to. A new CRD takes a moment to be served by every API server.
    let (options, deadline) =
        (format!("fieldManager={FIELD_MANAGER}&force=true"), Instant::now() + Duration::from_secs(30));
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
    let version = |object: &Value| object["metadata"]["resourceVersion"].clone();
    let outcome = item
        .live
        .as_ref()
        .map_or("created", |live| if version(live) == version(&applied) { "unchanged" } else { "updated" });
    (session.say)(&format!("{name} {outcome}"));
    if kind == Kind::Definition {
        let established =
            |live: &Value| Verdict::find(&live["status"], "Established").is_some_and(|verdict| verdict.is_true());
        wait_for(session, Target::of(kind, object), established, "see its status").await?;
    }
    Ok(())
}

async fn wait_for(
    session: &Session<'_>,
    target: Target<'_>,
    done: impl Fn(&Value) -> bool,
    advice: &str,
) -> Result<(), InstallError> {
    let (started, name) = (Instant::now(), format!("the {} {}", target.kind, target.name));
    while !session.client.get(target).await.to(format!("read {name}"))?.is_some_and(|live| done(&live)) {
        if started.elapsed() > PATIENCE {
            return stopped(format!("{name} is not ready after {} seconds; {advice}", PATIENCE.as_secs()));
        }
        sleep((started.elapsed() / 4).clamp(Duration::from_millis(20), Duration::from_secs(2))).await;
    }
    Ok(())
}

/// What the registrations are to trust, as far as it is known. In namespace scope usher may not tell them, so the CA is made here.
async fn ca_bundle(session: &Session<'_>, options: &Options) -> Result<String, InstallError> {
    loop {
        let secret = session
            .client
            .get(Target::new(Kind::Secret, &options.home, authority::SECRET))
            .await
            .to("read the certificates")?;
        let Some(mut secret) = secret.filter(|_| !options.cert_manager) else { return Ok(String::new()) };
        if options.is_cluster_scoped() || !Material::of(&secret).bundle().is_empty() {
            return Ok(Material::of(&secret).bundle());
        }
        secret.set("data", lasting_authority()?.data());
        match session.client.replace(Kind::Secret, &secret).await {
            Err(error) if error.code() == 409 => {}
            outcome => drop(outcome.to("store the CA")?),
        }
    }
}

fn lasting_authority() -> Result<Material, InstallError> {
    let mut material = Material::default();
    let made = material.add_authority("ca", jiff::Timestamp::now().as_second(), LONG_LIFE);
    made.map(|()| material).map_err(|error| InstallError::Stopped(format!("cannot make a CA: {error}")))
}

/// The manifests for another tool to apply. In namespace scope they hold a new CA, with its key.
pub fn printable(options: &Options) -> Result<Vec<Value>, InstallError> {
    let mut all = manifests::all(options);
    if !options.is_cluster_scoped() && !options.cert_manager {
        let material = lasting_authority()?;
        for object in &mut all {
            entrust(object, &material.bundle());
            if Kind::of(object) == Some(Kind::Secret) {
                object.set("data", material.data());
            }
        }
    }
    Ok(all)
}
