//! Which release of KServe is being taken over.

use crate::{
    cluster::{Client, Target},
    install::session::{InstallError, Step},
    json::Json,
    object::{Kind, names::Image},
};
use std::fmt;

/// The first minor version of KServe that understands the mode names that usher writes, such as
/// `Standard`.
const FIRST_WITH_WAY_BACK: u32 = 16;
const OLDEST_TRIED: u32 = 15;
const NEWEST_TRIED: u32 = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Release {
    /// KServe v0.N, as the image's tag tells.
    Minor(u32),
    /// A release before v0.16, judged by the InferenceService CRD since the image's tag gives no
    /// version of KServe.
    BeforeV16,
    SinceV16,
    Unknown,
}

impl Release {
    pub async fn find(client: &Client, image: &str) -> Result<Release, InstallError> {
        // Distributions number their images in their own ways.
        if let Some((0, minor)) = Image::of(image).version() {
            return Ok(Release::Minor(minor));
        }
        let name = Kind::InferenceService.resource();
        let definition = client.get(Target::new(Kind::Crd, "", &name)).await;
        let definition = definition.to("read KServe's CRD")?.unwrap_or_default();
        let version = definition["spec"]["versions"].named(Kind::InferenceService.version());
        let fields = "/schema/openAPIV3Schema/properties/spec/properties/predictor/properties";
        Ok(match version.and_then(|version| version.pointer(fields)) {
            Some(fields) if fields.get("storageUris").is_some() => Release::SinceV16,
            Some(_) => Release::BeforeV16,
            None => Release::Unknown,
        })
    }

    pub fn has_no_way_back(self) -> bool {
        matches!(
            self,
            Release::BeforeV16 | Release::Minor(..FIRST_WITH_WAY_BACK)
        )
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Release::Minor(minor @ OLDEST_TRIED..=NEWEST_TRIED) => write!(f, "KServe v0.{minor}"),
            Release::Minor(minor) => write!(f, "KServe v0.{minor}, which usher was not tried with"),
            Release::BeforeV16 => f.write_str("KServe v0.15 or older, by its CRD"),
            Release::SinceV16 => f.write_str("KServe v0.16 or later, by its CRD"),
            Release::Unknown => f.write_str("an unknown release of KServe"),
        }
    }
}
