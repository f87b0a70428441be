//! Finding the cluster, as kubectl and controller-runtime do.

use crate::{
    cluster::{Client, Cluster},
    config::{
        Config, Site,
        features::Features,
        llm::{LlmSite, PREFIX_VARIABLE},
        mesh::{DEFAULTS_KEY, MeshSite},
    },
    go,
    json::Json,
    object::{Kind, keys},
};
use anyhow::Context;
use kube::config::{KubeConfigOptions, Kubeconfig};
use std::sync::Arc;
use std::{
    env,
    net::IpAddr,
    path::{Path, PathBuf},
    time::Duration,
};

/// Where ModelMesh's own Deployment mounts the defaults of its config.
const MESH_DEFAULTS: &str = "/etc/model-serving/config/default";

/// Returns the connection settings from the given kubeconfig, else `KUBECONFIG`, else the pod's own
/// account, else `~/.kube/config`.
pub async fn locate(
    kubeconfig: Option<&Path>,
    context: Option<String>,
) -> anyhow::Result<kube::Config> {
    let in_pod =
        env::var_os("KUBERNETES_SERVICE_HOST").is_some() && variable("KUBECONFIG").is_none();
    if in_pod && kubeconfig.is_none() && context.is_none() {
        return kube::Config::incluster().context("cannot use the pod's service account");
    }
    let listed: Vec<_> = env::split_paths(&env::var_os("KUBECONFIG").unwrap_or_default())
        .filter(|path| path.exists())
        .collect();
    let file = match kubeconfig {
        Some(path) => Kubeconfig::read_from(path),
        None if listed.is_empty() => Kubeconfig::read(),
        // A listed file that does not exist is skipped, as kubectl skips it.
        None => listed.iter().try_fold(Kubeconfig::default(), |all, path| {
            all.merge(Kubeconfig::read_from(path)?)
        }),
    };
    // The parser's message is left out, since it may quote a token.
    let file = file.map_err(|error| match error {
        kube::config::KubeconfigError::Parse(_) => {
            anyhow::anyhow!("it is not valid; `kubectl config view` shows where")
        }
        other => anyhow::anyhow!("{other}"),
    });
    let file = file.context("cannot read the kubeconfig; pass --kubeconfig or set KUBECONFIG")?;
    if let Some(name) = context
        .as_ref()
        .filter(|name| !file.contexts.iter().any(|known| known.name == **name))
    {
        anyhow::bail!(
            "the kubeconfig has no context {name:?}; `kubectl config get-contexts` lists them"
        );
    }
    let options = KubeConfigOptions {
        context,
        ..KubeConfigOptions::default()
    };
    let names_proxy = file.clusters.iter().any(|named| {
        named
            .cluster
            .as_ref()
            .is_some_and(|one| one.proxy_url.is_some())
    });
    let mut config = kube::Config::from_custom_kubeconfig(file, &options)
        .await
        .context("cannot use the kubeconfig")?;
    // As in Go, the environment's proxy is not for loopback, and speaks HTTP unless it says
    // otherwise.
    if !names_proxy && is_loopback(&config.cluster_url) {
        config.proxy_url = None;
    }
    if let Some(proxy) = config
        .proxy_url
        .as_mut()
        .filter(|proxy| proxy.scheme().is_none())
    {
        *proxy = format!("http://{proxy}")
            .parse()
            .context("HTTPS_PROXY is no URL")?;
    }
    Ok(config)
}

fn is_loopback(url: &http::Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}

/// Creates a client. Call it on the Tokio runtime that is to drive the client's connections.
pub fn client(config: kube::Config) -> anyhow::Result<Client> {
    Client::new(config).map_err(|error| {
        if !format!("{error:?}").contains("UnsupportedCertVersion") {
            return error.into();
        }
        anyhow::anyhow!(
            "the kubeconfig has an X.509 version 1 certificate, which usher cannot use; issue it \
             again with an extension, such as extendedKeyUsage=clientAuth, or use a token"
        )
    })
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Returns the config as it is before its ConfigMap is read, with only the settings from the
/// environment. `home`, if given, replaces the namespace that the environment names.
pub fn unread(features: Features, home: Option<String>) -> Config {
    let mut site = site(features);
    site.home = home.unwrap_or(site.home);
    let usual = LlmSite::default();
    // KServe takes any text that does not spell true for false.
    let is_on = |name| variable(name).is_none_or(|text| go::parse_bool(&text) == Some(true));
    let mut config = Config::unread(site);
    config.llm = Arc::new(LlmSite {
        preset_prefix: variable(PREFIX_VARIABLE).unwrap_or(usual.preset_prefix),
        pins_presets: is_on("LLM_INFERENCE_SERVICE_VERSIONED_CONFIG"),
        guards_presets: is_on("PREVENT_WELL_KNOWN_CONFIG_DELETION"),
        wildcard_host: variable("GATEWAY_API_WILDCARD_HOSTNAME").unwrap_or(usual.wildcard_host),
    });
    config
}

/// Returns the settings of the place where usher runs, from the environment variables and the files
/// that KServe's manager reads.
pub fn site(features: Features) -> Site {
    let default = Site::default();
    let mesh = features.mesh.then(|| MeshSite {
        etcd_secret: variable("ETCD_SECRET_NAME").unwrap_or(keys::MESH_ETCD_SECRET.into()),
        defaults: std::fs::read_to_string(Path::new(MESH_DEFAULTS).join(DEFAULTS_KEY))
            .unwrap_or_default(),
    });
    let resolver = std::fs::read_to_string("/etc/resolv.conf").unwrap_or_default();
    let mut searched = resolver
        .lines()
        .filter_map(|line| line.strip_prefix("search"))
        .flat_map(str::split_whitespace);
    let domain = searched
        .find_map(|domain| domain.strip_prefix("svc."))
        .map(|domain| domain.trim_end_matches('.').to_owned());
    Site {
        home: variable("POD_NAMESPACE").unwrap_or(default.home),
        cluster_domain: domain
            .or_else(|| variable("CLUSTER_DOMAIN"))
            .unwrap_or(default.cluster_domain),
        knative_namespace: variable("SYSTEM_NAMESPACE").unwrap_or(default.knative_namespace),
        autoscaler_namespace: variable("KNATIVE_CONFIG_AUTOSCALER_NAMESPACE")
            .unwrap_or(default.autoscaler_namespace),
        mesh,
        ..default
    }
}

/// kubectl's flags for choosing a cluster.
#[derive(clap::Args)]
pub struct Connection {
    /// The kubeconfig [default: $KUBECONFIG or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

impl Connection {
    /// Connects to the cluster, and returns a client and the context's namespace.
    pub async fn open(&self) -> anyhow::Result<(Client, String)> {
        let config = locate(self.kubeconfig.as_deref(), self.context.clone()).await?;
        let namespace = config.default_namespace.clone();
        let server = config.cluster_url.clone();
        let client = client(config)?.patient();
        client.read("/version").await.with_context(|| {
            format!(
                "cannot reach the cluster at {}:{}",
                server.host().unwrap_or_default(),
                server.port_u16().unwrap_or(443)
            )
        })?;
        Ok((client, namespace))
    }

    pub fn is_given(&self) -> bool {
        self.kubeconfig.is_some() || self.context.is_some()
    }
}

/// Reads a cluster once, as `usher serve` does. Without `home`, the config is taken from the only
/// namespace that has one, else from the default home.
pub async fn survey(
    client: &Client,
    home: Option<&str>,
    features: Features,
    kinds: &[Kind],
) -> anyhow::Result<Cluster> {
    let found = client
        .all(
            Kind::ConfigMap,
            "",
            &format!("fieldSelector=metadata.name%3D{}", keys::CONFIG_MAP),
        )
        .await
        .unwrap_or_default();
    let home = match (home, found.as_slice()) {
        (Some(home), _) => home.to_owned(),
        (None, [only]) => only.namespace().to_owned(),
        (None, _) => Site::default().home,
    };
    let cluster = Cluster::new(unread(features, Some(home)), features, Vec::new(), client);
    kinds.iter().for_each(|kind| cluster.need(*kind));
    cluster.insist_on_current();
    let heard = async {
        while !cluster.has_heard(kinds) {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::select! {
        never = cluster.discover(client) => match never {},
        never = cluster.watch(kinds, client) => match never {},
        () = heard => {}
    }
    Ok(cluster)
}
