//! One row of the table of settings.

use super::situation::Situation;
use crate::object::view::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// A predictor, a transformer, an explainer, or a canary's predictor.
    Component,
    Graph,
    Runtime,
    /// The other kinds, and the top of a service's spec.
    Other,
    Annotation,
    Label,
    Config,
}

pub struct Setting {
    pub place: Place,
    /// Dotted paths with no index. A last part of `*` stands for the fields that are not named.
    pub keys: &'static [&'static str],
    /// It acts where all of these hold.
    pub needs: &'static [Need],
    /// Whether it acts for a model that ModelMesh runs.
    pub is_for_mesh: bool,
}

/// A setting as it was written.
#[derive(Clone, Copy)]
pub struct WrittenSetting<'a> {
    pub value: Node<'a>,
    /// The map that it is in.
    pub siblings: Node<'a>,
}

#[derive(Clone, Copy)]
pub struct Need {
    /// Completes "It acts only".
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

    /// For a setting that belongs to something else than what it is written on.
    pub const fn never(when: &'static str) -> Need {
        Need::new(when, |_, _| false)
    }

    /// For one that is not warned of, since every install has it, or KServe requires it.
    pub const fn noted(when: &'static str) -> Need {
        Need::new(when, |_, _| true).or("")
    }

    pub fn warns(&self) -> bool {
        !self.way_out.is_empty()
    }

    /// A graph's own rule warns of it, since that knows the step's node.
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
