//! ClusterStorageContainer: what downloads the models of some URIs. `facts` chooses one.

use super::row::{Admission, Definition, Row, Work};
use crate::{
    config::features::Feature,
    object::{
        Kind,
        view::{ClusterStorageContainer, View},
    },
};

pub const ROW: Row = Row {
    kind: Kind::ClusterStorageContainer,
    feature: Feature::Always,
    shape: ClusterStorageContainer::shape,
    definition: Some(Definition {
        short_name: None,
        has_status: false,
        columns: &[],
    }),
    admission: Admission {
        hooks: &[],
        mutate: None,
        validate: None,
        rules: Vec::new,
        also_judges: &[],
        validate_elsewhere: None,
        is_used_while_terminating: false,
        probe: None,
    },
    verbs: &["list", "watch"],
    work: Work::None,
    depends_on: |_| Vec::new(),
    draw: None,
};
