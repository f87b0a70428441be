//! Gives a container references to the Secrets that its storage needs.
//!
//! Not knowing a Secret is an error, never the same as having none: the pod's controller will try
//! again.

use super::{Context, mount, s3, storage::StorageSpec};
use crate::api::{
    FieldPath, Json, Kind,
    container::{Container, from_secret, variable},
    findings::Obstacle,
    go::{self, Layout},
    quoted,
    secret::{Position, Secret, StorageEntry},
    size::{Budget, Size},
    storage::{SCHEME_PLACEHOLDER, SPEC_BACKENDS},
};
use serde_json::{Value, json};

/// Each Azure variable, with the older key that may hold it.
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

/// Kinds of storage that work through a ServiceAccount, but not through a storage spec.
const OTHER_BACKENDS: [&str; 8] = ["azure", "gcs", "gs", "hf", "http", "https", "oci", "pvc"];

/// Each is a call to the API server, for every pod.
const MOST_SECRETS: usize = 256;

/// The variable `HOST-headers` is the one credential that a pod gets as a copy, and not by
/// reference.
const HEADERS_SUFFIX: &str = "-headers";

/// Hides such copies in a pod or a workload that is to be shown. Returns whether there were any.
pub(crate) fn conceal(object: &mut Value) -> bool {
    let Some(spec) = object.get_mut("spec") else {
        return false;
    };
    if let Some(template) = spec.get_mut("template") {
        return conceal(template);
    }
    let mut found = false;
    for list in ["containers", "initContainers"] {
        let downloads =
            |container: &&mut Value| list == "initContainers" || container["name"] == "agent";
        for variable in spec
            .each(list)
            .iter_mut()
            .filter(downloads)
            .flat_map(|container| container.each("env"))
        {
            if variable["name"].text().ends_with(HEADERS_SUFFIX) && variable["value"].is_set() {
                variable.set("value", "(hidden)");
                found = true;
            }
        }
    }
    found
}

fn lacking(message: String) -> Obstacle {
    Obstacle::new("CredentialsUnavailable", FieldPath::new("spec"), message)
}

/// From the Secret that the annotation names, or else from all that the ServiceAccount lists.
/// The account is the pod's own unless another is given.
pub fn from_account(
    container: &mut Value,
    pod: &mut Value,
    account: Option<&str>,
    cx: &Context<'_>,
) -> Result<(), Obstacle> {
    let config = cx.config.credentials.get()?;
    let name = account
        .or(pod["serviceAccountName"].filled())
        .unwrap_or("default")
        .to_owned();
    let account = cx.facts.object(Kind::ServiceAccount, cx.namespace, &name);
    let Some(account) = account.certain()? else {
        return Ok(());
    };
    if account.annotation("eks.amazonaws.com/role-arn").is_some() {
        container.list("env").extend(s3::settings(
            &account["metadata"]["annotations"],
            None,
            &config.s3,
        ));
    }
    let annotated = cx.annotation(&config.storage_secret_name_annotation);
    let listed = || {
        account["secrets"]
            .items()
            .iter()
            .map(|secret| secret["name"].text())
            .collect()
    };
    let names: Vec<&str> = annotated.map_or_else(listed, |name| vec![name]);
    if names.len() > MOST_SECRETS {
        return Err(lacking(format!(
            "the ServiceAccount {} lists more than {MOST_SECRETS} Secrets; use one that lists \
             only the model's",
            quoted(&name)
        )));
    }
    // Ask for all before judging any, so that the shell can fetch them together.
    let secrets: Vec<_> = names
        .iter()
        .map(|name| cx.facts.secret(cx.namespace, name))
        .collect();
    // One Secret may be listed many times, and some of its settings are copied each time.
    let mut budget = Budget::new(Size::RENDERED);
    for (wanted, secret) in names.iter().zip(&secrets) {
        let secret = secret.certain()?.ok_or_else(|| {
            let source = match annotated {
                Some(_) => format!("the annotation {}", config.storage_secret_name_annotation),
                None => format!("the ServiceAccount {}", quoted(&name)),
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

/// A Secret's keys tell which kind of storage it is for.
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
        container.add_named("volumeMounts", mount(volume, path, true));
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
        if let Some(headers) = secret.setting("headers") {
            container
                .list("env")
                .push(variable(&format!("{host}{HEADERS_SUFFIX}"), headers));
        }
    } else if secret.has("HDFS_NAMENODE") {
        mount_at(container, "hdfs-secrets", "/var/secrets/kserve-hdfscreds");
    } else if secret.has("HF_TOKEN") {
        container.list("env").push(reference("HF_TOKEN"));
    }
    Ok(())
}

/// From one entry of the storage secret, which also supplies the scheme and bucket of a
/// `storage.path`.
pub fn from_storage_secret(
    init: &mut Value,
    spec: &StorageSpec,
    cx: &Context<'_>,
) -> Result<(), Obstacle> {
    let config = cx.config.credentials.get()?;
    let name = cx
        .annotation(&config.storage_secret_name_annotation)
        .unwrap_or(&config.storage_spec_secret_name);
    let parameter = |key| {
        spec.parameters
            .get(key)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    };
    let key = match (spec.key.as_str(), parameter("type")) {
        ("", None) => "default".to_owned(),
        ("", Some(backend)) => format!("default_{backend}"),
        (key, _) => key.to_owned(),
    };
    let place = || format!("the key {} of the Secret {}", quoted(&key), quoted(name));
    let secret = cx.facts.secret(cx.namespace, name);
    let secret = secret.certain()?;
    let entry = match secret.and_then(|secret| secret.storage_entry(&key)) {
        None if spec.key.is_empty() => None,
        None if secret.is_none() => {
            return Err(lacking(format!(
                "the Secret {} does not exist; create it",
                quoted(name)
            )));
        }
        None => {
            return Err(lacking(format!(
                "{} does not exist; add it, or correct storage.key",
                place()
            )));
        }
        // With a type among the parameters, only the initializer reads the entry.
        Some(_) if parameter("type").is_some() => Some(&StorageEntry::default()),
        Some(Err(Position { line, column })) => {
            return Err(lacking(format!(
                "{} must be a JSON object of strings; see line {line}, column {column}",
                place()
            )));
        }
        Some(Ok(entry))
            if entry
                .backend
                .as_deref()
                .is_some_and(|backend| !SPEC_BACKENDS.contains(&backend)) =>
        {
            // Only a word of our own is said. Whatever else is in the field stays in the Secret.
            let known = OTHER_BACKENDS
                .into_iter()
                .find(|backend| entry.backend.as_deref() == Some(backend));
            let kind = known.unwrap_or("an unknown kind of");
            let choices = SPEC_BACKENDS.join(", ");
            return Err(lacking(format!(
                "{} is for {kind} storage; a storage spec works with {choices}",
                place()
            )));
        }
        Some(Ok(entry)) => Some(entry),
    };
    if let Some(entry) = entry {
        init.list("env").extend(
            entry
                .ca_bundle
                .iter()
                .map(|bundle| variable("AWS_CA_BUNDLE_CONFIGMAP", bundle)),
        );
        init.list("env")
            .push(from_secret("STORAGE_CONFIG", name, &key));
    }
    let setting = |field, stored: Option<&String>| {
        let value = parameter(field)
            .or(stored.map(String::as_str))
            .filter(|value| !value.is_empty())
            .map(str::to_owned);
        value.ok_or_else(|| {
            lacking(format!(
                "the storage has no {field}; set it in storage.parameters or in {}",
                place()
            ))
        })
    };
    let backend = setting("type", entry.and_then(|entry| entry.backend.as_ref()))?;
    for argument in init.each("args") {
        if let Some(path) = argument.text().strip_prefix(SCHEME_PLACEHOLDER) {
            *argument = match backend.as_str() {
                "s3" => format!(
                    "s3://{}/{path}",
                    setting("bucket", entry.and_then(|entry| entry.bucket.as_ref()))?
                )
                .into(),
                _ => format!("{backend}://{path}").into(),
            };
        }
    }
    if !spec.parameters.is_empty() {
        init.list("env").push(variable(
            "STORAGE_OVERRIDE_CONFIG",
            &go::encode(&json!(spec.parameters), &Layout::Plain),
        ));
    }
    Ok(())
}
