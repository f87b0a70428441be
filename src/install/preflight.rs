//! What must be true of a cluster before usher is installed in it.

use super::{
    existing::{Scope, selected_namespaces},
    manifests::options::Options,
    record::Record,
    session::{InstallError, MARK, Session, Step, describe, stopped},
    take_over,
};
use crate::{
    cluster::{Target, discovery},
    json::Json,
    object::{Kind, view::Deployment},
};

pub async fn check_cluster(
    session: &Session<'_>,
    options: &Options,
    record: &Record,
) -> Result<(), InstallError> {
    if let Some(manager) = take_over::managers(session.client, "").await?.first() {
        let name = describe(Kind::Deployment, manager);
        return if take_over::is_taken(manager) {
            stopped(format!(
                "usher has taken over {name}; to change its image, run this with --take-over"
            ))
        } else {
            stopped(format!(
                "KServe's manager is installed as {name}; --take-over replaces its image, and \
                 nothing else"
            ))
        };
    }
    check_scope(options, record)?;
    if options.features.mesh {
        check_mesh_controller(session, options).await?;
    }
    check_other_installs(session, options).await?;
    check_prerequisites(session, options).await
}

/// Stops an install that would change between cluster and namespace scope, or switch ModelMesh off,
/// since a flag may only have been forgotten.
fn check_scope(options: &Options, record: &Record) -> Result<(), InstallError> {
    let installed = if record.removed {
        Scope::default()
    } else {
        record.scope.clone()
    };
    let forgotten = match installed.namespaces.first() {
        Some(_) if installed.features.mesh && !options.features.mesh => {
            Some("with --modelmesh".to_owned())
        }
        Some(first) if first.is_empty() == options.is_cluster_scoped() => None,
        Some(first) if first.is_empty() => Some("without --watch-namespaces".to_owned()),
        Some(_) => Some(format!(
            "with --watch-namespaces={}",
            Vec::from_iter(installed.namespaces).join(",")
        )),
        None => None,
    };
    if let Some(how) = forgotten {
        return stopped(format!(
            "usher is installed here {how}; repeat that, or run usher uninstall first, which \
             leaves the models running"
        ));
    }
    Ok(())
}

async fn check_other_installs(
    session: &Session<'_>,
    options: &Options,
) -> Result<(), InstallError> {
    let others = session
        .client
        .all(
            Kind::MutatingWebhookConfiguration,
            "",
            &format!("labelSelector={MARK},{MARK}!%3D{}", options.home),
        )
        .await
        .to("list the registrations")?;
    for other in &others {
        let theirs = selected_namespaces(other);
        if theirs.is_empty()
            || options.is_cluster_scoped()
            || options
                .namespaces
                .iter()
                .any(|ours| theirs.contains(&ours.as_str()))
        {
            let home = other.label(MARK).unwrap_or_default();
            return stopped(format!(
                "the install in {home} serves some of the same namespaces; uninstall it, or use \
                 --watch-namespaces for both"
            ));
        }
    }
    Ok(())
}

/// Stops an install if an API or a namespace that the options need is missing.
async fn check_prerequisites(session: &Session<'_>, options: &Options) -> Result<(), InstallError> {
    let needed = [
        (options.cert_manager, Kind::Certificate),
        (options.monitoring, Kind::ServiceMonitor),
        (options.monitoring, Kind::PrometheusRule),
    ];
    let needed: Vec<Kind> = needed
        .into_iter()
        .filter_map(|(needed, kind)| needed.then_some(kind))
        .collect();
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
    for namespace in options
        .namespaces
        .iter()
        .filter(|namespace| **namespace != options.home)
    {
        if session
            .client
            .get(Target::new(Kind::Namespace, "", namespace))
            .await
            .to("read a namespace")?
            .is_none()
        {
            return stopped(format!(
                "the namespace {namespace} does not exist; create it first"
            ));
        }
    }
    Ok(())
}

/// Stops an install while ModelMesh's own controller is in the way. Two controllers would fight,
/// and the hook of a stopped one would refuse every runtime.
async fn check_mesh_controller(
    session: &Session<'_>,
    options: &Options,
) -> Result<(), InstallError> {
    let client = session.client;
    let mut found = take_over::mesh_controllers(client).await?;
    found.retain(|controller| {
        options.is_cluster_scoped()
            || options
                .namespaces
                .iter()
                .any(|watched| watched == controller.namespace())
    });
    if let Some(home) = found
        .iter()
        .map(Json::namespace)
        .find(|home| *home != options.home)
    {
        return stopped(format!(
            "ModelMesh's controller, config and etcd secret are in {home}; add \
             --namespace={home}, or delete that Deployment if it is unused"
        ));
    }
    if let Some(controller) = found
        .iter()
        .find(|controller| !Deployment::of(controller).is_scaled_to_zero())
    {
        return stopped(format!(
            "ModelMesh's controller runs as {}; scale it to 0, and its models go on serving",
            describe(Kind::Deployment, controller)
        ));
    }
    let hook = Target::new(
        Kind::ValidatingWebhookConfiguration,
        "",
        "modelmesh-servingruntime.serving.kserve.io",
    );
    match client.get(hook).await.to("look for ModelMesh's hook")? {
        Some(hook) if !found.is_empty() || options.is_cluster_scoped() => stopped(format!(
            "{} calls ModelMesh's controller; delete it",
            describe(Kind::ValidatingWebhookConfiguration, &hook)
        )),
        _ => Ok(()),
    }
}
