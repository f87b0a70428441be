//! Finds the labels and annotations of a TrainedModel that ask for protection, such as
//! authentication, which the model would not get. A TrainedModel has no route, and is reached
//! through the route of its service.

use crate::{
    object::{Obstacle, is_private, view::Object},
    workload::protection::{self, Bearer, Way},
};
use serde_json::Value;

/// Returns an obstacle for each label or annotation of the model that asks for protection in vain.
/// Such a request is honoured if the service is private, or has the same annotation.
pub fn ignored(model: &Value, service: Option<&Value>) -> Vec<Obstacle> {
    let (view, service) = (
        Object::of(model),
        Object::of(service.unwrap_or(&Value::Null)),
    );
    if is_private(service.labels().json()) {
        return Vec::new();
    }
    let all = protection::ignored(
        view.labels(),
        view.annotations(),
        Bearer::Object,
        Way::Parent,
    );
    let own = all.filter(|mark| !service.annotations().get(mark.key).matches(mark.value));
    own.map(|mark| mark.within(model)).collect()
}
