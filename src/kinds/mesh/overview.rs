//! The summary that a namespace's reconcile leaves for the reconciles of its models: the runtimes,
//! their problems, and the mesh's URLs.

use super::{model::Model, runtime::Labels};
use crate::object::{FieldPath, Obstacle, reasons};
use std::{collections::BTreeSet, sync::Arc};

/// What a model needs to know of its namespace.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overview {
    /// Why nothing can run in the namespace, or why usher cannot tell.
    pub obstacle: Option<Obstacle>,
    pub runtimes: Vec<Offer>,
    /// A problem of the whole namespace, which keeps all of its runtimes from serving.
    pub trouble: Option<String>,
    /// The mesh's gRPC URL and its REST URL. The second is empty if the REST proxy is off.
    pub urls: (String, String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub name: String,
    pub deployment: String,
    pub labels: Labels,
    /// What keeps the runtime from having pods.
    pub trouble: Option<String>,
}

impl Overview {
    /// Returns an overview that says only why the namespace could not be read.
    pub fn unknown(why: &str) -> Overview {
        Overview {
            obstacle: Some(Obstacle::new(
                reasons::CLUSTER_UNREADABLE,
                FieldPath::new("spec"),
                why,
            )),
            ..Overview::default()
        }
    }

    pub fn troubles(&self) -> BTreeSet<&String> {
        self.trouble
            .iter()
            .chain(
                self.runtimes
                    .iter()
                    .filter_map(|offer| offer.trouble.as_ref()),
            )
            .collect()
    }

    /// Whether any runtime that could load one of `models` is unable to have pods.
    pub fn takers_in_trouble(&self, models: &[Arc<Model>]) -> bool {
        models
            .iter()
            .flat_map(|model| self.takers(model))
            .any(|offer| offer.trouble.is_some())
    }

    pub fn takers<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = &'a Offer> {
        self.runtimes
            .iter()
            .filter(|offer| offer.labels.take(&model.model_type))
    }
}
