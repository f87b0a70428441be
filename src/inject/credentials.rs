//! Gives a container references to the Secrets that its storage needs.
//!
//! A Secret that cannot be read is an error, and is never treated as absent. The pod's controller
//! will then try again.

use super::{context::Context, s3, token_service, volumes::Access};
use crate::{
    facts::secret::Secret,
    json::{
        Json,
        size::{Budget, Size},
    },
    object::{
        FieldPath, Kind, Obstacle,
        container::{ContainerJson, from_secret},
        reasons,
        view::{Container, Object, PodSpec, ServiceAccount, Variable},
    },
    text::quoted,
};
use serde_json::{Value, json};

/// Each Azure environment variable, with the older key under which a Secret may hold its value.
const AZURE: [(&str, &str); 9] = [
    ("AZURE_SUBSCRIPTION_ID", "AZ_SUBSCRIPTION_ID"),
    ("AZURE_TENANT_ID", "AZ_TENANT_ID"),
    ("AZURE_CLIENT_ID", "AZ_CLIENT_ID"),
    ("AZURE_CLIENT_SECRET", "AZ_CLIENT_SECRET"),
    ("AZURE_STORAGE_ACCESS_KEY", ""),
    ("AZURE_ACCESS_TOKEN", ""),
    ("AZURE_ACCESS_EXPIRES_ON_SECONDS", ""),
    ("AZURE_ACCOUNT_NAME", ""),
    ("AZURE_SERVICE_URL", ""),
];

const MODELSCOPE_TOKEN: &str = "MODELSCOPE_API_TOKEN";

/// The most Secrets that a ServiceAccount may list. Each is a call to the API server, for every
/// pod.
const MOST_SECRETS: usize = 256;

/// The suffix of the variable `HOST-headers`, from which the initializer reads the HTTP headers for
/// a host.
const HEADERS_SUFFIX: &str = "-headers";

/// Hides the HTTP headers that KServe copied from a Secret into a live workload, so that the
/// workload can be printed.
pub(crate) fn conceal(object: &mut Value) {
    let Some(spec) = object.get_mut("spec") else {
        return;
    };
    for template in [
        "/template",
        "/leaderWorkerTemplate/leaderTemplate",
        "/leaderWorkerTemplate/workerTemplate",
    ] {
        spec.pointer_mut(template).into_iter().for_each(conceal);
    }
    let downloaders = spec.each("initContainers").iter_mut();
    for variable in downloaders.flat_map(|container| container.each("env")) {
        let written = Variable::of(variable);
        if written.name().text().ends_with(HEADERS_SUFFIX) && written.value().is_set() {
            variable.set("value", "(hidden)");
        }
    }
}

pub fn lacking(message: String) -> Obstacle {
    Obstacle::new(
        reasons::CREDENTIALS_UNAVAILABLE,
        FieldPath::new("spec"),
        message,
    )
}

/// Gives a container credentials from the Secret that the pod's annotation names, or else from
/// every Secret that the ServiceAccount lists. `account` defaults to the pod's ServiceAccount.
pub fn from_account(
    container: &mut Value,
    pod: &mut Value,
    account: Option<&str>,
    cx: &Context<'_>,
) -> Result<(), Obstacle> {
    cx.config.credentials.get()?;
    let name = account
        .or(PodSpec::of(pod).service_account_name().filled())
        .unwrap_or("default")
        .to_owned();
    let account = cx.facts.object(Kind::ServiceAccount, cx.namespace, &name);
    match account.certain()? {
        Some(account) => from_this_account(container, pod, account, cx),
        None => Ok(()),
    }
}

/// Gives a container credentials as [`from_account`] does, but from a ServiceAccount that is at
/// hand and may not exist in the cluster yet.
pub fn from_this_account(
    container: &mut Value,
    pod: &mut Value,
    account: &Value,
    cx: &Context<'_>,
) -> Result<(), Obstacle> {
    let config = cx.config.credentials.get()?;
    let name = account.name();
    if account.annotation(token_service::ROLE).is_some() {
        container.list("env").extend(s3::settings(
            Object::of(account).annotations().json(),
            None,
            &config.s3,
        ));
    }
    let annotated = cx.annotation(&config.storage_secret_name_annotation);
    let listed = || {
        ServiceAccount::of(account)
            .secrets()
            .iter()
            .map(|secret| secret.name().text())
            .collect()
    };
    let names: Vec<&str> = annotated.map_or_else(listed, |name| vec![name]);
    if names.len() > MOST_SECRETS {
        return Err(lacking(format!(
            "the ServiceAccount {} lists more than {MOST_SECRETS} Secrets; use one that lists \
             only the model's",
            quoted(name)
        )));
    }
    // Ask for all before judging any, so that the shell can fetch them together.
    let secrets: Vec<_> = names
        .iter()
        .map(|name| cx.facts.secret(cx.namespace, name))
        .collect();
    // One Secret may be listed many times, and adds variables each time.
    let mut budget = Budget::new(Size::RENDERED);
    for (wanted, secret) in names.iter().zip(&secrets) {
        let secret = secret.certain()?.ok_or_else(|| {
            let source = match annotated {
                Some(_) => format!("the annotation {}", config.storage_secret_name_annotation),
                None => format!("the ServiceAccount {}", quoted(name)),
            };
            lacking(format!(
                "the Secret {} does not exist; create it, or take it out of {source}",
                quoted(wanted)
            ))
        })?;
        budget.spend(secret.size())?;
        attach(container, pod, secret, cx)?;
    }
    Ok(())
}

/// Gives a container the variables or the mount for one Secret, whose keys tell which kind of
/// storage it is for.
fn attach(
    container: &mut Value,
    pod: &mut Value,
    secret: &Secret,
    cx: &Context<'_>,
) -> Result<(), Obstacle> {
    let config = cx.config.credentials.get()?;
    let reference = |key: &str| from_secret(key, &secret.name, key);
    let mut mount_at = |container: &mut Value, volume: &str, path: &str| {
        pod.add_named(
            "volumes",
            json!({"name": volume, "secret": {"secretName": secret.name}}),
        );
        container.add_named("volumeMounts", Access::ReadOnly.mount(volume, path));
    };
    if secret.has(&config.s3.s3_secret_access_key_name) {
        s3::attach(container, secret, &config.s3);
    } else if secret.has(&config.gcs.gcs_credential_file_name) {
        mount_at(container, "user-gcp-sa", "/var/secrets/");
        container.default_env(
            "GOOGLE_APPLICATION_CREDENTIALS",
            &format!("/var/secrets/{}", config.gcs.gcs_credential_file_name),
        );
    } else if ["AZ_CLIENT_ID", "AZURE_CLIENT_ID", "AZURE_ACCESS_TOKEN"]
        .iter()
        .any(|key| secret.has(key))
    {
        container
            .list("env")
            .extend(AZURE.iter().filter_map(|(name, older)| {
                let key = if secret.has(older) { older } else { name };
                (secret.has(key) || *name == "AZURE_TENANT_ID")
                    .then(|| from_secret(name, &secret.name, key))
            }));
    } else if secret.has("AZURE_STORAGE_ACCESS_KEY") {
        container
            .list("env")
            .push(reference("AZURE_STORAGE_ACCESS_KEY"));
    } else if let Some(host) = secret.setting("https-host") {
        if secret.has("headers") {
            let name = format!("{host}{HEADERS_SUFFIX}");
            container
                .list("env")
                .push(from_secret(&name, &secret.name, "headers"));
        }
    } else if secret.has("HDFS_NAMENODE") {
        mount_at(container, "hdfs-secrets", "/var/secrets/kserve-hdfscreds");
    } else if secret.has("HF_TOKEN") {
        container.list("env").push(reference("HF_TOKEN"));
    } else if secret.has(MODELSCOPE_TOKEN) && knows_modelscope(container, cx) {
        container.list("env").push(reference(MODELSCOPE_TOKEN));
    }
    Ok(())
}

/// Whether the container downloads from ModelScope, or a storage container accepts `modelscope://`.
/// KServe passes the ModelScope token only since v0.21, whose storage container accepts that
/// scheme.
fn knows_modelscope(container: &Value, cx: &Context<'_>) -> bool {
    const SCHEME: &str = "modelscope://";
    let mut arguments = Container::of(container).args().texts();
    arguments.any(|uri| uri.starts_with(SCHEME)) || cx.facts.catalog().can_load(SCHEME).is_ok()
}
