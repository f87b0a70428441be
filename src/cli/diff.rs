//! `usher diff`: the controller's plans, compared with the cluster and never written.

use super::{
    connect::{self, Connection},
    files, flags,
    output::{counted, print, remark},
};
use crate::{
    cluster::{self, Client, Cluster, Target, store::Health},
    config::{Config, features::Features},
    controller::{self, observe},
    inject,
    install::describe,
    json::Json,
    kinds::{
        self, Link,
        mesh::{
            etcd::same_documents,
            namespace::{self, Demand},
        },
        row::Parent,
    },
    manifest::to_yaml,
    object::{
        Kind, keys,
        view::{KeyValues, Object},
    },
    offline::Inputs,
    plan::{
        ChildKind, Context, Observed, Plan,
        drift::{self, Rewrites},
    },
    text::printable,
};
use anyhow::{Context as _, anyhow, bail};
use serde_json::Value;
use std::{collections::BTreeSet, path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct Diff {
    /// Only this namespace [default: all]
    #[arg(short, long, value_parser = flags::namespace)]
    namespace: Option<String>,

    /// Preview this inferenceservice-config or model-serving-config ConfigMap in place of the
    /// cluster's
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// The namespace of the cluster's config [default: the only one that has one, else kserve]
    #[arg(long, value_parser = flags::namespace, value_name = "NAMESPACE")]
    home: Option<String>,

    /// Include what ModelMesh mode would change
    #[arg(long)]
    modelmesh: bool,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Default)]
struct Changes {
    text: String,
    count: usize,
    restarts: Vec<String>,
}

impl Changes {
    /// `before` is null for a new child, and `after` for one that would be deleted.
    fn add(&mut self, kind: Kind, before: &Value, after: &Value) {
        if before.is_set() && drift::restarts_pods(kind, before, after) {
            let fate = if after.is_set() {
                "restart its pods"
            } else {
                "be deleted"
            };
            self.restarts
                .push(format!("{} would {fate}", describe(kind, before)));
        }
        self.show(kind, before, after);
    }

    /// Only the API server knows all its defaults and hooks, so it is asked before a restart is
    /// claimed.
    async fn update(&mut self, client: &Client, kind: Kind, live: &Value, merged: &Value) {
        if !drift::restarts_pods(kind, live, merged) {
            return self.show(kind, live, merged);
        }
        match client.try_replace(kind, merged).await {
            Ok(stored) => self.add(kind, live, &stored),
            Err(error) => {
                let doubt = format!(
                    "{} may restart its pods; a dry run could not confirm it: {error}",
                    describe(kind, live)
                );
                self.restarts.push(doubt);
                self.show(kind, live, merged);
            }
        }
    }

    fn show(&mut self, kind: Kind, before: &Value, after: &Value) {
        let essence = |object: &Value| {
            let mut object = object.clone();
            object.unset("status");
            if let Some(metadata) = object.get_mut("metadata") {
                metadata.unset("managedFields");
                metadata.unset("generation");
            }
            object
        };
        if essence(before) == essence(after) {
            return;
        }
        let shown = |object: &Value| {
            let mut object = essence(object);
            inject::conceal(&mut object);
            to_yaml(object.is_set().then_some(&object))
                .trim_start_matches("---\n")
                .to_owned()
        };
        let subject = if before.is_set() { before } else { after };
        let old = shown(before);
        let new = shown(after);
        let path = format!(
            "{}/{}/{}",
            subject.namespace(),
            kind.resource(),
            subject.name()
        );
        self.text += &similar::TextDiff::from_lines(&old, &new)
            .unified_diff()
            .header(&format!("live/{path}"), &format!("usher/{path}"))
            .to_string();
        self.count += 1;
    }
}

impl Diff {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let (client, _) = self.connection.open().await?;
        let features = Features {
            mesh: self.modelmesh,
        };
        let mut kinds = [cluster::FOR_ADMISSION, &cluster::for_reconciling(features)].concat();
        kinds.retain(|kind| *kind != Kind::Pod);
        let cluster = connect::survey(&client, self.home.as_deref(), features, &kinds).await?;
        for store in kinds
            .iter()
            .flat_map(|kind| cluster.stores(*kind))
            .filter(|store| store.standing().known().is_none())
        {
            if store.health() != Health::NotServed {
                bail!(
                    "cannot list {} in every namespace, so the comparison would be incomplete",
                    store.kind.resource()
                );
            }
        }
        let config = self.config(&cluster)?;
        let mut changes = Changes::default();
        for (kind, parent) in kinds::parents(features) {
            for entry in cluster.all(kind).filter(|entry| {
                self.namespace
                    .as_deref()
                    .is_none_or(|only| only == &*entry.key.0)
            }) {
                compare_owner(
                    &cluster,
                    &client,
                    &config,
                    (kind, parent),
                    &entry.value(),
                    &mut changes,
                )
                .await?;
            }
        }
        for namespace in cluster.mesh_namespaces().iter().filter(|namespace| {
            self.namespace
                .as_deref()
                .is_none_or(|only| only == &***namespace)
        }) {
            compare_mesh(&cluster, &client, &config, namespace, &mut changes).await?;
        }
        print(&printable(&changes.text))?;
        changes.restarts.iter().for_each(|restart| remark(restart));
        remark(&format!(
            "{} would change; {} would lose pods",
            counted(changes.count, "object"),
            counted(changes.restarts.len(), "workload")
        ));
        Ok(ExitCode::from(u8::from(changes.count > 0)))
    }

    fn config(&self, cluster: &Cluster) -> anyhow::Result<Config> {
        let current = (**cluster.config.load()).clone();
        let Some(path) = &self.config else {
            // A cluster that runs only ModelMesh has no config of KServe's.
            return if cluster.has_config() || self.modelmesh {
                Ok(current)
            } else {
                bail!(cluster.config_problem())
            };
        };
        let mut inputs = Inputs::default();
        inputs.add(
            files::name(path),
            &files::contents(path).with_context(|| format!("cannot read {}", path.display()))?,
            "default",
        );
        if let Some(fault) = inputs.unreadable.first() {
            bail!(
                "{}: {}; usher check shows where",
                path.display(),
                fault.message
            );
        }
        let mut config = current.clone();
        match (
            inputs.map(keys::CONFIG_MAP),
            inputs.map(keys::MESH_CONFIG_MAP).filter(|_| self.modelmesh),
        ) {
            (Some(map), _) => {
                config = Config::load(
                    KeyValues::of(map).data().json(),
                    current.site.clone(),
                    Some(&current),
                )
            }
            (None, Some(user)) => {
                let defaults = cluster
                    .get(Kind::ConfigMap, &cluster.site.home, keys::MESH_DEFAULTS_MAP)
                    .map(|entry| entry.value());
                config
                    .load_mesh(defaults.as_ref(), Some(user))
                    .map_err(|problem| anyhow!("{}: {problem}", path.display()))?;
            }
            (None, None) => bail!(
                "{} holds no ConfigMap named {}",
                path.display(),
                keys::CONFIG_MAP
            ),
        }
        if let Some(fault) = config
            .faults
            .iter()
            .find(|fault| !current.faults.contains(fault))
        {
            bail!(
                "{}: the key {} cannot be used: {}",
                path.display(),
                fault.key,
                fault.problem
            );
        }
        Ok(config)
    }
}

async fn compare_owner(
    cluster: &Cluster,
    client: &Client,
    config: &Config,
    (kind, parent): (Kind, &Parent),
    owner: &Value,
    changes: &mut Changes,
) -> anyhow::Result<()> {
    if owner.is_terminating() {
        return Ok(());
    }
    let observed = observe(cluster, kind, parent, owner);
    let plan = parent.plan;
    let plan = cluster
        .settle(|facts| plan(owner, &observed, Context { config, facts }))
        .await
        .value;
    let mut rewrites = Rewrites::default();
    rewrites.recall(Object::of(owner).status().json());
    compare(
        client,
        &describe(kind, owner),
        &plan,
        &observed,
        &rewrites,
        changes,
    )
    .await
}

async fn compare_mesh(
    cluster: &Cluster,
    client: &Client,
    config: &Config,
    namespace: &str,
    changes: &mut Changes,
) -> anyhow::Result<()> {
    let models = controller::mesh::models(cluster, namespace);
    let observed = controller::children(cluster, Kind::MESH_CHILDREN, &Link::Mesh, namespace);
    let demand = Demand {
        models: &models,
        expired: &BTreeSet::new(),
    };
    let planned = cluster
        .settle(|facts| namespace::plan(namespace, &demand, &observed, Context { config, facts }))
        .await
        .value;
    planned
        .view
        .troubles()
        .iter()
        .for_each(|trouble| remark(&format!("ModelMesh in {namespace}: {trouble}")));
    if let Some(wanted) = &planned.constraints {
        let live = client
            .get(Target::of(Kind::ConfigMap, wanted))
            .await
            .context("cannot read the type constraints")?
            .unwrap_or_default();
        if !same_documents(
            KeyValues::of(&live).binary_data().json(),
            KeyValues::of(wanted).binary_data().json(),
        ) {
            changes.add(Kind::ConfigMap, &live, wanted);
        }
    }
    compare(
        client,
        &format!("ModelMesh in {namespace}"),
        &planned.plan,
        &observed,
        &Rewrites::default(),
        changes,
    )
    .await
}

async fn compare(
    client: &Client,
    subject: &str,
    plan: &Plan,
    observed: &Observed,
    rewrites: &Rewrites,
    changes: &mut Changes,
) -> anyhow::Result<()> {
    if let Some(obstacle) = &plan.obstacle {
        remark(&format!(
            "{subject} cannot be rendered, and would be left as it is: {obstacle}"
        ));
    }
    let fetch = async |kind: Kind, wanted: &Value| {
        client
            .get(Target::of(kind, wanted))
            .await
            .with_context(|| format!("cannot read {}", describe(kind, wanted)))
    };
    for map in &plan.config_maps {
        let data = KeyValues::of(&map.object).data().json();
        match fetch(Kind::ConfigMap, &map.object).await? {
            None => changes.add(Kind::ConfigMap, &Value::Null, &map.object),
            Some(live) if !map.create_only && KeyValues::of(&live).data().json() != data => {
                let mut after = live.clone();
                after.set("data", data.clone());
                changes.add(Kind::ConfigMap, &live, &after);
            }
            Some(_) => {}
        }
    }
    let mut strangers = Vec::new();
    for (kind, wanted) in plan.in_writing_order() {
        if ChildKind::of(*kind)
            .targets(wanted)
            .iter()
            .any(|target| strangers.contains(target))
        {
            continue;
        }
        let owned = observed
            .children
            .get(&(*kind, wanted.name().to_owned()))
            .cloned();
        match if owned.is_some() {
            owned
        } else {
            fetch(*kind, wanted).await?
        } {
            None => changes.add(*kind, &Value::Null, wanted),
            Some(live) if !drift::is_adoptable(&live, wanted) => {
                remark(&format!(
                    "{} is a stranger's, and would be left alone",
                    describe(*kind, &live)
                ));
                strangers.push((*kind, live.name().to_owned()));
            }
            Some(live) => {
                if let Some(merged) = rewrites.change(*kind, &live, wanted) {
                    changes.update(client, *kind, &live, &merged).await;
                }
            }
        }
    }
    plan.unwanted(observed)
        .for_each(|((kind, _), live)| changes.add(*kind, live, &Value::Null));
    Ok(())
}
