//! The annotation in which admission records, for the reconciler, what the user who wrote a service
//! is allowed to do.
//!
//! Admission recomputes the annotation whenever a user changes it, so nobody can forge it.

use super::view::Llm;
use crate::object::keys;
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rights {
    /// The digest of the hosts and paths that the service's route may take beyond those that its
    /// namespace owns.
    pub route: Option<String>,
    /// Whether the service's scheduler gets a ClusterRoleBinding. With `None` it does, unless only
    /// a config of the service's own namespace asks for the scheduler.
    pub binding: Option<bool>,
}

impl Rights {
    pub fn of(service: Llm<'_>) -> Rights {
        let mut rights = Rights::default();
        for entry in service.annotations().get(keys::RIGHTS).text().split(',') {
            match entry.split_once('=') {
                Some(("route", digest)) => rights.route = Some(digest.to_owned()),
                Some(("binding", answer)) => rights.binding = answer.parse().ok(),
                _ => {}
            }
        }
        rights
    }
}

impl fmt::Display for Rights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let route = self.route.iter().map(|digest| format!("route={digest}"));
        let binding = self.binding.map(|answer| format!("binding={answer}"));
        f.write_str(&Vec::from_iter(route.chain(binding)).join(","))
    }
}
