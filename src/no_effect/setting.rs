//! One row of the table of settings.

use super::situation::Situation;
use crate::object::view::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// The spec of a predictor, a transformer, an explainer, or a canary's predictor.
    Component,
    Graph,
    Runtime,
    /// The top level of an InferenceService's spec, or the spec of a kind other than a graph or a
    /// runtime.
    Other,
    Annotation,
    Label,
    Config,
}

pub struct Setting {
    pub place: Place,
    /// The keys that this row covers. A field's key is a dotted path with no list index. A key such
    /// as `a.*` covers each key directly under `a` that no row names.
    pub keys: &'static [&'static str],
    /// The conditions that must all hold for the setting to have an effect.
    pub needs: &'static [Need],
    /// Whether the setting has an effect on a model that ModelMesh runs.
    pub is_for_mesh: bool,
}

/// A setting as it was written.
#[derive(Clone, Copy)]
pub struct WrittenSetting<'a> {
    pub value: Node<'a>,
    /// The map that holds the setting and its sibling keys.
    pub siblings: Node<'a>,
}

#[derive(Clone, Copy)]
pub struct Need {
    /// The condition in words, which completes "It acts only" in warnings and reference pages.
    pub when: &'static str,
    pub holds: fn(&Situation<'_>, WrittenSetting<'_>) -> bool,
    pub way_out: &'static str,
}

impl Need {
    pub const fn new(
        when: &'static str,
        holds: fn(&Situation<'_>, WrittenSetting<'_>) -> bool,
    ) -> Need {
        Need {
            when,
            holds,
            way_out: "remove it",
        }
    }

    /// Returns a condition that never holds, for a setting that belongs somewhere other than where
    /// it is written.
    pub const fn never(when: &'static str) -> Need {
        Need::new(when, |_, _| false)
    }

    /// Returns a condition that is documented but draws no warning, for a setting that every
    /// install has or that KServe requires.
    pub const fn noted(when: &'static str) -> Need {
        Need::new(when, |_, _| true).or("")
    }

    pub fn warns(&self) -> bool {
        !self.way_out.is_empty()
    }

    /// Returns a condition on a graph's step, which is documented but always counts as met. One of
    /// the rules for graphs gives the warning instead, since that rule knows which node the step is
    /// in.
    pub const fn of_a_step(when: &'static str) -> Need {
        Need::new(when, |_, _| true)
    }

    pub const fn or(self, way_out: &'static str) -> Need {
        Need { way_out, ..self }
    }
}

impl Setting {
    pub const fn new(
        place: Place,
        keys: &'static [&'static str],
        needs: &'static [Need],
    ) -> Setting {
        Setting {
            place,
            keys,
            needs,
            is_for_mesh: false,
        }
    }

    pub const fn in_mesh_too(self) -> Setting {
        Setting {
            is_for_mesh: true,
            ..self
        }
    }
}
