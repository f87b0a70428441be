//! Plans every parent in a cluster, and compares each plan with the live objects.

use super::{changes::Changes, compare::compare, edits::Edits};
use crate::{
    cli::{connect, output::remark},
    cluster::{self, Client, Cluster, Target},
    config::{
        Config,
        features::{Feature, Features},
    },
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
    plan::{ChildKind, Context, Observed, drift::Rewrites, hold::Holds},
};
use anyhow::{Context as _, ensure};
use serde_json::Value;
use std::collections::BTreeSet;

/// Reads all that the plans are made from.
pub async fn survey(
    client: &Client,
    home: Option<&str>,
    features: Features,
) -> anyhow::Result<Cluster> {
    let mut kinds = [
        cluster::for_admission(features),
        &cluster::for_reconciling(features),
    ]
    .concat();
    // IngressClasses and Gateways only affect a status, except for LLMInferenceServices, whose
    // plans need the Gateways.
    kinds.retain(|kind| features.has(Feature::Llm) || !Kind::ENTRANCES.contains(kind));
    let cluster = connect::survey(client, home, features, &kinds).await?;
    // Two sorts of list may be missing: an optional child that is wanted is fetched by its name,
    // and pods only tell what is broken.
    let needed = kinds
        .iter()
        .filter(|it| **it != Kind::Pod && ChildKind::of(**it).used_by.is_none());
    for store in needed.flat_map(|kind| cluster.stores(*kind)) {
        ensure!(
            store.state().is_listed() || store.state().proves_absence(),
            "cannot list {} in every namespace, so the comparison would be incomplete",
            store.kind.resource()
        );
    }
    Ok(cluster)
}

#[derive(Clone, Copy, Default)]
pub struct Question<'a> {
    /// The one namespace to compare, or `None` for all.
    pub namespace: Option<&'a str>,
    /// Whether to leave out the objects whose plans the edits do not affect.
    pub only_edits: bool,
    /// Whether to compare as if no pod template were held.
    pub released: bool,
}

pub async fn answer(
    question: Question<'_>,
    cluster: &Cluster,
    client: &Client,
    config: &Config,
    edits: &Edits,
    changes: &mut Changes,
) -> anyhow::Result<()> {
    let mut preview = Preview {
        question,
        cluster,
        client,
        config,
        edits,
        changes,
    };
    let is_covered = |namespace: &str| question.namespace.is_none_or(|it| it == namespace);
    if !question.only_edits {
        for kind in kinds::written(cluster.features) {
            for entry in cluster.all(kind).filter(|entry| is_covered(&entry.key.0)) {
                let object = entry.value();
                for field in kinds::unknown_fields(kind, &object) {
                    remark(&format!("warning: {}: {field}", describe(kind, &object)));
                }
            }
        }
    }
    for (kind, parent) in kinds::parents(cluster.features) {
        let edited = edits.objects.iter().filter(|((own, ..), _)| *own == kind);
        for (_, owner) in edited {
            preview.owner(kind, parent, owner).await?;
        }
        for entry in cluster.all(kind).filter(|entry| is_covered(&entry.key.0)) {
            let key = (kind, entry.key.0.to_string(), entry.key.1.to_string());
            let owner = entry.value();
            if !edits.objects.contains_key(&key)
                && (!question.only_edits || preview.affects(kind, parent, &owner).await)
            {
                preview.owner(kind, parent, &owner).await?;
            }
        }
    }
    for namespace in cluster.mesh_namespaces().iter().filter(|it| is_covered(it)) {
        preview.mesh(namespace).await?;
    }
    Ok(())
}

/// What every comparison is made with.
struct Preview<'a> {
    question: Question<'a>,
    cluster: &'a Cluster,
    client: &'a Client,
    config: &'a Config,
    edits: &'a Edits,
    changes: &'a mut Changes,
}

impl Preview<'_> {
    /// Whether the edits change the plan of `owner`, a parent that is not itself edited.
    async fn affects(&self, kind: Kind, parent: &Parent, owner: &Value) -> bool {
        let observed = observe(self.cluster, kind, parent, owner);
        let plan = |config: &Config, facts: &dyn Facts| {
            let plan = (parent.plan)(owner, &observed, Context { config, facts });
            let maps = Vec::from_iter(plan.config_maps.into_iter().map(|map| map.object));
            (plan.children, maps, plan.obstacle)
        };
        let stored = self.cluster.config.load();
        let before = self
            .cluster
            .with_fetched_facts(|facts| plan(&stored, facts))
            .await;
        let after = self
            .edits
            .with_fetched_facts(self.cluster, |facts| plan(self.config, facts));
        before.value != after.await.value
    }

    async fn owner(&mut self, kind: Kind, parent: &Parent, owner: &Value) -> anyhow::Result<()> {
        if owner.is_terminating() {
            return Ok(());
        }
        let config = self.config;
        let observed = observe(self.cluster, kind, parent, owner);
        let plan = |facts: &dyn Facts| (parent.plan)(owner, &observed, Context { config, facts });
        let mut plan = self
            .edits
            .with_fetched_facts(self.cluster, plan)
            .await
            .value;
        let mut rewrites = Rewrites::default();
        rewrites.recall(Object::of(owner).status().json());
        let mut holds = self.holds(kind, parent, owner, &observed, &rewrites).await;
        holds.keep_behaviors(&mut plan, &observed, &rewrites);
        holds.review(&plan, &observed, &rewrites);
        let subject = describe(kind, owner);
        compare(
            self.client,
            &subject,
            &plan,
            &observed,
            &rewrites,
            &holds,
            self.changes,
        )
        .await
    }

    /// Returns the pod templates that usher holds for a parent before any of the edits, or would
    /// hold on first seeing it.
    async fn holds(
        &self,
        kind: Kind,
        parent: &Parent,
        owner: &Value,
        observed: &Observed,
        rewrites: &Rewrites,
    ) -> Holds {
        let entry = self.cluster.get(kind, owner.namespace(), owner.name());
        if self.question.released {
            return Holds::default();
        }
        let Some(entry) = entry else {
            return Holds::default();
        };
        let stored = entry.value();
        let config = &self.cluster.config.load();
        let plan = |facts: &dyn Facts| (parent.plan)(&stored, observed, Context { config, facts });
        let mut plan = self.cluster.with_fetched_facts(plan).await.value;
        let mut holds = Holds::recall(&stored, &entry.writer);
        holds.keep_behaviors(&mut plan, observed, rewrites);
        holds.review(&plan, observed, rewrites);
        holds
    }

    async fn mesh(&mut self, namespace: &str) -> anyhow::Result<()> {
        let Preview {
            cluster,
            client,
            config,
            edits,
            ..
        } = *self;
        let changes = &mut *self.changes;
        let models = controller::mesh::models(cluster, namespace);
        let observed = controller::children(cluster, Kind::MESH_CHILDREN, &Link::Mesh, namespace);
        let demand = Demand {
            models: &models,
            expired: &BTreeSet::new(),
        };
        let planned = edits
            .with_fetched_facts(cluster, |facts| {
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
            &Holds::default(),
            changes,
        )
        .await
    }
}
