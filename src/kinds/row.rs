//! All that the rest of usher knows of a kind. No field has a default, so none can be forgotten.

use super::{chart::Chart, link::Link};
use crate::{
    config::{Config, features::Feature},
    object::{Findings, Kind, Obstacle, Rule, keys, schema::Shape},
    plan::{Context, Observed, Plan},
    rules::Request,
};
use serde_json::Value;

pub struct Row {
    pub kind: Kind,
    pub feature: Feature,
    pub shape: fn() -> Shape,
    /// `None` for a kind that Kubernetes or KServe must define.
    pub definition: Option<Definition>,
    pub admission: Admission,
    /// What usher's role may do to it. Its status and its finalizers follow from the other fields.
    pub verbs: &'static [&'static str],
    pub work: Work,
    /// A change to any of these wakes it.
    pub depends_on: fn(&Value) -> Vec<Link>,
    /// Its part in the path of a request.
    pub draw: Option<fn(&Value, &mut Chart)>,
}

/// What its CRD says besides its shape.
pub struct Definition {
    pub short_name: Option<&'static str>,
    pub has_status: bool,
    /// For `kubectl get`. Its age comes after them.
    pub columns: &'static [Column],
    pub descriptions: Descriptions,
}

/// For `kubectl explain`, by the end of a field's path. The first that fits counts, and `""` is the
/// kind itself.
pub type Descriptions = &'static [(&'static str, &'static str)];

pub struct Column {
    pub name: &'static str,
    pub json_type: &'static str,
    pub path: &'static str,
}

pub const fn column(name: &'static str, json_type: &'static str, path: &'static str) -> Column {
    Column {
        name,
        json_type,
        path,
    }
}

pub const URL: Column = column("URL", "string", ".status.url");
pub const READY: Column = column(
    "Ready",
    "string",
    ".status.conditions[?(@.type=='Ready')].status",
);

pub const REASON: Column = column(
    "Reason",
    "string",
    ".status.conditions[?(@.type=='Ready')].reason",
);

pub struct Admission {
    pub hooks: &'static [Hook],
    /// Gives it its defaults, or what is injected.
    pub mutate: Option<Mutate>,
    pub validate: Option<fn(Request<'_>, &mut Findings)>,
    pub validate_deletion: Option<fn(Request<'_>, &mut Findings)>,
    /// Every rule that `mutate` and `validate` report under.
    pub rules: fn() -> Vec<Rule>,
    /// Other kinds that `validate` has rules for.
    pub also_judges: &'static [Kind],
    /// The rules that hold even in a namespace that this install does not watch.
    pub validate_elsewhere: Option<fn(&Value, &mut Findings)>,
    /// It stays in use while it is being deleted, so an edit of its spec is still judged then.
    pub is_used_while_terminating: bool,
    /// The fields of an object that fits the schema and that the hook refuses. `usher doctor` sends
    /// it.
    pub probe: Option<fn() -> Value>,
}

pub type Mutate = fn(&mut Value, Request<'_>, &mut Findings) -> Result<(), Obstacle>;

/// An admission path. They are KServe's, so that its registrations keep working.
#[derive(Clone, Copy)]
pub struct Hook {
    pub path: &'static str,
    pub kind: Kind,
    /// A second kind that the API server sends to this path.
    pub also_takes: Option<Kind>,
    pub purpose: HookPurpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HookPurpose {
    Mutate,
    Validate,
    /// The hook is one of ModelMesh's, and applies only the rules that this mode adds.
    ValidateForMesh,
}

impl Hook {
    pub const fn new(path: &'static str, kind: Kind, purpose: HookPurpose) -> Hook {
        Hook {
            path,
            kind,
            also_takes: None,
            purpose,
        }
    }

    pub fn mutates(&self) -> bool {
        self.purpose == HookPurpose::Mutate
    }
}

/// How it is reconciled.
#[derive(Clone, Copy)]
pub enum Work {
    /// It is only read.
    None,
    Parent(&'static Parent),
    /// All those of one service together.
    TrainedModels,
    /// By a call to ModelMesh.
    MeshModel,
    /// It is held while a service uses it.
    LlmConfig,
}

/// A kind whose plan is a set of children and a status.
pub struct Parent {
    pub children: &'static [Kind],
    /// Its status tells of its pods, so they are watched.
    pub follows_pods: bool,
    pub finalizer: Option<Finalizer>,
    pub plan: fn(&Value, &Observed, Context<'_>) -> Plan,
}

/// Holds up a parent's deletion until its dependants have been deleted.
pub struct Finalizer {
    pub name: &'static str,
    pub is_needed: fn(&Value, &Config) -> bool,
    pub dependants: Kind,
    /// The name of the parent that a dependant asks for.
    pub parent_of: fn(&Value) -> &str,
    /// Given the time: the parent's status, for as long as something else must come first.
    pub waits: Option<Waits>,
}

pub type Waits = fn(&Value, &str, Context<'_>) -> Option<Value>;

impl Row {
    pub fn is_reconciled(&self) -> bool {
        !matches!(self.work, Work::None)
    }

    pub fn parent(&self) -> Option<&'static Parent> {
        match self.work {
            Work::Parent(parent) => Some(parent),
            Work::None | Work::TrainedModels | Work::MeshModel | Work::LlmConfig => None,
        }
    }

    /// The finalizer that usher puts on it.
    pub fn finalizer(&self) -> Option<&'static str> {
        match self.work {
            Work::Parent(parent) => parent.finalizer.as_ref().map(|finalizer| finalizer.name),
            Work::TrainedModels => Some(keys::TRAINED_MODEL_FINALIZER),
            Work::LlmConfig => Some(keys::LLM_CONFIG_FINALIZER),
            Work::None | Work::MeshModel => None,
        }
    }
}
