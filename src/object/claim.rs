//! What a route takes for itself, and no other may have at the same time.

use serde::{Deserialize, Serialize};
use std::{collections::BTreeSet, sync::Arc};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Sort {
    /// Every request for a host.
    Host,
    /// Some paths of a host, whose others may be taken in the same way.
    PartOfHost,
    Path,
    /// The requests on a Gateway that name a model in their header.
    Model,
}

/// Its text is a host, which a path or a model follows. A Gateway may come before those.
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
