//! ModelMesh's config, merged leaf by leaf: the user's ConfigMap overrides the operator's defaults,
//! which override the built-in values.
//!
//! The config is read as ModelMesh's own controller reads it, or the pods would differ: every key
//! is lower-cased, label and annotation keys too, and a scalar is converted to the type that is
//! needed.

use crate::{
    go::{self, Quantity, quantity::NotAQuantity},
    json::Json,
    manifest,
    object::{container::variable, keys, names},
    text::quoted,
};
use serde_json::{Value, json};

pub const USER_KEY: &str = "config.yaml";
pub const DEFAULTS_KEY: &str = "config-defaults.yaml";

/// The ModelMesh settings that do not change while usher runs.
#[derive(Clone, Debug)]
pub struct MeshSite {
    pub etcd_secret: String,
    /// The text of the mounted defaults file, which is used if the ConfigMap of defaults is absent.
    pub defaults: String,
}

impl Default for MeshSite {
    fn default() -> MeshSite {
        MeshSite {
            etcd_secret: keys::MESH_ETCD_SECRET.into(),
            defaults: String::new(),
        }
    }
}

/// The settings of a container that ModelMesh mode adds beside a runtime's own.
#[derive(Clone, Debug)]
pub struct Helper {
    pub image: String,
    pub command: Vec<String>,
    pub resources: Value,
}

#[derive(Clone, Debug)]
pub struct Mesh {
    pub service: String,
    pub port: i64,
    pub headless: bool,
    /// A fixed address at which to call ModelMesh, in place of its Service's pods.
    pub endpoint: String,
    /// The port of the REST proxy, or `None` if the proxy is off.
    pub rest_port: Option<i64>,
    pub rest_skips_verify: bool,
    /// The port and the scheme of the metrics endpoint, or `None` if metrics are off.
    pub metrics: Option<(i64, String)>,
    pub monitored: bool,
    pub replicas: i64,
    /// How long an unused runtime keeps its pods, or `None` if it never scales to zero.
    pub grace_seconds: Option<i64>,
    pub mesh: Helper,
    pub proxy: Helper,
    pub storage: Helper,
    pub storage_secret: String,
    pub etcd_secret: String,
    pub tls_secret: String,
    pub client_auth: String,
    pub largest_message: i64,
    pub server_types: Vec<String>,
    pub any_claim: bool,
    pub logs_access: bool,
    pub account: String,
    pub pull_secrets: Vec<Value>,
    pub labels: Value,
    pub annotations: Value,
    pub payload_processors: Vec<String>,
    pub env: Vec<Value>,
}

pub(crate) fn built_in() -> Value {
    let image = |name: &str| {
        json!({
            "name": format!("kserve/{name}"),
            "tag": "latest",
            "command": ["/opt/app/puller"],
        })
    };
    let amounts = |cpu: [&str; 2], memory: [&str; 2]| {
        json!({
            "requests": {"cpu": cpu[0], "memory": memory[0]},
            "limits": {"cpu": cpu[1], "memory": memory[1]},
        })
    };
    json!({
        "inferenceServiceName": "modelmesh-serving",
        "inferenceServicePort": 8033,
        "headlessService": true,
        "podsPerRuntime": 2,
        "scaleToZero": {"enabled": true, "gracePeriodSeconds": 60},
        "metrics": {"enabled": true, "port": 2112, "scheme": "https"},
        "modelMeshImage": image("modelmesh"),
        "modelMeshResources": amounts(["300m", "3"], ["448Mi", "448Mi"]),
        "restProxy": {
            "enabled": true,
            "port": 8008,
            "image": image("rest-proxy"),
            "resources": amounts(["50m", "1"], ["96Mi", "512Mi"]),
        },
        "storageHelperImage": image("modelmesh-runtime-adapter"),
        "storageHelperResources": amounts(["50m", "2"], ["96Mi", "512Mi"]),
        "storageSecretName": "storage-config",
        "grpcMaxMessageSizeBytes": 16 << 20,
        "builtInServerTypes": ["triton", "mlserver", "ovms", "torchserve"],
    })
}

fn lay(below: &mut Value, above: &Value) {
    for (key, value) in above.entries().filter(|(_, value)| value.is_set()) {
        let slot = below.at(&key.to_lowercase());
        if value.is_object() {
            lay(slot, value)
        } else {
            *slot = value.clone()
        }
    }
}

fn parse(text: &str) -> Result<Value, String> {
    let text = manifest::decode(text.as_bytes())?;
    match manifest::parse(&text).into_iter().next() {
        None => Ok(Value::Null),
        Some(Ok(document)) if document.object.is_object() => Ok(document.object),
        Some(Ok(_)) => Err("it must be a map of settings".into()),
        Some(Err(fault)) => Err(format!(
            "line {}: {}",
            text.bytes()
                .take(fault.at)
                .filter(|byte| *byte == b'\n')
                .count()
                + 1,
            fault.message
        )),
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Null | Value::String(_) => Some(value.text().to_owned()),
        Value::Bool(flag) => Some(u8::from(*flag).to_string()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// The layers of ModelMesh's config, merged. A setting is named by its dotted path.
struct Settings(Value);

type Read<T> = Result<T, String>;

impl Settings {
    fn raw(&self, path: &str) -> &Value {
        path.split('.')
            .fold(&self.0, |value, key| &value[key.to_lowercase()])
    }

    fn text(&self, path: &str) -> Read<String> {
        scalar(self.raw(path)).ok_or_else(|| format!("{path}: it must be a string"))
    }

    fn flag(&self, path: &str) -> Read<bool> {
        let text = self.text(path).unwrap_or("?".into());
        go::parse_bool(&text)
            .or(text.is_empty().then_some(false))
            .ok_or_else(|| format!("{path}: it must be true or false"))
    }

    fn number(&self, path: &str, least: i64, most: i64) -> Read<i64> {
        let number = self
            .text(path)
            .ok()
            .and_then(|text| text.parse().ok())
            .filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("{path}: it must be a whole number from {least} to {most}"))
    }

    fn port(&self, path: &str) -> Read<i64> {
        self.number(path, 1, 65_535)
    }

    fn words(&self, path: &str) -> Read<Vec<String>> {
        match self.raw(path) {
            Value::Array(items) => items.iter().map(scalar).collect(),
            one => scalar(one).map(|text| text.split_terminator(',').map(str::to_owned).collect()),
        }
        .ok_or_else(|| format!("{path}: it must be a list of strings"))
    }

    fn map(&self, path: &str) -> Read<Value> {
        let pairs: Option<Value> = self
            .raw(path)
            .entries()
            .map(|(key, value)| Some((key, scalar(value)?)))
            .collect();
        match pairs {
            Some(pairs) if self.raw(path).is_object() || self.raw(path).is_null() => Ok(pairs),
            _ => Err(format!("{path}: it must be a map of strings")),
        }
    }

    /// Reads a list of maps that each have a `name`, and perhaps a `value`.
    fn named(&self, path: &str) -> Read<Vec<Value>> {
        let read = |item: &Value| {
            let mut fields = Value::Null;
            lay(&mut fields, item);
            Some(variable(
                &scalar(&fields["name"]).filter(|name| !name.is_empty())?,
                &scalar(&fields["value"])?,
            ))
        };
        match self.raw(path) {
            Value::Null => Some(Vec::new()),
            Value::Array(items) => items.iter().map(read).collect(),
            one => read(one).map(|item| vec![item]),
        }
        .ok_or_else(|| format!("{path}: it must be a list whose items have a name"))
    }

    fn helper(&self, image: &str, amounts: &str) -> Read<Helper> {
        let mut resources = Value::Null;
        for (bound, name) in [
            ("limits", "cpu"),
            ("limits", "memory"),
            ("requests", "cpu"),
            ("requests", "memory"),
        ] {
            let path = format!("{amounts}.{bound}.{name}");
            resources.at(bound).set(
                name,
                &Quantity::of(self.raw(&path))
                    .ok_or_else(|| format!("{path}: it {NotAQuantity}"))?,
            );
        }
        let part = |key: &str| self.text(&format!("{image}.{key}"));
        let reference = match (part("name")?, part("tag")?, part("digest")?) {
            (name, _, digest) if !digest.is_empty() => format!("{name}@{digest}"),
            (name, tag, _) if !tag.is_empty() => format!("{name}:{tag}"),
            (name, _, _) => name,
        };
        Ok(Helper {
            image: reference,
            command: self.words(&format!("{image}.command"))?,
            resources,
        })
    }

    fn mesh(&self, site: &MeshSite) -> Read<Mesh> {
        let service = self.text("inferenceServiceName")?;
        let payload_processors = self.words("payloadProcessors")?;
        if !names::is_service_name(&service) || !names::is_dns_label(&service) {
            return Err(format!(
                "inferenceServiceName: {} cannot name a Service",
                quoted(&service)
            ));
        }
        if let Some(index) = payload_processors
            .iter()
            .position(|processor| processor.contains(' '))
        {
            return Err(format!(
                "payloadProcessors[{index}]: it holds a space; give each its own item"
            ));
        }
        let renamed = Some(self.text("etcdSecretName")?)
            .filter(|name| !name.is_empty() && site.etcd_secret == keys::MESH_ETCD_SECRET);
        let metrics = self.flag("metrics.enabled")?;
        Ok(Mesh {
            service,
            port: self.port("inferenceServicePort")?,
            headless: self.flag("headlessService")?,
            endpoint: self.text("modelMeshEndpoint")?,
            rest_port: self
                .flag("restProxy.enabled")?
                .then(|| self.port("restProxy.port"))
                .transpose()?,
            rest_skips_verify: self.flag("restProxy.skipVerify")?,
            metrics: metrics
                .then(|| self.port("metrics.port"))
                .transpose()?
                .zip(Some(self.text("metrics.scheme")?)),
            monitored: metrics && !self.flag("metrics.disablePrometheusOperatorSupport")?,
            replicas: self.number("podsPerRuntime", 0, 65_535)?,
            grace_seconds: self.flag("scaleToZero.enabled")?.then_some(self.number(
                "scaleToZero.gracePeriodSeconds",
                0,
                65_535,
            )?),
            mesh: self.helper("modelMeshImage", "modelMeshResources")?,
            proxy: self.helper("restProxy.image", "restProxy.resources")?,
            storage: self.helper("storageHelperImage", "storageHelperResources")?,
            storage_secret: self.text("storageSecretName")?,
            etcd_secret: renamed.unwrap_or_else(|| site.etcd_secret.clone()),
            tls_secret: self.text("tls.secretName")?,
            client_auth: self.text("tls.clientAuth")?.trim().to_owned(),
            largest_message: self.number("grpcMaxMessageSizeBytes", 0, i32::MAX.into())?,
            server_types: self.words("builtInServerTypes")?,
            any_claim: self.flag("allowAnyPVC")?,
            logs_access: self.flag("enableAccessLogging")?,
            account: self.text("serviceAccountName")?,
            pull_secrets: self.named("imagePullSecrets")?,
            labels: self.map("runtimePodLabels")?,
            annotations: self.map("runtimePodAnnotations")?,
            payload_processors,
            env: self.named("internalModelMeshEnvVars")?,
        })
    }
}

impl Mesh {
    /// Builds ModelMesh's config from the ConfigMap of defaults and the user's ConfigMap, either of
    /// which may not exist.
    pub fn load(
        site: &MeshSite,
        defaults: Option<&Value>,
        user: Option<&Value>,
    ) -> Result<Mesh, String> {
        let layer = |map: Option<&Value>, key: &str, otherwise: &str| {
            let text = map.map_or(Some(otherwise), |map| map["data"][key].as_str());
            text.ok_or_else(|| "the key is missing; add it".into())
                .and_then(parse)
                .map_err(|problem| format!("{key}: {problem}"))
        };
        let mut all = Value::Null;
        for above in [
            built_in(),
            layer(defaults, DEFAULTS_KEY, &site.defaults)?,
            layer(user, USER_KEY, "")?,
        ] {
            lay(&mut all, &above);
        }
        Settings(all).mesh(site)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> Result<Mesh, String> {
        let site = MeshSite {
            defaults: "modelMeshImage: {tag: v1}\npodsPerRuntime: 5".into(),
            ..MeshSite::default()
        };
        Mesh::load(&site, None, Some(&json!({"data": {USER_KEY: text}})))
    }

    #[test]
    fn layers_merge_by_leaf_in_any_case_and_type() {
        let text = "\u{feff}PODSPERRUNTIME: '3' # few\r\nmodelmeshimage:\r\n  Name: \
                    own\r\nrestProxy: {enabled: 'false'}\r\nruntimePodLabels: {Team.io/Tier: \
                    1}\r\nstorageHelperResources: {limits: {cpu: 0.5}}";
        let mesh = load(text).unwrap();
        assert_eq!(
            (mesh.replicas, mesh.mesh.image.as_str(), mesh.rest_port),
            (3, "own:v1", None)
        );
        assert_eq!(mesh.labels, json!({"team.io/tier": "1"}));
        assert_eq!(
            mesh.storage.resources["limits"],
            json!({"cpu": "500m", "memory": "512Mi"})
        );
        assert_eq!(load("# nothing").unwrap().replicas, 5);
    }

    #[test]
    fn a_fault_names_its_place() {
        for (text, place) in [
            ("a: 1\nb:\n\tc: 1", "config.yaml: line 3"),
            ("- a", "map of settings"),
            ("podsPerRuntime: many", "podsPerRuntime"),
            ("metrics: {port: 70000}", "metrics.port"),
            (
                "modelMeshResources: {limits: {memory: 1GB}}",
                "modelMeshResources.limits.memory",
            ),
            ("payloadProcessors: [a b]", "payloadProcessors[0]"),
            ("imagePullSecrets: [pull]", "imagePullSecrets"),
            ("inferenceServiceName: A.b", "inferenceServiceName"),
        ] {
            assert!(load(text).unwrap_err().contains(place), "{text}");
        }
        assert!(
            Mesh::load(&MeshSite::default(), None, Some(&json!({})))
                .unwrap_err()
                .contains("missing")
        );
    }
}
