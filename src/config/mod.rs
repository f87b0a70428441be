//! `inferenceservice-config`, parsed once. Each section stands alone and keeps its last good value.

pub mod builtin;
mod complete;
pub(crate) mod features;
mod ingress;
mod lenient;
pub(crate) mod llm;
pub mod mesh;
mod sections;
mod usher;

pub use ingress::{Ingress, ModelRouting};
pub use llm::{LlmCertificates, LlmScaling};
pub use sections::*;
pub use usher::Usher;

use crate::object::{FieldPath, Mode, Obstacle, keys, reasons};
use complete::{Complete, Origin};
use features::{Features, Llm};
use llm::LlmSite;
use mesh::{Mesh, MeshSite};
use serde_json::Value;
use std::sync::Arc;

const UNREAD: &str = "the ConfigMap has not been read";

/// The settings that describe where usher runs. They come from the environment and never change.
#[derive(Clone, Debug)]
pub struct Site {
    /// The namespace of the ConfigMap and the lease.
    pub home: String,
    pub cluster_domain: String,
    /// The namespace of Knative's `config-domain`.
    pub knative_namespace: String,
    /// The namespace of Knative's `config-autoscaler`.
    pub autoscaler_namespace: String,
    /// Whether to admit Knative-mode objects, with a warning, while Knative Serving is absent.
    pub tolerate_missing_knative: bool,
    /// The fixed settings of ModelMesh mode, if usher runs that mode too.
    pub mesh: Option<MeshSite>,
}

impl Default for Site {
    fn default() -> Site {
        Site {
            home: "kserve".into(),
            cluster_domain: "cluster.local".into(),
            knative_namespace: "knative-serving".into(),
            autoscaler_namespace: "knative-serving".into(),
            tolerate_missing_knative: false,
            mesh: None,
        }
    }
}

impl Site {
    /// Returns the features that the core judges and renders. LLMInferenceServices are always
    /// included, since the shell decides which kinds reach the core.
    pub(crate) fn features(&self) -> Features {
        Features {
            mesh: self.mesh.is_some(),
            llm: Llm::Too,
        }
    }

    pub fn service_host(&self, name: &str, namespace: &str) -> String {
        format!("{name}.{namespace}.svc.{}", self.cluster_domain)
    }
}

/// A section that cannot be used, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub key: &'static str,
    pub problem: String,
}

#[derive(Clone, Debug)]
pub struct Section<T>(Result<Arc<T>, Fault>);

impl<T> Section<T> {
    /// Returns the section's last good value. Fails only if the section has never been good.
    pub fn get(&self) -> Result<&T, Obstacle> {
        self.0.as_deref().map_err(|Fault { key, problem }| {
            let message = format!(
                "needs the key {key} of the ConfigMap {}, which cannot be used: {problem}; ask \
                 the cluster's administrator to correct it",
                keys::CONFIG_MAP
            );
            Obstacle::new(reasons::INVALID_CONFIG, FieldPath::new("spec"), message)
        })
    }
}

fn read<T: Complete>(
    key: &'static str,
    data: &Value,
    last: Option<&Section<T>>,
    faults: &mut Vec<Fault>,
) -> Section<T> {
    let text = data[key].as_str();
    let parsed = text.map_or_else(|| Ok(T::default()), lenient::parse);
    let origin = text.map_or(Origin::Defaulted, |_| Origin::Written);
    match parsed.and_then(|mut section| section.complete(origin).map(|()| section)) {
        Ok(section) => Section(Ok(Arc::new(section))),
        Err(problem) => {
            let fault = Fault {
                key,
                problem: if text.is_some() {
                    problem
                } else {
                    "it is missing".into()
                },
            };
            faults.push(fault.clone());
            Section(
                last.and_then(|last| last.0.as_ref().ok().cloned())
                    .ok_or(fault),
            )
        }
    }
}

#[cfg(test)]
pub(crate) trait ForSection {
    type Output;
    fn call<T: serde::de::DeserializeOwned>(key: &str) -> Self::Output;
}

macro_rules! config {
    ($($field:ident: $section:ty = $key:literal,)*) => {
        #[derive(Clone, Debug)]
        pub struct Config {
            pub site: Site,
            $(pub $field: Section<$section>,)*
            /// The sections that were bad in the latest version of the ConfigMap, whether or not an
            /// earlier good value is used instead.
            pub faults: Vec<Fault>,
            /// ModelMesh's config, which comes from ConfigMaps of its own.
            mesh: Result<Arc<Mesh>, String>,
            pub(crate) llm: Arc<LlmSite>,
        }

        /// Calls a generic function with the type and the key of each section, for tests.
        #[cfg(test)]
        pub(crate) fn each_section<F: ForSection>() -> Vec<F::Output> {
            vec![$(F::call::<$section>($key)),*]
        }

        impl Config {
            /// Parses the ConfigMap's `data`. A bad section keeps its value from `last`.
            pub fn load(data: &Value, site: Site, last: Option<&Config>) -> Config {
                let mut faults = Vec::new();
                $(let $field = read($key, data, last.map(|last| &last.$field), &mut faults);)*
                let mesh = last.map_or_else(|| Err(UNREAD.into()), |last| last.mesh.clone());
                let llm = last.map(|last| last.llm.clone()).unwrap_or_default();
                Config { site, $($field,)* faults, mesh, llm }
            }

            pub(crate) fn has_right_types(key: &str, text: &str) -> bool {
                match key {
                    $($key => lenient::parse::<$section>(text).is_ok(),)*
                    _ => true,
                }
            }

            /// Returns the config to use until the ConfigMap has been read. Every section fails, so
            /// whatever needs one is held back.
            pub fn unread(site: Site) -> Config {
                let fault = |key| Fault { key, problem: UNREAD.into() };
                Config {
                    site,
                    $($field: Section(Err(fault($key))),)*
                    faults: Vec::new(),
                    mesh: Err(UNREAD.into()),
                    llm: Arc::default(),
                }
            }
        }
    };
}

config! {
    agent: Sidecar = "agent",
    autoscaler: Autoscaler = "autoscaler",
    collector: Collector = "opentelemetryCollector",
    credentials: Credentials = "credentials",
    deploy: Deploy = "deploy",
    explainers: Explainers = "explainers",
    inference_service: InferenceService = "inferenceService",
    ingress: Ingress = "ingress",
    llm_certificates: LlmCertificates = "scheduler",
    llm_scaling: LlmScaling = "autoscaling-wva-controller-config",
    local_model: LocalModel = "localModel",
    logger: Logger = "logger",
    metrics: MetricsAggregator = "metricsAggregator",
    multi_node: MultiNode = "multiNode",
    router: Router = "router",
    security: Security = "security",
    service: Service = "service",
    storage: StorageInitializer = "storageInitializer",
    usher: Usher = "usher",
}

impl Config {
    /// Reads ModelMesh's two ConfigMaps, if that mode is on. After a fault the last good values
    /// stay.
    pub fn load_mesh(
        &mut self,
        defaults: Option<&Value>,
        user: Option<&Value>,
    ) -> Result<(), String> {
        let Some(loaded) = self
            .site
            .mesh
            .as_ref()
            .map(|site| Mesh::load(site, defaults, user).map(Arc::new))
        else {
            return Ok(());
        };
        if loaded.is_ok() || self.mesh.is_err() {
            self.mesh = loaded.clone();
        }
        loaded.map(drop)
    }

    /// Returns ModelMesh's last good config. Fails only if that config has never been good.
    pub fn mesh(&self) -> Result<&Mesh, Obstacle> {
        self.mesh.as_deref().map_err(|problem| {
            let message = format!(
                "needs the ConfigMap {}, which cannot be used: {problem}; ask the cluster's \
                 administrator to correct it",
                keys::MESH_CONFIG_MAP
            );
            Obstacle::new(reasons::INVALID_CONFIG, FieldPath::new("spec"), message)
        })
    }

    /// Whether `host` is the shared host: the ingress domain, when a path template gives each
    /// service a path on it. No service may take that whole host.
    pub fn is_shared_host(&self, host: &str) -> bool {
        self.ingress.get().is_ok_and(|ingress| {
            let has_paths = ingress.path.is_some() || ingress.ingress_path.is_some();
            host == ingress.ingress_domain && has_paths
        })
    }

    pub fn set_default_mode(&mut self, mode: Mode) {
        let deploy = self.deploy.get().cloned().unwrap_or_default();
        self.deploy = Section(Ok(Arc::new(Deploy {
            mode: Some(mode),
            ..deploy
        })));
    }

    /// Returns the mode of a service or graph: the one it runs in, else the one it asks for, else
    /// the cluster's default.
    pub fn mode_of(&self, object: &Value) -> Result<Mode, Obstacle> {
        match Mode::recorded(object).or_else(|| Mode::annotated(object)) {
            Some(mode) => Ok(mode),
            None => Ok(self.deploy.get()?.mode.unwrap_or(Mode::Standard)),
        }
    }

    /// Returns the mode that a graph runs in. Any mode but Standard counts as Knative, and makes a
    /// Knative Service.
    pub fn graph_mode_of(&self, graph: &Value) -> Result<Mode, Obstacle> {
        let mode = self.mode_of(graph)?;
        Ok(if mode == Mode::Standard {
            mode
        } else {
            Mode::Knative
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Json;
    use serde_json::json;

    fn load(data: Value, last: Option<&Config>) -> Config {
        let mut all = builtin::data(Mode::Standard);
        all.extend_with(&data);
        Config::load(&all, Site::default(), last)
    }

    #[test]
    fn the_built_in_config_is_sound() {
        assert_eq!(load(json!({}), None).faults, []);
    }

    #[test]
    fn keys_match_in_any_case_and_unknown_ones_are_ignored() {
        let text = "\u{feff}{\r\n\"DEFAULTDEPLOYMENTMODE\": \"Serverless\", \"x\": [1], \
                    \"deploymentRolloutStrategy\": null}";
        assert_eq!(
            load(json!({"deploy": text}), None)
                .deploy
                .get()
                .unwrap()
                .mode,
            Some(Mode::Knative)
        );
    }

    #[test]
    fn nothing_of_a_bad_section_acts() {
        let good = load(json!({}), None);
        let ingress = json!({
            "ingressGateway": "a/b",
            "ingressDomain": "new.example.org",
            "rawDeployment": {"pathMatchType": "Exact"},
        });
        let mut storage: Value = builtin::data(Mode::Standard)["storageInitializer"]
            .text()
            .parse()
            .unwrap();
        storage.extend_with(&json!({"image": "new", "ociInsecureRegistry": "yes"}));
        let data =
            json!({"ingress": ingress.to_string(), "storageInitializer": storage.to_string()});
        let next = load(data, Some(&good));
        let keys = Vec::from_iter(next.faults.iter().map(|fault| fault.key));
        assert_eq!(keys, ["ingress", "storageInitializer"]);
        assert_eq!(next.ingress.get().unwrap().ingress_domain, "example.com");
        assert_ne!(next.storage.get().unwrap().image, "new");
    }

    #[test]
    fn a_bad_section_keeps_its_last_value_and_names_the_place() {
        let good = load(
            json!({"deploy": r#"{"defaultDeploymentMode": "ModelMesh"}"#}),
            None,
        );
        for (text, place) in [
            (
                "{\n\"defaultDeploymentMode\": \"Standard\" \"x\": 1}",
                "line 2 column 37",
            ),
            ("{\"defaultDeploymentMode\": 3}", "defaultDeploymentMode"),
            (
                "{\"defaultDeploymentMode\": \"Raw\"}",
                "defaultDeploymentMode",
            ),
            ("{ # why\n}", "comment"),
            ("", "empty"),
        ] {
            let next = load(json!({"deploy": text}), Some(&good));
            assert_eq!(next.deploy.get().unwrap().mode, Some(Mode::ModelMesh));
            assert!(
                next.faults[0].key == "deploy" && next.faults[0].problem.contains(place),
                "{:?}",
                next.faults
            );
            let first = load(json!({"deploy": text}), None);
            assert!(first.deploy.get().is_err() && first.ingress.get().is_ok());
        }
    }
}
