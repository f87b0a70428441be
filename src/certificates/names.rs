//! The names of an install's registrations and of its Service, through which the API server calls
//! the hooks.

use crate::object::Kind;

/// Returns `usher.HOME`, where `home` is usher's namespace. It names usher's main role and its
/// binding, and the names of the install's registrations are built from it.
pub fn cluster_name(home: &str) -> String {
    format!("usher.{home}")
}

/// Returns the name of one of an install's registrations, given its [`cluster_name`].
///
/// The API server calls mutating hooks in the order of these names. The pod hook must come before
/// the injectors of Istio and Linkerd, whose init containers cut later ones off from the network.
pub fn registration(kind: Kind, install: &str) -> String {
    if kind == Kind::MutatingWebhookConfiguration {
        format!("inferenceservice.{install}")
    } else {
        install.to_owned()
    }
}

/// Returns every name that a registration of this kind may have, the current name first. An install
/// by version 0.1 has both registrations under its [`cluster_name`] until its manifests are
/// upgraded.
pub fn registration_names(kind: Kind, install: &str) -> Vec<String> {
    let mut names = vec![registration(kind, install), install.to_owned()];
    names.dedup();
    names
}

pub fn service_host(home: &str) -> String {
    format!("{NAME}.{home}.svc")
}

/// The name of usher's Deployment, Service and ServiceAccount.
pub const NAME: &str = "usher";
