//! Every service and graph, each in one line.

use super::service::{empty_if_hidden, visible};
use crate::{
    cluster::{ApiError, Client, discovery, target::escaped},
    config::features::Feature,
    install::{InstallError, Step},
    json::Json,
    kinds::{self, llm::view::LeaderWorkerSet, row::Parent},
    object::{
        Kind, Mode,
        view::{Deployment, InferenceService, Object},
    },
    plan::{
        hold::held_in,
        standing::{Stage, Standing},
    },
};
use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};

#[derive(Serialize)]
pub struct Line {
    pub namespace: String,
    pub kind: &'static str,
    pub name: String,
    pub mode: Option<&'static str>,
    pub runtime: Option<String>,
    /// The object's replica counts, or `None` if it has no workload or the user may not list its
    /// workloads.
    pub replicas: Option<Replicas>,
    pub ready: bool,
    pub rollout: Stage,
    pub reason: String,
    pub message: String,
    /// The workloads whose pod templates are held.
    pub held: Vec<String>,
    #[serde(skip)]
    pub is_broken: bool,
}

/// The replicas of all of an object's workloads together. A LeaderWorkerSet counts its groups.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Replicas {
    pub available: i64,
    pub wanted: i64,
}

pub struct Fleet {
    /// A line for each object, the broken ones first.
    pub lines: Vec<Line>,
    /// The kinds that the user may not list.
    pub hidden: Vec<Kind>,
}

impl Fleet {
    /// Reads the services and graphs in one namespace, or with `""` in all.
    pub async fn read(client: &Client, namespace: &str) -> Result<Fleet, InstallError> {
        let mut lines = Vec::new();
        let mut hidden = Vec::new();
        let features = discovery::features(client, false).await;
        for (kind, parent) in kinds::parents(features) {
            let mut found = Vec::new();
            let add = |object| found.push(line(kind, &object));
            let listing = client.each(kind, namespace, freshness(namespace), add);
            let (listed, replicas) =
                tokio::join!(listing, replicas(client, kind, parent, namespace));
            match listed {
                Err(ApiError::Forbidden(_)) if kind != Kind::InferenceService => hidden.push(kind),
                outcome => outcome.to(format!("list {}", kind.resource()))?,
            }
            let replicas = replicas?;
            for mut line in found {
                let key = (line.namespace.clone(), line.name.clone());
                line.replicas = replicas.get(&key).copied();
                lines.push(line);
            }
        }
        // An LLMInferenceServiceConfig is only listed while its deletion is held up.
        if features.has(Feature::Llm) {
            let configs = visible(client, Kind::LlmConfig, namespace, "").await?;
            let held = configs.iter().filter(|config| config.is_terminating());
            lines.extend(held.map(|config| line(Kind::LlmConfig, config)));
        }
        lines.sort_by_cached_key(|line| {
            let place = (line.namespace.clone(), line.name.clone());
            (!line.is_broken, line.rollout, place)
        });
        Ok(Fleet { lines, hidden })
    }

    pub fn is_healthy(&self) -> bool {
        self.lines.iter().all(|line| !line.is_broken)
    }

    pub fn count_by_reason(&self) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        for line in self.lines.iter().filter(|line| !line.reason.is_empty()) {
            *counts.entry(line.reason.as_str()).or_default() += 1;
        }
        counts
    }
}

/// Returns the query that lists a whole cluster from the API server's cache. Some API servers would
/// otherwise decode it all from etcd, which takes several times as long.
fn freshness(namespace: &str) -> &'static str {
    match namespace {
        "" => "resourceVersion=0",
        _ => "",
    }
}

/// Sums the replicas of workloads, by the namespace and the name of their parent. Knative's
/// Deployments count, since they have the parent's label too.
async fn replicas(
    client: &Client,
    kind: Kind,
    parent: &Parent,
    namespace: &str,
) -> Result<HashMap<(String, String), Replicas>, InstallError> {
    let selector = kind.child_selector().unwrap_or_default();
    let query = format!(
        "labelSelector={}&{}",
        escaped(selector),
        freshness(namespace)
    );
    let mut all = HashMap::<_, Replicas>::new();
    let workloads = [Kind::Deployment, Kind::LeaderWorkerSet].into_iter();
    for workload in workloads.filter(|it| parent.children.contains(it)) {
        let count = |live: Value| {
            let name = kind.parent_in(Object::of(&live).labels().json());
            let key = (
                live.namespace().to_owned(),
                name.unwrap_or_default().to_owned(),
            );
            let sum = all.entry(key).or_default();
            sum.available += match workload {
                Kind::Deployment => Deployment::of(&live).available(),
                _ => LeaderWorkerSet::of(&live)
                    .status()
                    .ready()
                    .get()
                    .unwrap_or(0),
            };
            sum.wanted += Deployment::of(&live).wanted();
        };
        let listed = client.each(workload, namespace, &query, count).await;
        empty_if_hidden(workload, listed)?;
    }
    Ok(all)
}

fn line(kind: Kind, object: &Value) -> Line {
    let status = InferenceService::of(object).status();
    let runtime = status.serving_runtime_name().filled();
    let runtime = runtime.or(status.cluster_serving_runtime_name().filled());
    let standing = Standing::of(object);
    let headline = standing.headline().clone();
    Line {
        namespace: object.namespace().to_owned(),
        kind: kind.name(),
        name: object.name().to_owned(),
        mode: if kind.is_of_llm() {
            None
        } else {
            mode(object).map(Mode::as_str)
        },
        runtime: runtime.map(str::to_owned),
        replicas: None,
        ready: standing.ready.is_true(),
        rollout: standing.stage(),
        reason: headline.reason,
        message: headline.message,
        held: held_in(object).map(str::to_owned).collect(),
        is_broken: standing.is_broken(),
    }
}

/// Returns the mode that a service or a graph runs in. A graph's status records no mode, but it has
/// the `RoutesReady` condition only in Knative mode.
fn mode(object: &Value) -> Option<Mode> {
    let status = InferenceService::of(object).status();
    let by_conditions = || match status.condition("RoutesReady") {
        Some(_) => Some(Mode::Knative),
        None => status.url().is_set().then_some(Mode::Standard),
    };
    let stated = Mode::recorded(object).or(Mode::annotated(object));
    stated.or_else(by_conditions)
}
