//! Claims: the hosts, paths and model names that a route takes, and that other routes then cannot.

use serde::{Deserialize, Serialize};
use std::{collections::BTreeSet, sync::Arc};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Sort {
    /// The route takes every request for a host.
    Host,
    /// The route takes only some paths of a host, so it can share the host with other routes that
    /// also take only some paths.
    PartOfHost,
    Path,
    /// The route takes the requests on a Gateway that name a model in their header.
    Model,
}

/// A host, a path or a model's name that a route takes. The text is the host, followed by the path
/// or the model if there is one. A Gateway's namespace and name may come before the host.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Claim(pub Sort, pub Arc<str>);

pub type Claims = BTreeSet<Claim>;

impl Claim {
    pub fn host(host: &str) -> Claim {
        Claim(Sort::Host, host.into())
    }

    pub fn path(host: &str, path: &str) -> Claim {
        Claim(
            Sort::Path,
            [host, path.trim_end_matches('/')].concat().into(),
        )
    }

    /// Returns the claims that nobody else may hold while this one is held.
    pub fn rivals(&self) -> impl Iterator<Item = Claim> {
        let sorts: &[Sort] = match self.0 {
            Sort::Host => &[Sort::Host, Sort::PartOfHost],
            Sort::PartOfHost => &[Sort::Host],
            Sort::Path => &[Sort::Path],
            Sort::Model => &[Sort::Model],
        };
        sorts.iter().map(|sort| Claim(*sort, self.1.clone()))
    }
}
