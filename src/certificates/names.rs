//! The names by which a running replica finds its registrations, and by which it is called.

/// The name of an install's cluster-scoped objects.
pub fn cluster_name(home: &str) -> String {
    format!("usher.{home}")
}

pub fn service_host(home: &str) -> String {
    format!("{NAME}.{home}.svc")
}

/// Of the Deployment, its Service and its account.
pub const NAME: &str = "usher";
