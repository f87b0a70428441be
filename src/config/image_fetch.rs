//! What `storageInitializer` says of fetching a model out of an image, which came after KServe v0.20.

use super::complete::Complete;
use crate::object::names::Image;
use serde::Deserialize;

const FIRST_RELEASE: (u32, u32) = (0, 21);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ImageFetch {
    image: String,
    oci_insecure_registry: Option<bool>,
}

impl ImageFetch {
    /// An older initializer cannot fetch. With that, `fetch` means a modelcar, as it did to v0.20.
    pub(crate) fn is_possible(&self) -> bool {
        self.oci_insecure_registry.is_some()
            || Image::of(&self.image).version() >= Some(FIRST_RELEASE)
    }

    pub(crate) fn is_insecure(&self) -> bool {
        self.oci_insecure_registry == Some(true)
    }
}

impl Complete for ImageFetch {}
