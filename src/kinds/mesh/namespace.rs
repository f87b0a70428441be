//! The plan for a namespace: the Service, a Deployment for each runtime, and the type constraints
//! that they mount.

use super::{
    constraints,
    model::Model,
    overview::{Offer, Overview},
    pod::{MeshPod, downloads},
    rules::runtime::check_spec,
    runtime::{self, Labels, Scaling, is_reserved_volume},
    served::check_served,
};
use crate::{
    config::mesh::Mesh,
    facts::{runtime::Runtime, secret::Secret},
    json::{
        Json,
        size::{Budget, Size},
        union, without,
    },
    object::{
        Findings, Kind, Obstacle, keys, names, reasons,
        view::{Deployment, Object, Service, Text},
    },
    plan::{Context, Observed, Plan, Verdict, marks},
    text::quoted,
    workload::hpa,
};
use serde_json::{Value, json};
use std::{collections::BTreeSet, sync::Arc};

const MONITOR: &str = "modelmesh-metrics-monitor";

/// The inputs that decide which of a namespace's runtimes need pods: its models, and the runtimes
/// that have been idle too long.
pub struct Demand<'a> {
    pub models: &'a [Arc<Model>],
    /// The runtimes that have had no model for the whole grace period.
    pub expired: &'a BTreeSet<String>,
}

#[derive(Debug, Default)]
pub struct NamespacePlan {
    pub plan: Plan,
    pub view: Overview,
    /// The ConfigMap `tc-config`. It and the copy of the etcd Secret exist while the namespace has
    /// a runtime.
    pub constraints: Option<Value>,
}

struct Planner<'a> {
    budget: Budget,
    namespace: &'a str,
    demand: &'a Demand<'a>,
    observed: &'a Observed,
    mesh: &'a Mesh,
    cx: Context<'a>,
    result: NamespacePlan,
}

pub fn plan(
    namespace: &str,
    demand: &Demand<'_>,
    observed: &Observed,
    cx: Context<'_>,
) -> NamespacePlan {
    let planned = check_served(namespace, cx).and_then(|()| {
        let mut planner = Planner {
            budget: Budget::new(Size::OBJECT),
            namespace,
            demand,
            observed,
            mesh: cx.config.mesh()?,
            cx,
            result: NamespacePlan::default(),
        };
        planner.service();
        planner.runtimes().map(|()| planner.result)
    });
    planned.unwrap_or_else(|obstacle| {
        let mut plan = Plan::default();
        if obstacle.reason != reasons::NAMESPACE_NOT_SERVED {
            plan.hold_all(observed);
            plan.obstacle = Some(obstacle.clone());
        }
        NamespacePlan {
            plan,
            view: Overview {
                obstacle: Some(obstacle),
                ..Overview::default()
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
    /// Builds an object with only its type and metadata. `owner` is a kind, a name and a uid. The
    /// reference does not set `blockOwnerDeletion`, which would need more rights.
    fn object(
        &self,
        kind: Kind,
        name: &str,
        labels: &Value,
        owner: Option<(Kind, &str, Text<'_>)>,
    ) -> Value {
        let mut metadata = json!({"name": name, "namespace": self.namespace, "labels": labels});
        let reference = |(kind, name, uid): (Kind, &str, Text<'_>)| {
            json!([
                {
                    "apiVersion": kind.api_version(),
                    "kind": kind.name(),
                    "name": name,
                    "uid": uid.get(),
                    "controller": true,
                },
            ])
        };
        metadata.set_some("ownerReferences", owner.map(reference));
        json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": metadata})
    }

    fn want(&mut self, kind: Kind, child: Value) -> Option<String> {
        self.result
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
        self.result.view.urls = (
            format!("grpc://{host}:{}", mesh.port),
            rest.unwrap_or_default(),
        );

        // `clusterIP` cannot change, so to become or stop being headless the Service is pruned and
        // then made anew.
        let live = self.observed.get(Kind::Service, &mesh.service);
        if live.is_some_and(|live| {
            Service::of(live)
                .spec()
                .cluster_ip()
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
            home.known().map(|home| {
                (
                    Kind::Namespace,
                    namespace,
                    Object::of(home).metadata().uid(),
                )
            }),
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
        self.result.view.trouble = self.want(Kind::Service, service);

        if let Some(live) = live
            && mesh.monitored
        {
            self.monitor(live, &labels, &selector);
        }
    }

    fn monitor(&mut self, service: &Value, labels: &Value, selector: &Value) {
        let Some((_, scheme)) = &self.mesh.metrics else {
            return;
        };
        let uid = Object::of(service).metadata().uid();
        let owner = Some((Kind::Service, self.mesh.service.as_str(), uid));
        let mut monitor = self.object(Kind::ServiceMonitor, MONITOR, labels, owner);
        let endpoint = json!({
            "port": "prometheus",
            "interval": "30s",
            "scheme": scheme,
            "tlsConfig": {"insecureSkipVerify": true},
        });
        let spec = json!({
            "selector": {"matchLabels": selector},
            "namespaceSelector": {"matchNames": [self.namespace]},
            "endpoints": [endpoint],
        });
        monitor.set("spec", spec);
        // A failure is ignored, since models run as well without the ServiceMonitor.
        self.want(Kind::ServiceMonitor, monitor);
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
        let tls = if mesh.tls_secret.is_empty() {
            None
        } else {
            secrets[1].certain()?
        };
        let storage = storage.map(|secret| &**secret);
        let tls = tls.map(|secret| &**secret);
        for runtime in runtimes {
            let offer = self.offer(runtime, storage, tls)?;
            self.result.view.runtimes.push(offer);
        }
        let mut map = self.object(
            Kind::ConfigMap,
            keys::MESH_CONSTRAINTS_MAP,
            &common_labels(),
            None,
        );
        map.set(
            "binaryData",
            constraints::documents(&self.result.view.runtimes),
        );
        self.result.constraints = Some(map);
        Ok(())
    }

    /// Plans the children of one runtime. Returns the runtime's entry in the namespace's overview:
    /// its labels, and any reason why it cannot have pods.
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
        trouble = trouble.or_else(|| self.pay_for(runtime, &claims).err());
        if trouble.is_some() {
            let held = [Kind::Deployment, Kind::Hpa].map(|kind| (kind, deployment.clone()));
            self.result.plan.held.extend(held);
        } else {
            trouble = self.workload(
                &deployment,
                &MeshPod {
                    runtime,
                    mesh,
                    claims,
                    tls,
                },
                &models,
            );
        }
        let lacks_storage = storage.is_none() && downloads(runtime.view());
        Ok(Offer {
            name: runtime.name.clone(),
            deployment,
            labels,
            trouble: trouble.or(lacks_storage.then(|| missing(&mesh.storage_secret))),
        })
    }

    /// Deducts the size of a runtime's pod template from the budget. The runtimes of a namespace
    /// share one budget, since every container of every runtime mounts every PersistentVolumeClaim.
    fn pay_for(&mut self, runtime: &Runtime, claims: &BTreeSet<&str>) -> Result<(), String> {
        const MOUNT: Size = Size {
            values: 4,
            maps: 1,
            bytes: 200,
        };
        const REST_OF_POD: Size = Size {
            values: 400,
            maps: 80,
            bytes: 8 << 10,
        };
        let mounts = claims.len() * (runtime.view().containers().len() + 3);
        let size = Size::of(runtime.view().json()) + MOUNT * mounts + REST_OF_POD;
        self.budget.spend(size).map_err(|excess| {
            format!("The pods of this namespace's runtimes would hold {excess}; use fewer runtimes or claims")
        })
    }

    /// Returns the PersistentVolumeClaims that a runtime's pods mount: the PVCs that the storage
    /// Secret names, and also the PVCs that the models name, if the config allows models to use any
    /// PVC.
    fn claims<'c>(
        &self,
        runtime: &Runtime,
        models: &[&'c Model],
        storage: Option<&'c Secret>,
    ) -> Result<BTreeSet<&'c str>, Obstacle> {
        let mut claims: BTreeSet<&str> = storage.into_iter().flat_map(Secret::claims).collect();
        let mut asked = BTreeSet::new();
        if self.mesh.any_claim {
            asked.extend(models.iter().filter_map(|model| model.claim()));
        }
        // Ask for all before judging any, so that the shell can fetch them together.
        let ask = |claim: &&str| self.cx.facts.object(Kind::Pvc, self.namespace, claim);
        let answers: Vec<_> = asked.iter().map(ask).collect();
        for (claim, found) in asked.into_iter().zip(answers) {
            claims.extend(found.certain()?.map(|_| claim));
        }
        // One name that cannot be a volume's must not cost the other models their pods.
        claims.retain(|claim| {
            names::is_dns_label(claim)
                && !is_reserved_volume(claim)
                && runtime.view().volumes().named(claim).is_none()
        });
        Ok(claims)
    }

    /// Plans a runtime's Deployment and HPA, and returns what keeps the Deployment from having
    /// pods.
    fn workload(&mut self, name: &str, pod: &MeshPod<'_>, models: &[&Model]) -> Option<String> {
        let runtime = pod.runtime;
        let live = self.observed.get(Kind::Deployment, name);
        let running = live.is_some_and(|live| !Deployment::of(live).is_scaled_to_zero());
        let needed = self.mesh.grace_seconds.is_none()
            || !models.is_empty()
            || (running && !self.demand.expired.contains(&runtime.name));
        let fixed = if needed {
            runtime
                .view()
                .replicas()
                .get()
                .unwrap_or(self.mesh.replicas)
        } else {
            0
        };
        let scaling = if fixed > 0 {
            Scaling::of(runtime.metadata().annotations().json())
        } else {
            None
        };
        let replicas = match &scaling {
            Some(scaling) => (!running).then_some(scaling.min),
            None => Some(fixed),
        };

        let mut trouble = self.want(Kind::Deployment, self.deployment(name, pod, replicas));
        if let Some(scaling) = scaling {
            let autoscaler = self.autoscaler(name, runtime, &scaling);
            trouble = trouble.or(self.want(Kind::Hpa, autoscaler));
        }
        let refused = live
            .and_then(|live| Verdict::find(Object::of(live).status().json(), "ReplicaFailure"))
            .filter(Verdict::is_true);
        trouble.or(refused.map(|failure| format!("The Deployment {name}: {}", failure.message)))
    }

    fn deployment(&self, name: &str, pod: &MeshPod<'_>, replicas: Option<i64>) -> Value {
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
        let pod_labels = union(&[
            &labels,
            &mesh.labels,
            runtime.view().labels().json(),
            &selector,
        ]);
        let annotations = union(&[
            &scraping.unwrap_or_default(),
            &mesh.annotations,
            runtime.view().annotations().json(),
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
        let labels = union(&[runtime.metadata().labels().json(), &identity]);
        let annotations = without(
            runtime.metadata().annotations().json(),
            &[keys::LAST_APPLIED],
        );
        let mut autoscaler = self.object(Kind::Hpa, name, &labels, Some(as_owner(runtime)));
        marks(autoscaler.at("metadata"), &labels, &annotations);
        let spec = json!({
            "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name},
            "minReplicas": scaling.min,
            "maxReplicas": scaling.max.max(scaling.min),
            "metrics": [hpa::utilization(scaling.metric, scaling.target)],
            "behavior": {},
        });
        autoscaler.set("spec", spec);
        autoscaler
    }
}

fn as_owner(runtime: &Runtime) -> (Kind, &str, Text<'_>) {
    let kind = if runtime.cluster_wide {
        Kind::ClusterServingRuntime
    } else {
        Kind::ServingRuntime
    };
    (kind, &runtime.name, runtime.metadata().uid())
}

fn missing(secret: &str) -> String {
    format!(
        "The pods mount the Secret {}, which does not exist in this namespace; create it",
        quoted(secret)
    )
}

fn fault(runtime: &Runtime, mesh: &Mesh) -> Option<String> {
    let mut findings = Findings::default();
    check_spec(&runtime.spec, mesh, &mut findings);
    findings.iter().next().map(|finding| {
        format!(
            "The runtime {} cannot run: {finding}",
            quoted(&runtime.name)
        )
    })
}
