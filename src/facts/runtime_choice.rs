//! The choice of a runtime for a model.

use super::{
    catalog::Catalog,
    fact::{Fact, shelved},
    runtime::Runtime,
};
use crate::{
    object::{
        FieldPath, Obstacle, reasons,
        view::{ModelFormat, ModelSpec},
    },
    text::{nearest, quoted},
};
use serde_json::Value;

/// The model that needs a runtime, and the circumstances that affect the choice.
pub struct Wanted<'a> {
    pub namespace: &'a str,
    pub model: &'a Value,
    pub at: &'a FieldPath,
    pub multi_node: bool,
    /// Whether the service already runs on a namespaced ServingRuntime. If so, and ServingRuntimes
    /// cannot be read, it is not safe to fall back on a ClusterServingRuntime.
    pub on_namespaced: bool,
}

impl<'a> Wanted<'a> {
    fn view(&self) -> ModelSpec<'a> {
        ModelSpec::of(self.model)
    }
}

impl Catalog {
    /// Returns a namespace's own runtimes, and then the cluster's.
    fn runtimes_for(&self, namespace: &str) -> impl Iterator<Item = &Runtime> {
        let all = shelved(&self.runtimes, namespace)
            .iter()
            .chain(shelved(&self.cluster_runtimes, ""));
        all.map(|runtime| &**runtime)
    }
    /// Returns the runtime of this name. A namespace's own runtime hides the cluster's.
    pub fn runtime(&self, namespace: &str, name: &str) -> Option<&Runtime> {
        self.runtimes_for(namespace)
            .find(|runtime| runtime.name == name)
    }

    /// Fails if the named runtime was too large to read. With no name, fails if any runtime that
    /// the namespace can use was too large. Such a runtime is not gone: models may be running on
    /// it.
    pub(crate) fn check_read(&self, namespace: &str, name: Option<&str>) -> Result<(), Obstacle> {
        let mut all = self.runtimes_for(namespace);
        let Some(unread) =
            all.find(|runtime| runtime.is_unread && name.is_none_or(|name| runtime.name == name))
        else {
            return Ok(());
        };
        let message = format!(
            "the runtime {} is too large to read; make it smaller, or delete it",
            quoted(&unread.name)
        );
        Err(Obstacle::new(
            reasons::RUNTIME_NOT_RECOGNIZED,
            FieldPath::new("spec"),
            message,
        ))
    }

    pub fn select_runtime(&self, wanted: &Wanted<'_>) -> Result<&Runtime, Obstacle> {
        if wanted.on_namespaced || !matches!(self.runtimes, Fact::Forbidden(_)) {
            self.runtimes.certain()?;
        }
        let name = wanted.view().runtime().get();
        self.check_read(wanted.namespace, name)?;
        let found = match name {
            Some(name) => self.runtime(wanted.namespace, name),
            None => self.best_runtime(wanted),
        };
        let Some(runtime) = found else {
            self.runtimes.certain()?;
            self.cluster_runtimes.certain()?;
            let known = || self.runtimes_for(wanted.namespace);
            let (mut obstacle, written, choices): (_, _, Vec<&str>) = match name {
                Some(name) => (
                    no_such_runtime(wanted, name),
                    name,
                    known().map(|runtime| &*runtime.name).collect(),
                ),
                None => (
                    nothing_fits(wanted),
                    wanted.view().model_format().name().text(),
                    known()
                        .flat_map(|runtime| &runtime.offered)
                        .map(String::as_str)
                        .collect(),
                ),
            };
            if let Some(meant) = nearest(written, choices.iter().copied())
                && !choices.contains(&written)
            {
                obstacle.message += &format!(". Did you mean {}?", quoted(meant));
            }
            return Err(obstacle);
        };
        if name.is_some() {
            check_fit(runtime, wanted)?;
        }
        Ok(runtime)
    }

    fn best_runtime(&self, wanted: &Wanted<'_>) -> Option<&Runtime> {
        let format = wanted.view().model_format();
        let protocol = wanted.view().protocol_version().get().unwrap_or("v1");
        let name = format.name().text();
        [
            shelved(&self.runtimes, wanted.namespace),
            shelved(&self.cluster_runtimes, ""),
        ]
        .into_iter()
        .find_map(|shelf| {
            let fitting = shelf.iter().map(|runtime| &**runtime).filter(|runtime| {
                runtime.offered.iter().any(|offered| offered == name)
                    && runtime
                        .fitting(format)
                        .any(|entry| entry.auto_select().is_on())
                    && runtime.speaks(protocol)
                    && !runtime.is_disabled()
                    && !runtime.is_multi_model()
                    && runtime.view().worker_spec().is_set() == wanted.multi_node
            });
            fitting.max_by_key(|runtime| runtime.rank(name))
        })
    }
}

pub fn describe(format: ModelFormat<'_>) -> String {
    match format.version().get() {
        Some(version) => format!(
            "{} version {}",
            quoted(format.name().text()),
            quoted(version)
        ),
        None => quoted(format.name().text()),
    }
}

pub fn nothing_fits(wanted: &Wanted<'_>) -> Obstacle {
    let message = format!(
        "no {}runtime is auto-selected for the format {} over protocol {}; install one, name one \
         in runtime, or set another protocolVersion",
        if wanted.multi_node { "multi-node " } else { "" },
        describe(wanted.view().model_format()),
        quoted(wanted.view().protocol_version().get().unwrap_or("v1")),
    );
    Obstacle::new(
        reasons::NO_SUPPORTING_RUNTIME,
        wanted.at.field("modelFormat"),
        message,
    )
}

pub fn no_such_runtime(wanted: &Wanted<'_>, name: &str) -> Obstacle {
    let message = format!(
        "there is no runtime {}; create it, or leave the field out to have one selected",
        quoted(name)
    );
    Obstacle::new(
        reasons::RUNTIME_NOT_RECOGNIZED,
        wanted.at.field("runtime"),
        message,
    )
}

pub fn check_fit(runtime: &Runtime, wanted: &Wanted<'_>) -> Result<(), Obstacle> {
    let format = wanted.view().model_format();
    let protocol = wanted.view().protocol_version().text();
    let (reason, field, fault) = if runtime.is_disabled() {
        (
            reasons::RUNTIME_DISABLED,
            "runtime",
            "is disabled".to_owned(),
        )
    } else if !runtime.speaks(protocol) {
        (
            reasons::NO_SUPPORTING_RUNTIME,
            "protocolVersion",
            format!("does not speak {}", quoted(protocol)),
        )
    } else if runtime.fitting(format).next().is_none() {
        (
            reasons::NO_SUPPORTING_RUNTIME,
            "modelFormat",
            format!("does not list the format {}", describe(format)),
        )
    } else {
        return Ok(());
    };
    let message = format!(
        "the runtime {} {fault}; change it or name another",
        quoted(&runtime.name)
    );
    Err(Obstacle::new(reason, wanted.at.field(field), message))
}
