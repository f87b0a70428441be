//! The config that the plans are made with: the cluster's, or one from a file.

use crate::{
    cluster::Cluster,
    config::Config,
    object::{Kind, keys},
    offline::Inputs,
};
use anyhow::{anyhow, bail, ensure};
use std::path::Path;

/// Returns the cluster's config with any config in `inputs` laid over it. `named` is the file of
/// `--config`, which must hold a config.
pub fn previewed(
    cluster: &Cluster,
    inputs: &Inputs,
    named: Option<&Path>,
) -> anyhow::Result<Config> {
    let current = cluster.config.load();
    let own = inputs.map(keys::CONFIG_MAP);
    let of_mesh = if cluster.runs_mesh() {
        inputs.map(keys::MESH_CONFIG_MAP)
    } else {
        None
    };
    if let Some(path) = named
        && own.or(of_mesh).is_none()
    {
        bail!(
            "{} holds no ConfigMap named {}",
            path.display(),
            keys::CONFIG_MAP
        );
    }
    // A cluster that runs only ModelMesh has no config of KServe's.
    ensure!(
        own.is_some() || cluster.has_config() || cluster.runs_mesh(),
        cluster.config_problem()
    );
    let mut config = inputs.config((**current).clone(), None);
    if let Some(user) = of_mesh {
        let defaults = cluster.get(Kind::ConfigMap, &cluster.site.home, keys::MESH_DEFAULTS_MAP);
        config
            .load_mesh(defaults.map(|entry| entry.value()).as_ref(), Some(user))
            .map_err(|problem| anyhow!("the given {}: {problem}", keys::MESH_CONFIG_MAP))?;
    }
    if let Some(fault) = config.faults.iter().find(|it| !current.faults.contains(it)) {
        bail!(
            "the key {} of the given {} cannot be used: {}",
            fault.key,
            keys::CONFIG_MAP,
            fault.problem
        );
    }
    Ok(config)
}
