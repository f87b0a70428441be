//! The choice of a storage container for a URI.

use super::{
    catalog::Catalog,
    fact::{Fact, shelved},
    storage_container::{StorageContainer, no_storage},
};
use crate::{
    object::{
        Obstacle,
        uri::{BUILT_IN_SCHEMES, SCHEME_PLACEHOLDER, scheme},
    },
    text::{Uri, quoted},
};

impl Catalog {
    /// Returns the storage container that downloads a URI: the one named, or else the first that
    /// takes the URI, if any does.
    pub fn storage_container(
        &self,
        uri: &str,
        name: Option<&str>,
    ) -> Result<Option<&StorageContainer>, Obstacle> {
        // Without the permission to read storage containers, the configured initializer still
        // serves the schemes that it knows.
        if !(matches!(self.storage_containers, Fact::Forbidden(_))
            && name.is_none()
            && is_built_in(uri))
        {
            self.storage_containers.certain()?;
        }
        let all = shelved(&self.storage_containers, "");
        if let Some(name) = name {
            let found = all
                .iter()
                .find(|container| container.name == name)
                .ok_or_else(|| {
                    no_storage(format!(
                        "there is no ClusterStorageContainer {}; create it or name another",
                        quoted(name)
                    ))
                })?;
            return match found.takes(uri) {
                _ if found.disabled => {
                    Err(found.unusable("is disabled; enable it or name another"))
                }
                _ if !found.for_pods => {
                    Err(found.unusable("is for download jobs; name one for init containers"))
                }
                Ok(true) => Ok(Some(found)),
                Ok(false) => {
                    Err(found.unusable(&format!("does not take {}; name one that does", Uri(uri))))
                }
                Err(pattern) => Err(found.broken(pattern)),
            };
        }
        let mut outcome = Ok(None);
        for container in all
            .iter()
            .filter(|container| container.for_pods && !container.disabled)
        {
            match container.takes(uri) {
                Ok(true) => return Ok(Some(container)),
                // A broken pattern matters only to a URI that nothing else can load.
                Err(pattern) if !is_built_in(uri) => outcome = Err(container.broken(pattern)),
                _ => {}
            }
        }
        outcome
    }

    /// Checks that something can load a URI.
    pub fn can_load(&self, uri: &str) -> Result<(), Obstacle> {
        if is_built_in(uri) || self.storage_container(uri, None)?.is_some() {
            return Ok(());
        }
        Err(no_storage(format!(
            "nothing can load the scheme {}; use one of {}, or add a ClusterStorageContainer for \
             it",
            quoted(scheme(uri).unwrap_or_default()),
            BUILT_IN_SCHEMES.join(", ")
        )))
    }
}

pub fn is_built_in(uri: &str) -> bool {
    scheme(uri).is_none_or(|scheme| BUILT_IN_SCHEMES.contains(&scheme))
        || uri.starts_with(SCHEME_PLACEHOLDER)
}
