//! Which custom kinds the cluster serves. It is asked again every few seconds, since KServe's role may not watch CRDs.

use super::client::{ApiError, Client};
use crate::api::{Json, Kind};
use futures::future::join_all;
use std::collections::{BTreeMap, BTreeSet};

pub type Served = BTreeMap<Kind, bool>;

/// A kind whose group did not answer has no entry.
pub async fn served(client: &Client, kinds: &[Kind]) -> Result<Served, ApiError> {
    let groups = client.read("/apis").await?;
    let versions = groups["groups"].items().iter().flat_map(|group| group["versions"].items());
    let offered: BTreeSet<&str> = versions.map(|version| version["groupVersion"].text()).collect();
    let kinds = || kinds.iter().copied().filter(|kind| kind.is_custom());
    let wanted: BTreeSet<&str> = kinds().map(Kind::api_version).filter(|version| offered.contains(version)).collect();
    let answers = join_all(
        wanted.into_iter().map(|version| async move { (version, client.read(&format!("/apis/{version}")).await) }),
    );
    let answers: BTreeMap<_, _> = answers.await.into_iter().collect();
    let verdicts = kinds().filter_map(|kind| match answers.get(kind.api_version()) {
        Some(Ok(list)) => Some((kind, list["resources"].named(kind.plural()).is_some())),
        Some(Err(error)) if error.code() != 404 => None,
        _ => Some((kind, false)),
    });
    Ok(verdicts.collect())
}

pub async fn kubernetes_minor(client: &Client) -> Option<u32> {
    client.read("/version").await.ok()?["minor"].text().trim_end_matches('+').parse().ok()
}
