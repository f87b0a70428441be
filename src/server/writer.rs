//! Finds out which permissions the user who sent a request has. The core is synchronous, so each
//! permission that it asks about is noted, the API server is asked, and the core is run again.

use crate::{
    cluster::Cluster,
    json::Json,
    object::Kind,
    rules::writer::{AUTH_DELEGATOR, Right, Writer},
};
use serde_json::{Value, json, value::RawValue};
use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

/// The most bytes of `userInfo` that are parsed. A real user's name and groups take far fewer.
const LONGEST_USER: usize = 256 << 10;

#[derive(Default)]
pub struct Answers(Mutex<BTreeMap<Right, Option<bool>>>);

impl Writer for Answers {
    fn may(&self, right: Right) -> bool {
        self.all().entry(right).or_default().unwrap_or(false)
    }
}

impl Answers {
    fn all(&self) -> MutexGuard<'_, BTreeMap<Right, Option<bool>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns a right that the core has asked about, and that the API server has not yet answered.
    pub fn open_question(&self) -> Option<Right> {
        self.all()
            .iter()
            .find(|(_, answer)| answer.is_none())
            .map(|(right, _)| *right)
    }

    /// Asks the API server whether `user` has a right, and stores the answer. A right that it does
    /// not confirm counts as missing.
    pub async fn ask(
        &self,
        right: Right,
        user: Option<&RawValue>,
        namespace: &str,
        cluster: &Cluster,
    ) {
        let user = user
            .map(RawValue::get)
            .filter(|text| text.len() < LONGEST_USER);
        let user: Value = user.and_then(|text| text.parse().ok()).unwrap_or_default();
        // The API server allows this group everything, before it looks at any role.
        let is_master = user["groups"].items().contains(&"system:masters".into());
        let mut is_allowed = true;
        for call in calls(right, namespace) {
            is_allowed = is_master || (is_allowed && cluster.allows(&user, call, namespace).await);
        }
        self.all().insert(right, Some(is_allowed));
    }
}

/// Returns the API calls that `right` must allow, each as the `resourceAttributes` of an access
/// review.
fn calls(right: Right, namespace: &str) -> Vec<Value> {
    let call = |verb: &str, kind: Kind, namespace: &str, name: &str| json!({"verb": verb, "group": kind.group(), "resource": kind.plural(), "namespace": namespace, "name": name});
    match right {
        Right::CreateRoutes => vec![call("create", Kind::HttpRoute, namespace, "")],
        Right::DelegateAuth => vec![
            call("create", Kind::ClusterRoleBinding, "", ""),
            call("bind", Kind::ClusterRole, "", AUTH_DELEGATOR),
        ],
    }
}
