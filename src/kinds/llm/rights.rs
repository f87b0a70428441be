//! What the writer of a service was found to be allowed, as admission notes it for the reconciler.
//!
//! Admission writes the annotation anew whenever it is touched, so nobody can give it to themselves.

use super::view::Llm;
use crate::object::keys;
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rights {
    /// The digest of the hosts and paths outside its namespace's own that its route may take.
    pub route: Option<String>,
    /// Whether its scheduler gets a cluster-wide binding. `None` leaves that to where the scheduler
    /// is asked for.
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
