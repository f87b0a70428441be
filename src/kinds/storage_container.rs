//! ClusterStorageContainer: the init container that downloads models from the URIs that it
//! supports. The `facts` module chooses the storage container for a URI.

use super::row::{Admission, Definition, Descriptions, Row, Work};
use crate::{
    config::features::Feature,
    object::{
        Kind,
        view::{ClusterStorageContainer, View},
    },
};

#[rustfmt::skip]
const DESCRIPTIONS: Descriptions = &[
    ("", "The init container that downloads the models of some URIs."),
    ("spec", "The container, and the URIs that it takes."),
    ("spec.container", "Laid over the config's storageInitializer."),
    ("spec.supportedUriFormats", "The URIs, each by a prefix or a regular expression."),
    ("spec.supportsMultiModelDownload", "Whether it can serve storageUris."),
];

pub const ROW: Row = Row {
    kind: Kind::ClusterStorageContainer,
    feature: Feature::Main,
    shape: ClusterStorageContainer::shape,
    definition: Some(Definition {
        short_name: None,
        has_status: false,
        columns: &[],
        descriptions: DESCRIPTIONS,
    }),
    admission: Admission {
        hooks: &[],
        mutate: None,
        validate: None,
        rules: Vec::new,
        also_judges: &[],
        validate_deletion: None,
        validate_elsewhere: None,
        is_used_while_terminating: false,
        probe: None,
    },
    verbs: &["list", "watch"],
    work: Work::None,
    depends_on: |_| Vec::new(),
    draw: None,
};
