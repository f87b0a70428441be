//! `usher diff`: the controller's plans, compared with the cluster and never written.

mod changes;
mod compare;
mod config;
mod edits;

use super::{
    connect::{self, Connection},
    files, flags,
    output::{counted, print, remark},
};
use crate::{
    cluster::{self, Client, Cluster, Target, store::Health},
    config::{Config, features::Features},
    controller::{self, observe},
    facts::Facts,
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
    object::{
        Kind,
        view::{KeyValues, Object},
    },
    offline::Inputs,
    plan::{ChildKind, Context, drift::Rewrites},
    text::printable,
};
use anyhow::{Context as _, bail, ensure};
use changes::Changes;
use compare::compare;
use edits::Edits;
use serde_json::Value;
use std::{collections::BTreeSet, path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct Diff {
    /// Only this namespace [default: all]
    #[arg(short, long, value_parser = flags::namespace)]
    namespace: Option<String>,

    /// Preview applying these runtimes, services and graphs, and show only what follows from them
    #[arg(short, long, value_name = "FILE")]
    filename: Vec<PathBuf>,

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

/// What every comparison is made with.
struct Preview<'a> {
    cluster: &'a Cluster,
    client: &'a Client,
    config: &'a Config,
    edits: &'a Edits,
    changes: Changes,
}

impl Diff {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let (client, current) = self.connection.open().await?;
        let mut inputs = self.inputs(&current)?;
        let features = Features {
            mesh: self.modelmesh,
        };
        let cluster = &self.survey(&client, features).await?;
        let config = &config::previewed(cluster, &inputs, self.config.as_deref())?;
        // The file of --config may hold other objects, which are not meant.
        if self.filename.is_empty() {
            inputs.objects.clear();
        }
        let edits = &Edits::of(&inputs, cluster, &client, config).await?;
        let mut preview = Preview {
            cluster,
            client: &client,
            config,
            edits,
            changes: Changes::default(),
        };
        let is_covered =
            |namespace: &str| self.namespace.as_deref().is_none_or(|it| it == namespace);
        for (kind, parent) in kinds::parents(features) {
            let edited = edits.objects.iter().filter(|((own, ..), _)| *own == kind);
            for (_, owner) in edited {
                preview.owner(kind, parent, owner).await?;
            }
            for entry in cluster.all(kind).filter(|entry| is_covered(&entry.key.0)) {
                let key = (kind, entry.key.0.to_string(), entry.key.1.to_string());
                let owner = entry.value();
                if !edits.objects.contains_key(&key)
                    && (self.filename.is_empty() || preview.affects(kind, parent, &owner).await)
                {
                    preview.owner(kind, parent, &owner).await?;
                }
            }
        }
        for namespace in cluster.mesh_namespaces().iter().filter(|it| is_covered(it)) {
            preview.mesh(namespace).await?;
        }
        let changes = preview.changes;
        print(&printable(&changes.text))?;
        changes.restarts.iter().for_each(|restart| remark(restart));
        remark(&format!(
            "{} would change; {} would lose pods",
            counted(changes.count, "object"),
            counted(changes.restarts.len(), "workload")
        ));
        Ok(ExitCode::from(u8::from(changes.count > 0)))
    }

    fn inputs(&self, current: &str) -> anyhow::Result<Inputs> {
        let namespace = self.namespace.as_deref().unwrap_or(current);
        let paths = self.filename.iter().chain(&self.config);
        let (inputs, whole) = files::read(paths, namespace);
        ensure!(whole, "nothing was compared");
        if let Some(fault) = inputs.unreadable.first() {
            let file = &inputs.files[fault.file].name;
            bail!("{file}: {}; usher check shows where", fault.message);
        }
        let has_any = self.filename.is_empty() || inputs.objects.iter().any(|it| it.is_checked());
        ensure!(
            has_any,
            "the files hold no runtime, service, graph or config of KServe's"
        );
        Ok(inputs)
    }

    async fn survey(&self, client: &Client, features: Features) -> anyhow::Result<Cluster> {
        let mut kinds = [cluster::FOR_ADMISSION, &cluster::for_reconciling(features)].concat();
        kinds.retain(|kind| *kind != Kind::Pod);
        let cluster = connect::survey(client, self.home.as_deref(), features, &kinds).await?;
        // An optional child that is wanted is fetched by its name.
        let needed = kinds
            .iter()
            .filter(|it| ChildKind::of(**it).used_by.is_none());
        for store in needed.flat_map(|kind| cluster.stores(*kind)) {
            ensure!(
                store.standing().known().is_some() || store.health() == Health::NotServed,
                "cannot list {} in every namespace, so the comparison would be incomplete",
                store.kind.resource()
            );
        }
        Ok(cluster)
    }
}

impl Preview<'_> {
    /// Whether the edits change the plan of an object that is not among them.
    async fn affects(&self, kind: Kind, parent: &Parent, owner: &Value) -> bool {
        let observed = observe(self.cluster, kind, parent, owner);
        let plan = |config: &Config, facts: &dyn Facts| {
            let plan = (parent.plan)(owner, &observed, Context { config, facts });
            let maps = Vec::from_iter(plan.config_maps.into_iter().map(|map| map.object));
            (plan.children, maps, plan.obstacle)
        };
        let stored = self.cluster.config.load();
        let before = self.cluster.settle(|facts| plan(&stored, facts)).await;
        let after = self
            .edits
            .settle(self.cluster, |facts| plan(self.config, facts));
        before.value != after.await.value
    }

    async fn owner(&mut self, kind: Kind, parent: &Parent, owner: &Value) -> anyhow::Result<()> {
        if owner.is_terminating() {
            return Ok(());
        }
        let config = self.config;
        let observed = observe(self.cluster, kind, parent, owner);
        let plan = |facts: &dyn Facts| (parent.plan)(owner, &observed, Context { config, facts });
        let plan = self.edits.settle(self.cluster, plan).await.value;
        let mut rewrites = Rewrites::default();
        rewrites.recall(Object::of(owner).status().json());
        let subject = describe(kind, owner);
        compare(
            self.client,
            &subject,
            &plan,
            &observed,
            &rewrites,
            &mut self.changes,
        )
        .await
    }

    async fn mesh(&mut self, namespace: &str) -> anyhow::Result<()> {
        let Preview {
            cluster,
            client,
            config,
            edits,
            ..
        } = *self;
        let changes = &mut self.changes;
        let models = controller::mesh::models(cluster, namespace);
        let observed = controller::children(cluster, Kind::MESH_CHILDREN, &Link::Mesh, namespace);
        let demand = Demand {
            models: &models,
            expired: &BTreeSet::new(),
        };
        let planned = edits
            .settle(cluster, |facts| {
                namespace::plan(namespace, &demand, &observed, Context { config, facts })
            })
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
}
