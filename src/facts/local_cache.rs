//! Models that are cached on the nodes.

use crate::{json::Json, object::view::LocalCacheObject};
use serde_json::Value;

/// A LocalModelCache or a LocalModelNamespaceCache.
#[derive(Debug)]
pub struct LocalCache {
    pub name: String,
    pub source: String,
    node_groups: Vec<String>,
}

impl LocalCache {
    pub fn new(object: &Value) -> LocalCache {
        let spec = LocalCacheObject::of(object).spec();
        LocalCache {
            name: object.name().to_owned(),
            source: spec.source_model_uri().text().to_owned(),
            node_groups: spec.node_groups().texts().map(str::to_owned).collect(),
        }
    }

    /// Returns the name of the PersistentVolumeClaim that holds a URI on `node_group`, which
    /// defaults to the cache's first node group. Returns `None` if the cache lacks the URI or that
    /// node group.
    pub fn claim(&self, uri: &str, node_group: Option<&str>) -> Option<String> {
        let below = uri.strip_prefix(self.source.strip_suffix('/').unwrap_or(&self.source))?;
        let group = self
            .node_groups
            .iter()
            .find(|group| node_group.is_none_or(|wanted| *group == wanted))?;
        (below.is_empty() || below.starts_with('/')).then(|| format!("{}-{group}", self.name))
    }
}
