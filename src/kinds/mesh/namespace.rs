//! The plan for a namespace: the Service, a Deployment for each runtime, and the type constraints
//! that they mount.

use super::{
    model::Model,
    pod::{Pod, downloads},
    runtime::{self, Labels, Scaling, is_reserved_volume},
    served::{NOT_SERVED, check_served},
};
use crate::{
    config::mesh::Mesh,
    facts::{runtime::Runtime, secret::Secret},
    json::{Json, union, without},
    object::{FieldPath, Findings, Kind, Obstacle, keys, names},
    plan::{Context, Observed, Plan, Verdict, marks},
    text::quoted,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use std::{collections::BTreeSet, sync::Arc};

const MONITOR: &str = "modelmesh-metrics-monitor";
/// No pod has this label, so a model of a type that is not listed is placed nowhere.
pub const NO_RUNTIME: &str = "_no_runtime";

/// What the models of a namespace ask of it.
pub struct Demand<'a> {
    pub models: &'a [Arc<Model>],
    /// The runtimes that have had no model for the whole grace period.
    pub expired: &'a BTreeSet<String>,
}

/// What a model needs to know of its namespace.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// Why nothing can run here, or why usher cannot tell.
    pub obstacle: Option<Obstacle>,
    pub runtimes: Vec<Offer>,
    /// What keeps every runtime from serving.
    pub trouble: Option<String>,
    /// For gRPC, and for REST if the proxy is on.
    pub urls: (String, String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub name: String,
    pub deployment: String,
    pub labels: Labels,
    /// What keeps it from having pods.
    pub trouble: Option<String>,
}

#[derive(Debug, Default)]
pub struct Outline {
    pub plan: Plan,
    pub view: View,
    /// `tc-config`. It and the copy of the etcd secret exist while there is a runtime.
    pub constraints: Option<Value>,
}

struct Planner<'a> {
    namespace: &'a str,
    demand: &'a Demand<'a>,
    observed: &'a Observed,
    mesh: &'a Mesh,
    cx: Context<'a>,
    outline: Outline,
}

pub fn plan(namespace: &str, demand: &Demand<'_>, observed: &Observed, cx: Context<'_>) -> Outline {
    let planned = check_served(namespace, cx).and_then(|()| {
        let mut planner = Planner {
            namespace,
            demand,
            observed,
            mesh: cx.config.mesh()?,
            cx,
            outline: Outline::default(),
        };
        planner.service();
        planner.runtimes().map(|()| planner.outline)
    });
    planned.unwrap_or_else(|obstacle| {
        let mut plan = Plan::default();
        if obstacle.reason != NOT_SERVED {
            plan.hold_all(observed);
            plan.obstacle = Some(obstacle.clone());
        }
        Outline {
            plan,
            view: View {
                obstacle: Some(obstacle),
                ..View::default()
            },
            constraints: None,
        }
    })
}

fn common_labels() -> Value {
    [
        "app.kubernetes.io/instance",
        keys::MANAGED_BY,
        "app.kubernetes.io/name",
    ]
    .into_iter()
    .map(|key| (key, keys::MESH_CONTROLLER))
    .collect()
}

impl Planner<'_> {
    /// `owner` is a kind, a name and a uid. It blocks no deletion, which would need more rights.
    fn object(
        &self,
        kind: Kind,
        name: &str,
        labels: &Value,
        owner: Option<(Kind, &str, &Value)>,
    ) -> Value {
        let mut metadata = json!({"name": name, "namespace": self.namespace, "labels": labels});
        let reference = |(kind, name, uid): (Kind, &str, &Value)| {
            json!([
                {
                    "apiVersion": kind.api_version(),
                    "kind": kind.name(),
                    "name": name,
                    "uid": uid,
                    "controller": true,
                },
            ])
        };
        metadata.set_some("ownerReferences", owner.map(reference));
        json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": metadata})
    }

    fn want(&mut self, kind: Kind, child: Value) -> Option<String> {
        self.outline
            .plan
            .want(vec![(kind, child)], self.observed, self.cx)
            .map(|failure| failure.message)
    }

    fn service(&mut self) {
        let mesh = self.mesh;
        let namespace = self.namespace;
        let host = format!("{}.{namespace}", mesh.service);
        let rest = mesh.rest_port.map(|port| {
            format!(
                "http{}://{host}:{port}",
                if mesh.tls_secret.is_empty() { "" } else { "s" }
            )
        });
        self.outline.view.urls = (
            format!("grpc://{host}:{}", mesh.port),
            rest.unwrap_or_default(),
        );

        // An address cannot be changed, so the Service is pruned and then made anew.
        let live = self.observed.get(Kind::Service, &mesh.service);
        if live.is_some_and(|live| {
            live["spec"]["clusterIP"]
                .filled()
                .is_some_and(|address| (address == "None") != mesh.headless)
        }) {
            return;
        }
        let selector = json!({keys::MESH_SERVICE: mesh.service});
        let labels = union(&[&common_labels(), &selector]);
        let home = self.cx.facts.object(Kind::Namespace, "", namespace);
        let mut service = self.object(
            Kind::Service,
            &mesh.service,
            &labels,
            home.known()
                .map(|home| (Kind::Namespace, namespace, &home["metadata"]["uid"])),
        );
        let ports = [
            ("grpc", Some(mesh.port)),
            ("http", mesh.rest_port),
            ("prometheus", mesh.metrics.as_ref().map(|(port, _)| *port)),
        ];
        let ports = ports.iter().filter_map(|(name, port)| {
            Some(json!({"name": name, "port": (*port)?, "targetPort": name, "protocol": "TCP"}))
        });
        service.set(
            "spec",
            json!({"selector": selector, "ports": ports.collect::<Value>()}),
        );
        service
            .at("spec")
            .set_some("clusterIP", mesh.headless.then_some("None"));
        self.outline.view.trouble = self.want(Kind::Service, service);

        if let (Some(live), Some((_, scheme)), true) = (live, &mesh.metrics, mesh.monitored) {
            let mut monitor = self.object(
                Kind::ServiceMonitor,
                MONITOR,
                &labels,
                Some((Kind::Service, &mesh.service, &live["metadata"]["uid"])),
            );
            let endpoint = json!({
                "port": "prometheus",
                "interval": "30s",
                "scheme": scheme,
                "tlsConfig": {"insecureSkipVerify": true},
            });
            monitor.set(
                "spec",
                json!({
                    "selector": {"matchLabels": selector},
                    "namespaceSelector": {"matchNames": [namespace]},
                    "endpoints": [endpoint],
                }),
            );
            // Models run as well without it.
            self.want(Kind::ServiceMonitor, monitor);
        }
    }

    fn runtimes(&mut self) -> Result<(), Obstacle> {
        let mesh = self.mesh;
        let facts = self.cx.facts;
        facts.catalog().runtimes.certain()?;
        facts.catalog().cluster_runtimes.certain()?;
        facts.catalog().check_read(self.namespace, None)?;
        let runtimes = runtime::in_namespace(facts.catalog(), self.namespace);
        if runtimes.is_empty() {
            return Ok(());
        }
        let secrets =
            [&mesh.storage_secret, &mesh.tls_secret].map(|name| facts.secret(self.namespace, name));
        let storage = secrets[0].certain()?;
        let tls = secrets[1]
            .certain()?
            .filter(|_| !mesh.tls_secret.is_empty());
        let storage = storage.map(|secret| &**secret);
        let tls = tls.map(|secret| &**secret);
        for runtime in runtimes {
            let offer = self.offer(runtime, storage, tls)?;
            self.outline.view.runtimes.push(offer);
        }
        let mut map = self.object(
            Kind::ConfigMap,
            keys::MESH_CONSTRAINTS_MAP,
            &common_labels(),
            None,
        );
        map.set("binaryData", constraints(&self.outline.view.runtimes));
        self.outline.constraints = Some(map);
        Ok(())
    }

    /// Plans the children of one runtime, and says what it offers.
    fn offer(
        &mut self,
        runtime: &Runtime,
        storage: Option<&Secret>,
        tls: Option<&Secret>,
    ) -> Result<Offer, Obstacle> {
        let mesh = self.mesh;
        let labels = Labels::of(runtime, mesh);
        let deployment = format!("{}-{}", mesh.service, runtime.name);
        let all = self.demand.models.iter().map(|model| &**model);
        let models: Vec<&Model> = all.filter(|model| labels.take(&model.model_type)).collect();
        let claims = self.claims(runtime, &models, storage)?;
        let lacks_tls = tls.is_none() && !mesh.tls_secret.is_empty();
        let mut trouble = fault(runtime, mesh).or(lacks_tls.then(|| missing(&mesh.tls_secret)));
        if trouble.is_some() {
            let held = [Kind::Deployment, Kind::Autoscaler].map(|kind| (kind, deployment.clone()));
            self.outline.plan.held.extend(held);
        } else {
            trouble = self.workload(
                &deployment,
                &Pod {
                    runtime,
                    mesh,
                    claims,
                    tls,
                },
                &models,
            );
        }
        let lacks_storage = storage.is_none() && downloads(&runtime.spec);
        Ok(Offer {
            name: runtime.name.clone(),
            deployment,
            labels,
            trouble: trouble.or(lacks_storage.then(|| missing(&mesh.storage_secret))),
        })
    }

    /// The claims that a runtime's pods mount: the storage secret's, and where that is allowed the
    /// models' own.
    fn claims<'c>(
        &self,
        runtime: &Runtime,
        models: &[&'c Model],
        storage: Option<&'c Secret>,
    ) -> Result<BTreeSet<&'c str>, Obstacle> {
        let mut claims: BTreeSet<&str> = storage.into_iter().flat_map(Secret::claims).collect();
        let asked: BTreeSet<&str> = models
            .iter()
            .filter_map(|model| model.claim())
            .filter(|_| self.mesh.any_claim)
            .collect();
        // Ask for all before judging any, so that the shell can fetch them together.
        let ask = |claim: &&str| self.cx.facts.object(Kind::Claim, self.namespace, claim);
        let answers: Vec<_> = asked.iter().map(ask).collect();
        for (claim, found) in asked.into_iter().zip(answers) {
            claims.extend(found.certain()?.map(|_| claim));
        }
        // One name that cannot be a volume's must not cost the other models their pods.
        claims.retain(|claim| {
            names::is_dns_label(claim)
                && !is_reserved_volume(claim)
                && runtime.spec["volumes"].named(claim).is_none()
        });
        Ok(claims)
    }

    /// Returns what keeps the Deployment from having pods.
    fn workload(&mut self, name: &str, pod: &Pod<'_>, models: &[&Model]) -> Option<String> {
        let runtime = pod.runtime;
        let live = self.observed.get(Kind::Deployment, name);
        let running = live.is_some_and(|live| live["spec"]["replicas"] != 0);
        let needed = self.mesh.grace_seconds.is_none()
            || !models.is_empty()
            || (running && !self.demand.expired.contains(&runtime.name));
        let fixed = if needed {
            runtime.spec["replicas"]
                .as_i64()
                .unwrap_or(self.mesh.replicas)
        } else {
            0
        };
        let scaling = Scaling::of(&runtime.metadata["annotations"]).filter(|_| fixed > 0);
        let replicas = match &scaling {
            Some(scaling) => (!running).then_some(scaling.min),
            None => Some(fixed),
        };

        let mut trouble = self.want(Kind::Deployment, self.deployment(name, pod, replicas));
        if let Some(scaling) = scaling {
            let autoscaler = self.autoscaler(name, runtime, &scaling);
            trouble = trouble.or(self.want(Kind::Autoscaler, autoscaler));
        }
        let refused = live
            .and_then(|live| Verdict::find(&live["status"], "ReplicaFailure"))
            .filter(Verdict::is_true);
        trouble.or(refused.map(|failure| format!("The Deployment {name}: {}", failure.message)))
    }

    fn deployment(&self, name: &str, pod: &Pod<'_>, replicas: Option<i64>) -> Value {
        let mesh = self.mesh;
        let runtime = pod.runtime;
        let selector = json!({keys::MESH_SERVICE: mesh.service, "name": name});
        let labels = union(&[&common_labels(), &selector]);
        let scraping = mesh.metrics.as_ref().map(|(port, scheme)| {
            json!({
                "prometheus.io/scrape": "true",
                "prometheus.io/path": "/metrics",
                "prometheus.io/port": port.to_string(),
                "prometheus.io/scheme": scheme,
            })
        });
        let mut template = json!({"spec": pod.spec()});
        let pod_labels = union(&[&labels, &mesh.labels, &runtime.spec["labels"], &selector]);
        let annotations = union(&[
            &scraping.unwrap_or_default(),
            &mesh.annotations,
            &runtime.spec["annotations"],
        ]);
        marks(template.at("metadata"), &pod_labels, &annotations);
        let strategy = json!({
            "type": "RollingUpdate",
            "rollingUpdate": {"maxSurge": "75%", "maxUnavailable": "15%"},
        });
        let mut spec = json!({
            "selector": {"matchLabels": selector},
            "strategy": strategy,
            "template": template,
        });
        spec.set_some("replicas", replicas);
        let mut deployment = self.object(Kind::Deployment, name, &labels, Some(as_owner(runtime)));
        deployment.set("spec", spec);
        deployment
    }

    fn autoscaler(&self, name: &str, runtime: &Runtime, scaling: &Scaling<'_>) -> Value {
        let identity = json!({keys::SERVICE: runtime.name, keys::COMPONENT: "predictor"});
        let labels = union(&[&runtime.metadata["labels"], &identity]);
        let annotations = without(&runtime.metadata["annotations"], &[keys::LAST_APPLIED]);
        let mut autoscaler = self.object(Kind::Autoscaler, name, &labels, Some(as_owner(runtime)));
        marks(autoscaler.at("metadata"), &labels, &annotations);
        let target = json!({"type": "Utilization", "averageUtilization": scaling.target});
        let metric = json!({"name": scaling.metric, "target": target});
        let spec = json!({
            "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name},
            "minReplicas": scaling.min,
            "maxReplicas": scaling.max.max(scaling.min),
            "metrics": [{"type": "Resource", "resource": metric}],
            "behavior": {},
        });
        autoscaler.set("spec", spec);
        autoscaler
    }
}

fn as_owner(runtime: &Runtime) -> (Kind, &str, &Value) {
    let kind = if runtime.cluster_wide {
        Kind::ClusterServingRuntime
    } else {
        Kind::ServingRuntime
    };
    (kind, &runtime.name, &runtime.metadata["uid"])
}

fn missing(secret: &str) -> String {
    format!(
        "The pods mount the Secret {}, which does not exist in this namespace; create it",
        quoted(secret)
    )
}

fn fault(runtime: &Runtime, mesh: &Mesh) -> Option<String> {
    let mut findings = Findings::default();
    runtime::check_spec(&runtime.spec, mesh, &mut findings);
    findings.iter().next().map(|finding| {
        format!(
            "The runtime {} cannot run: {finding}",
            quoted(&runtime.name)
        )
    })
}

/// Which pods may take which type of model, and where in a request the mesh finds the model's name.
fn constraints(offers: &[Offer]) -> Value {
    let mut types = json!({"_default": {"required": [NO_RUNTIME]}});
    for Offer { labels, .. } in offers {
        let pairs = labels.starting("mt:").flat_map(|format| {
            labels
                .starting("pv:")
                .map(move |protocol| vec![format.as_str(), protocol])
        });
        for required in labels
            .starting("rt:")
            .chain(labels.starting("mt:"))
            .map(|label| vec![label.as_str()])
            .chain(pairs)
        {
            types.set(&required.join("|"), json!({"required": required}));
        }
    }
    let methods: [(&str, &[u8]); 4] = [
        ("inference.GRPCInferenceService/ModelInfer", &[1]),
        ("inference.GRPCInferenceService/ModelMetadata", &[1]),
        (
            "org.pytorch.serve.grpc.inference.InferenceAPIsService/Predictions",
            &[1],
        ),
        ("tensorflow.serving.PredictionService/Predict", &[1, 1]),
    ];
    let methods: Value = methods
        .iter()
        .map(|(method, path)| (*method, json!({"vModelId": true, "idExtractionPath": path})))
        .collect();
    let documents = [
        ("type_constraints", types),
        (
            "dataplane_api_config",
            json!({"allowOtherRpcs": true, "rpcConfigs": methods}),
        ),
    ];
    documents
        .iter()
        .map(|(key, document)| (*key, STANDARD.encode(document.to_string())))
        .collect()
}

impl View {
    /// For work that must not go ahead on half a picture.
    pub fn unknown(why: &str) -> View {
        View {
            obstacle: Some(Obstacle::new(
                Obstacle::UNKNOWN_FACT,
                FieldPath::new("spec"),
                why,
            )),
            ..View::default()
        }
    }

    pub fn troubles(&self) -> BTreeSet<&String> {
        self.trouble
            .iter()
            .chain(
                self.runtimes
                    .iter()
                    .filter_map(|offer| offer.trouble.as_ref()),
            )
            .collect()
    }

    /// Whether a runtime that one of these models waits for cannot have pods.
    pub fn takers_in_trouble(&self, models: &[Arc<Model>]) -> bool {
        models
            .iter()
            .flat_map(|model| self.takers(model))
            .any(|offer| offer.trouble.is_some())
    }

    pub fn takers<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = &'a Offer> {
        self.runtimes
            .iter()
            .filter(|offer| offer.labels.take(&model.model_type))
    }
}

/// The ready addresses of the Service's Endpoints, with their gRPC port.
pub fn addresses(endpoints: &Value) -> Vec<String> {
    let each = endpoints["subsets"].items().iter().flat_map(|subset| {
        let port = subset["ports"].named("grpc").map(|port| &port["port"]);
        subset["addresses"]
            .items()
            .iter()
            .filter_map(move |address| match address["ip"].text() {
                ip if ip.contains(':') => Some(format!("[{ip}]:{}", port?)),
                ip => Some(format!("{ip}:{}", port?)),
            })
    });
    each.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_ready_addresses_are_called_and_on_their_grpc_port() {
        let ports = json!([{"name": "http", "port": 8008}, {"name": "grpc", "port": 8033}]);
        let ready = json!({
            "addresses": [{"ip": "192.0.2.1"}, {"ip": "2001:db8::1"}],
            "notReadyAddresses": [{"ip": "192.0.2.2"}],
            "ports": ports,
        });
        let endpoints = json!({"subsets": [ready, {"addresses": [{"ip": "192.0.2.3"}]}]});
        assert_eq!(
            addresses(&endpoints),
            ["192.0.2.1:8033", "[2001:db8::1]:8033"]
        );
    }
}
