//! Asks the API server which custom kinds it serves. Discovery is polled every few seconds, since
//! KServe's role may not watch CRDs.

use super::{
    client::Client,
    error::{ApiError, garbled},
};
use crate::{
    config::features::{Features, Llm},
    json::Json,
    object::Kind,
};
use futures::future::join_all;
use http::{HeaderMap, HeaderValue, header};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

/// The `Accept` header that asks for every API group with its resources in one answer. Before
/// Kubernetes 1.27 the server offers only plain `application/json`, which lists no resources.
const FORMS: &str = concat!(
    "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,",
    "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json",
);

/// Whether the cluster serves each custom kind. A kind whose group did not answer has no entry.
pub type Served = BTreeMap<Kind, bool>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    items: Option<Vec<Group>>,
    /// The API groups in an answer from before aggregated discovery, which lists no resources.
    groups: Vec<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Group {
    metadata: Named,
    versions: Vec<Version>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    #[serde(alias = "resource")]
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Version {
    version: String,
    group_version: String,
    resources: Vec<Named>,
    freshness: String,
}

/// A discovery client that remembers the last answer and its ETag, so that an unchanged answer is
/// not sent again.
#[derive(Default)]
pub struct Discovery {
    tag: Option<HeaderValue>,
    served: Served,
    /// How many calls the last round made besides the call to `/apis`.
    pub further_calls: u32,
}

impl Discovery {
    /// Returns which of the custom kinds among `kinds` are served. `kinds` must be the same at each
    /// call, since the last answer may be reused.
    pub async fn ask(&mut self, client: &Client, kinds: &[Kind]) -> Result<Served, ApiError> {
        let mut headers = HeaderMap::from_iter([(header::ACCEPT, HeaderValue::from_static(FORMS))]);
        headers.extend(self.tag.clone().map(|tag| (header::IF_NONE_MATCH, tag)));
        let (headers, body) = match client.read_with("/apis", headers).await {
            Err(error) if error.is(http::StatusCode::NOT_MODIFIED) => {
                return Ok(self.served.clone());
            }
            outcome => outcome?,
        };
        let answer: Answer = serde_json::from_slice(&body).map_err(garbled)?;
        let kinds: Vec<Kind> = kinds
            .iter()
            .copied()
            .filter(|kind| kind.is_custom())
            .collect();
        self.tag = answer
            .items
            .as_ref()
            .and(headers.get(header::ETAG).cloned());
        self.further_calls = 0;
        self.served = match answer.items {
            Some(groups) => kinds
                .into_iter()
                .filter_map(|kind| Some((kind, is_among(kind, &groups)?)))
                .collect(),
            None => self.ask_each_group(client, &kinds, &answer.groups).await,
        };
        Ok(self.served.clone())
    }

    async fn ask_each_group(
        &mut self,
        client: &Client,
        kinds: &[Kind],
        groups: &[Group],
    ) -> Served {
        let is_offered = |wanted: &&'static str| {
            groups
                .iter()
                .flat_map(|group| &group.versions)
                .any(|one| one.group_version == *wanted)
        };
        let wanted: BTreeSet<&str> = kinds
            .iter()
            .map(|kind| kind.api_version())
            .filter(is_offered)
            .collect();
        self.further_calls = wanted.len() as u32;
        let paths: Vec<String> = wanted
            .iter()
            .map(|version| format!("/apis/{version}"))
            .collect();
        let calls: Vec<_> = paths.iter().map(|path| client.read(path)).collect();
        let answers: BTreeMap<_, _> = wanted.into_iter().zip(join_all(calls).await).collect();
        let verdicts = kinds
            .iter()
            .filter_map(|kind| match answers.get(kind.api_version()) {
                Some(Ok(list)) => Some((*kind, list["resources"].named(kind.plural()).is_some())),
                Some(Err(error)) if !error.is_gone() => None,
                _ => Some((*kind, false)),
            });
        verdicts.collect()
    }
}

/// Whether these API groups include a kind, or `None` if the API server could not reach the kind's
/// group.
fn is_among(kind: Kind, groups: &[Group]) -> Option<bool> {
    let mut versions = groups
        .iter()
        .filter(|group| group.metadata.name == kind.group())
        .flat_map(|group| &group.versions);
    match versions.find(|one| one.version == kind.version()) {
        Some(found) if found.freshness == "Stale" => None,
        found => Some(found.is_some_and(|found| {
            found
                .resources
                .iter()
                .any(|resource| resource.name == kind.plural())
        })),
    }
}

/// Asks once which of the custom kinds among `kinds` the cluster serves.
pub async fn served(client: &Client, kinds: &[Kind]) -> Result<Served, ApiError> {
    Discovery::default().ask(client, kinds).await
}

/// Returns the features for this cluster, which include LLMInferenceService only if discovery lists
/// that kind. A call for the kind itself would not tell: it may get a 403 even if the kind is not
/// served.
pub async fn features(client: &Client, mesh: bool) -> Features {
    let served = served(client, &[Kind::LlmService]).await;
    let llm = if served.is_ok_and(|it| it.get(&Kind::LlmService) == Some(&true)) {
        Llm::Too
    } else {
        Llm::Off
    };
    Features { mesh, llm }
}

/// Returns the API server's minor version, or `None` if it cannot be read.
pub async fn kubernetes_minor(client: &Client) -> Option<u32> {
    client.read("/version").await.ok()?["minor"]
        .text()
        .trim_end_matches('+')
        .parse()
        .ok()
}
