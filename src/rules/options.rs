//! The rules of usher's own annotations.

use super::{report::Report, request::Request};
use crate::object::{
    Rule, keys, options,
    view::{Object, StringMap},
};

pub const INVALID_OPTION: Rule = Rule::ratcheted(
    "invalid-option",
    "One of usher's own annotations has a value that cannot be used.",
    (),
);

pub const OPTION_RESTARTS: Rule = Rule::warning(
    "option-restarts",
    "Changing an annotation under `kserve-usher/` restarts the pods, since the config passes it on \
     to them.",
    (),
);

/// Reports each of usher's annotations that has an unusable value. It checks the object's
/// annotations and `parts`, which are the annotations of its parts, such as components.
pub fn invalid_option<'a>(
    request: &Request<'a>,
    parts: impl IntoIterator<Item = StringMap<'a>>,
    out: &mut Report<'_>,
) {
    let own = Object::of(request.object).annotations();
    for (key, value) in [own].into_iter().chain(parts).flat_map(StringMap::iter) {
        if let Some(message) = options::fault(key, value.text()) {
            out.add(value, message);
        }
    }
}

/// Reports each change to one of usher's annotations that reaches the pods, and so restarts them.
/// `parts` are the annotations of each part, as stored and as they are to be.
pub fn option_restarts<'a>(
    request: &Request<'a>,
    parts: impl IntoIterator<Item = (StringMap<'a>, StringMap<'a>)>,
    out: &mut Report<'_>,
) {
    let Some((old, config)) = request.old.zip(request.config.inference_service.get().ok()) else {
        return;
    };
    let kept = &config.service_annotation_disallowed_list;
    let own = (
        Object::of(old).annotations(),
        Object::of(request.object).annotations(),
    );
    for (before, after) in [own].into_iter().chain(parts) {
        for key in options::KEYS {
            if before.get(key).get() != after.get(key).get() && kept.iter().all(|it| it != key) {
                let message = format!(
                    "reaches the pods, so this change restarts them; to avoid that, have the key \
                     listed in inferenceService.serviceAnnotationDisallowedList of {}",
                    keys::CONFIG_MAP
                );
                out.add(after.get(key), message);
            }
        }
    }
}
