//! The sections of the ConfigMap. A field that is skipped in parsing is derived from the others.

use super::complete::{Complete, Origin, or_default};
use crate::{
    go::{Quantity, quantity::NotAQuantity},
    json::Json,
    object::{Mode, keys, names::Image},
    text::quoted,
};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

macro_rules! sections {
    ($(
        $(#[$doc:meta])*
        pub struct $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* }
    )*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, Default, Deserialize)]
            #[serde(default, rename_all = "camelCase")]
            pub struct $name { $($(#[$meta])* pub $field: $type,)* }
        )*
    };
}

sections! {
    pub struct Amounts {
        cpu_limit: String,
        cpu_request: String,
        memory_limit: String,
        memory_request: String,
    }

    pub struct Sidecar {
        image: String,
        cpu_limit: String,
        cpu_request: String,
        memory_limit: String,
        memory_request: String,
        #[serde(skip)] resources: Value,
    }

    pub struct Autoscaler {
        scale_down_stabilization_window_seconds: String,
        scale_up_stabilization_window_seconds: String,
    }

    pub struct Collector {
        scrape_interval: String,
        metric_receiver_endpoint: String,
        metric_scaler_endpoint: String,
        resource: Amounts,
        #[serde(skip)] resources: Value,
    }

    pub struct Credentials {
        storage_spec_secret_name: String,
        storage_secret_name_annotation: String,
        gcs: Gcs,
        s3: S3,
    }

    pub struct Gcs {
        gcs_credential_file_name: String,
    }

    pub struct S3 {
        s3_access_key_id_name: String,
        s3_secret_access_key_name: String,
        s3_endpoint: String,
        s3_use_https: String,
        s3_region: String,
        s3_verify_ssl: String,
        s3_use_virtual_bucket: String,
        s3_use_accelerate: String,
        s3_use_anonymous_credential: String,
        s3_ca_bundle: String,
        s3_ca_bundle_config_map: String,
    }

    pub struct Deploy {
        default_deployment_mode: String,
        deployment_rollout_strategy: RolloutStrategy,
        #[serde(skip)] mode: Option<Mode>,
    }

    pub struct RolloutStrategy {
        default_rollout: Rollout,
    }

    pub struct Rollout {
        max_surge: String,
        max_unavailable: String,
    }

    pub struct Explainers {
        art: Explainer,
    }

    pub struct Explainer {
        image: String,
        default_image_version: String,
    }

    pub struct InferenceService {
        /// Annotations that a service does not pass on to its children.
        service_annotation_disallowed_list: Vec<String>,
        service_label_disallowed_list: Vec<String>,
        resource: Amounts,
        #[serde(skip)] resources: Value,
    }

    pub struct LocalModel {
        enabled: bool,
    }

    pub struct Logger {
        default_url: String,
        ca_bundle: String,
        ca_cert_file: String,
        tls_skip_verify: bool,
        storage: Option<LogStore>,
        marshaller_url: String,
        batch_size: i64,
        batch_interval: String,
    }

    pub struct LogStore {
        path: String,
        parameters: BTreeMap<String, String>,
        service_account_name: String,
    }

    pub struct MetricsAggregator {
        enable_metric_aggregation: String,
        enable_prometheus_scraping: String,
    }

    pub struct MultiNode {
        custom_gpu_resource_type_list: Vec<String>,
    }

    pub struct Router {
        image: String,
        cpu_limit: String,
        cpu_request: String,
        memory_limit: String,
        memory_request: String,
        headers: BTreeMap<String, Vec<String>>,
        image_pull_policy: String,
        image_pull_secrets: Vec<String>,
        #[serde(skip)] resources: Value,
    }

    pub struct Security {
        auto_mount_service_account_token: bool,
    }

    pub struct Service {
        service_cluster_ip_none: bool,
    }

    pub struct StorageInitializer {
        image: String,
        cpu_limit: String,
        cpu_request: String,
        memory_limit: String,
        memory_request: String,
        ca_bundle_config_map_name: String,
        ca_bundle_volume_mount_path: String,
        enable_modelcar: bool,
        enable_oci_model_support: bool,
        oci_model_mode: String,
        oci_insecure_registry: Option<bool>,
        cpu_modelcar: String,
        memory_modelcar: String,
        uid_modelcar: Option<i64>,
        #[serde(skip)] resources: Value,
        #[serde(skip)] modelcar_resources: Value,
        #[serde(skip)] oci_mode: Option<OciMode>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OciMode {
    /// The model's image runs as a sidecar that shares its file system with the server.
    Modelcar,
    /// The model's image is mounted as an image volume.
    Native,
}

/// What happens when a CPU or memory amount is left empty.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Blank {
    Refused,
    Omitted,
}

/// Builds a container's `resources`. `amounts` holds the values of `cpuLimit`, `cpuRequest`,
/// `memoryLimit` and `memoryRequest`, in that order.
fn resources(amounts: [&str; 4], blank: Blank) -> Result<Value, String> {
    let places = [
        ("cpuLimit", "limits", "cpu"),
        ("cpuRequest", "requests", "cpu"),
        ("memoryLimit", "limits", "memory"),
        ("memoryRequest", "requests", "memory"),
    ];
    let mut resources = Value::Object(Default::default());
    for (text, (key, bound, name)) in amounts.into_iter().zip(places) {
        if blank == Blank::Refused || !text.is_empty() {
            resources.at(bound).set(name, &quantity(key, text)?);
        }
    }
    Ok(resources)
}

fn quantity(key: &str, text: &str) -> Result<Quantity, String> {
    text.parse()
        .map_err(|error: NotAQuantity| format!("{key}: {} {error}", quoted(text)))
}

impl Amounts {
    fn resources(&self) -> Result<Value, String> {
        resources(
            [
                &self.cpu_limit,
                &self.cpu_request,
                &self.memory_limit,
                &self.memory_request,
            ],
            Blank::Omitted,
        )
    }
}

impl Complete for Autoscaler {}
impl Complete for Explainers {}
impl Complete for LocalModel {}
impl Complete for Logger {}
impl Complete for MetricsAggregator {}
impl Complete for MultiNode {}
impl Complete for Security {}
impl Complete for Service {}

impl Complete for Sidecar {
    fn complete(&mut self, _: Origin) -> Result<(), String> {
        self.resources = resources(
            [
                &self.cpu_limit,
                &self.cpu_request,
                &self.memory_limit,
                &self.memory_request,
            ],
            Blank::Refused,
        )?;
        Ok(())
    }
}

impl Complete for Router {
    fn complete(&mut self, _: Origin) -> Result<(), String> {
        self.resources = resources(
            [
                &self.cpu_limit,
                &self.cpu_request,
                &self.memory_limit,
                &self.memory_request,
            ],
            Blank::Refused,
        )?;
        Ok(())
    }
}

impl Complete for Collector {
    fn complete(&mut self, _: Origin) -> Result<(), String> {
        self.resources = self.resource.resources()?;
        Ok(())
    }
}

impl Complete for Credentials {
    fn complete(&mut self, _: Origin) -> Result<(), String> {
        or_default(&mut self.storage_spec_secret_name, "storage-config");
        or_default(
            &mut self.gcs.gcs_credential_file_name,
            "gcloud-application-credentials.json",
        );
        or_default(&mut self.s3.s3_access_key_id_name, "awsAccessKeyID");
        or_default(&mut self.s3.s3_secret_access_key_name, "awsSecretAccessKey");
        Ok(())
    }
}

impl Complete for Deploy {
    fn complete(&mut self, origin: Origin) -> Result<(), String> {
        self.mode = Mode::parse(&self.default_deployment_mode);
        if origin == Origin::Written && self.mode.is_none() {
            let given = quoted(&self.default_deployment_mode);
            return Err(format!(
                "defaultDeploymentMode: {given} is not Standard, Knative or ModelMesh"
            ));
        }
        Ok(())
    }
}

impl Complete for InferenceService {
    fn complete(&mut self, origin: Origin) -> Result<(), String> {
        // KServe filters nothing when this section is missing, so the pods of such clusters carry
        // these annotations.
        if origin == Origin::Written {
            let always = [
                keys::KNATIVE_MIN_SCALE,
                keys::KNATIVE_MAX_SCALE,
                keys::SOURCE_URI,
                keys::LAST_APPLIED,
                keys::MODEL_FORMAT,
            ];
            self.service_annotation_disallowed_list
                .extend(always.map(str::to_owned));
            self.service_label_disallowed_list
                .push(keys::KNATIVE_VISIBILITY.to_owned());
        }
        self.resources = self.resource.resources()?;
        Ok(())
    }
}

impl StorageInitializer {
    /// Whether the storage initializer can fetch a model out of an image, as it can since KServe
    /// v0.21. With an older initializer, the mode `fetch` falls back to a modelcar sidecar.
    pub fn can_fetch_images(&self) -> bool {
        self.oci_insecure_registry.is_some() || Image::of(&self.image).version() >= Some((0, 21))
    }
}

impl Complete for StorageInitializer {
    fn complete(&mut self, _: Origin) -> Result<(), String> {
        or_default(&mut self.image, "kserve/storage-initializer:latest");
        or_default(
            &mut self.ca_bundle_volume_mount_path,
            "/etc/ssl/custom-certs",
        );
        or_default(&mut self.cpu_modelcar, "10m");
        or_default(&mut self.memory_modelcar, "15Mi");
        self.resources = resources(
            [
                &self.cpu_limit,
                &self.cpu_request,
                &self.memory_limit,
                &self.memory_request,
            ],
            Blank::Refused,
        )?;
        let cpu = &self.cpu_modelcar;
        let memory = &self.memory_modelcar;
        quantity("cpuModelcar", cpu).and(quantity("memoryModelcar", memory))?;
        self.modelcar_resources = resources([cpu, cpu, memory, memory], Blank::Refused)?;
        self.oci_mode = match self.oci_model_mode.as_str() {
            "native" => Some(OciMode::Native),
            "modelcar" | "fetch" => Some(OciMode::Modelcar),
            "" => {
                (self.enable_modelcar || self.enable_oci_model_support).then_some(OciMode::Modelcar)
            }
            other => {
                return Err(format!(
                    "ociModelMode: {} is not modelcar, native or fetch",
                    quoted(other)
                ));
            }
        };
        Ok(())
    }
}
