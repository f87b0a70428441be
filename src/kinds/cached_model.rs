//! Sets the labels and annotations that point a service at a model cached on the nodes.

use crate::{facts::fact::shelved, json::Json, object::keys, rules::Request};
use serde_json::Value;

/// Labels and annotates a service whose model is cached on the nodes, and removes those labels and
/// annotations once the model is no longer cached.
pub fn mark(object: &mut Value, uri: &str, request: Request<'_>) {
    let catalog = request.facts.catalog();
    let namespace = object.namespace().to_owned();
    let mut marks = [None, None, None, None];
    // A cache only saves a download, so neither a bad config section nor unreadable caches make the
    // hook refuse the service.
    let Ok(config) = request.config.local_model.get() else {
        return;
    };
    let wanted = config.enabled && object.annotation(keys::DISABLE_LOCAL_MODEL).is_none();
    let unreadable = wanted
        && [&catalog.namespace_caches, &catalog.local_caches]
            .iter()
            .any(|caches| caches.certain().is_err());
    if wanted {
        let near = shelved(&catalog.namespace_caches, &namespace)
            .iter()
            .map(|cache| (cache, Some(&namespace)));
        let mut caches = near.chain(
            shelved(&catalog.local_caches, "")
                .iter()
                .map(|cache| (cache, None)),
        );
        let group = object.annotation(keys::NODE_GROUP);
        if let Some((cache, home, claim)) =
            caches.find_map(|(cache, home)| Some((cache, home, cache.claim(uri, group)?)))
        {
            marks = [
                Some(cache.name.clone()),
                home.cloned(),
                Some(cache.source.clone()),
                Some(claim),
            ];
        }
    }
    let places = [
        ("labels", keys::LOCAL_MODEL),
        ("labels", keys::LOCAL_MODEL_NAMESPACE),
        ("annotations", keys::LOCAL_MODEL_SOURCE),
        ("annotations", keys::LOCAL_MODEL_CLAIM),
    ];
    for ((map, key), mark) in places.into_iter().zip(marks) {
        match mark {
            Some(mark) => object.at("metadata").at(map).set(key, mark),
            None if unreadable => {}
            None => drop(
                object
                    .at("metadata")
                    .get_mut(map)
                    .and_then(|map| map.unset(key)),
            ),
        }
    }
}
