//! The names of KServe's images.

/// The release whose images the built-in objects name.
pub const KSERVE_VERSION: &str = "v0.20.0";

pub fn image(name: &str) -> String {
    format!("kserve/{name}:{KSERVE_VERSION}")
}
