//! The state that all checks of an install share: the client, the report and the manager's details.

use crate::{
    cluster::{Client, discovery::Served},
    config::features::{Features, Reach},
    doctor::report::Report,
    object::Kind,
};

/// The manager being checked: its namespace, its service account, and what it serves.
pub struct Manager {
    pub home: String,
    pub account: String,
    /// The namespaces that the manager serves. The list is empty in cluster scope.
    pub namespaces: Vec<String>,
    pub features: Features,
}

impl Manager {
    pub fn reach(&self) -> Reach {
        Reach::of(&self.namespaces)
    }

    pub fn user(&self) -> String {
        format!("system:serviceaccount:{}:{}", self.home, self.account)
    }
}

pub struct Doctor<'a> {
    pub client: &'a Client,
    pub served: Served,
    pub report: Report,
}

impl Doctor<'_> {
    pub fn lacks(&self, kind: Kind) -> bool {
        self.served.get(&kind) == Some(&false)
    }
}
