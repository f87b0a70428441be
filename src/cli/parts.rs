//! The work of each of KServe's two controllers, as one part of `usher serve`. Each part has its
//! own caches, its own hooks and its own lease.

use super::{
    background::Background,
    connect,
    flags::{LlmWork, MissingKnative, Serve},
    standalone,
};
use crate::{
    cluster::{self, Client, Cluster},
    config::{
        Config,
        features::{Feature, Features},
    },
    controller::llm::migration::Migration,
    object::Kind,
    server::{
        conversion,
        hooks::{self, Source},
    },
};
use axum::Router;
use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use tokio::{sync::oneshot, time::Instant};
use tokio_util::sync::CancellationToken;

/// How long readiness waits for the runtimes and storage containers once the config is there.
const LONGEST_WARM_UP: Duration = Duration::from_secs(10);

pub struct Part {
    features: Features,
    pub source: Source,
    /// Whether this part is idle because usher's role allows only the other part's work.
    stands_aside: Arc<AtomicBool>,
    started: Instant,
    warm: OnceLock<()>,
}

/// The connection to the cluster, and the namespaces to serve there.
pub struct Joined {
    pub config: kube::Config,
    /// The client that admission's threads use.
    pub client: Client,
    pub namespaces: Vec<String>,
}

/// Returns a part for each controller's work that the flags ask for. Without `joined` there is no
/// cluster, and the parts run on the built-in config.
pub fn all(flags: &Serve, joined: Option<&Joined>) -> Vec<Part> {
    let main = Features::with_mesh(flags.modelmesh);
    let wanted = match flags.llm {
        None => vec![main],
        Some(LlmWork::Too) => vec![main, Features::LLM],
        Some(LlmWork::Only) => vec![Features::LLM],
    };
    let part = |features| {
        let mut unread: Config = connect::unread(features, None);
        unread.site.tolerate_missing_knative = flags.missing_knative == MissingKnative::Warn;
        let source = match joined {
            Some(Joined {
                client, namespaces, ..
            }) => {
                let cluster = Cluster::new(unread, features, namespaces.clone(), client);
                Source::Cluster(Arc::new(cluster))
            }
            None => standalone::source(unread.site),
        };
        Part {
            features,
            source,
            stands_aside: Arc::default(),
            started: Instant::now(),
            warm: OnceLock::new(),
        }
    };
    wanted.into_iter().map(part).collect()
}

impl Part {
    pub fn routes(&self) -> Router {
        let routes = hooks::routes(&self.source, self.features);
        if self.features.has(Feature::Llm) {
            routes.merge(conversion::routes())
        } else {
            routes
        }
    }

    /// Starts the part's threads, unless it has no cluster. See [`Background::start`].
    pub fn start(
        &self,
        flags: &Serve,
        joined: &Joined,
        stop: &CancellationToken,
    ) -> Option<anyhow::Result<oneshot::Receiver<()>>> {
        let Source::Cluster(cluster) = &self.source else {
            return None;
        };
        // Namespace scope makes no cluster-wide call.
        let is_cluster_wide = joined.namespaces.is_empty() && flags.llm.is_some();
        let is_main = self.features.has(Feature::Main);
        let migration = Migration {
            timeout: flags.storage_migration_timeout,
            pause: flags
                .storage_migration_poll_interval
                .max(Duration::from_secs(1)),
        };
        let background = Background {
            cluster: cluster.clone(),
            config: joined.config.clone(),
            elect: flags.leader_elect,
            stop: stop.clone(),
            migration: (is_cluster_wide && !is_main).then_some(migration),
            stands_aside: (is_cluster_wide && is_main).then(|| self.stands_aside.clone()),
        };
        Some(background.start())
    }

    /// Returns why the part's hooks would not answer correctly yet, or `None` if it is ready.
    pub fn unready(&self) -> Option<String> {
        let Source::Cluster(cluster) = &self.source else {
            return None;
        };
        if self.stands_aside.load(Ordering::Relaxed) {
            return None;
        }
        if !cluster.has_config() {
            return Some(cluster.config_problem());
        }
        let kinds = cluster::for_admission(self.features);
        if self.warm.get().is_some()
            || cluster.has_heard(kinds)
            || self.started.elapsed() > LONGEST_WARM_UP
        {
            let _ = self.warm.set(());
            return None;
        }
        Some(if kinds.contains(&Kind::LlmConfig) {
            "reading the configs of LLMInferenceServices".into()
        } else {
            "reading the runtimes and storage containers".into()
        })
    }
}
