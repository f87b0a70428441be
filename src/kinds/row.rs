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
    /// The details of the kind's CRD, or `None` for a kind that Kubernetes or KServe must define.
    pub definition: Option<Definition>,
    pub admission: Admission,
    /// The verbs that usher's RBAC role has on the kind. The verbs on its `status` and `finalizers`
    /// subresources follow from `work`.
    pub verbs: &'static [&'static str],
    pub work: Work,
    /// Returns the links to what an object depends on. A change to any of those dependencies queues
    /// a reconcile of the object.
    pub depends_on: fn(&Value) -> Vec<Link>,
    /// Draws an object in the flowchart of how requests flow.
    pub draw: Option<fn(&Value, &mut Chart)>,
}

/// What a kind's CRD says besides the schema.
pub struct Definition {
    pub short_name: Option<&'static str>,
    pub has_status: bool,
    /// The columns that `kubectl get` prints, before the object's age.
    pub columns: &'static [Column],
    pub descriptions: Descriptions,
}

/// The texts for `kubectl explain`, each keyed by a suffix of a field's path. The first key that
/// matches is used, and the key `""` describes the kind itself.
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
    /// Sets an object's defaults. For a pod, it injects storage, credentials and the agent.
    pub mutate: Option<Mutate>,
    pub validate: Option<fn(Request<'_>, &mut Findings)>,
    pub validate_deletion: Option<fn(Request<'_>, &mut Findings)>,
    /// Returns every rule for which `mutate` or `validate` can report a finding.
    pub rules: fn() -> Vec<Rule>,
    /// The other kinds that `validate` has rules for.
    pub also_judges: &'static [Kind],
    /// Applies the rules that hold even in a namespace that this install does not watch.
    pub validate_elsewhere: Option<fn(&Value, &mut Findings)>,
    /// Whether an object stays in use while it is being deleted, so that an edit of its spec is
    /// still validated then.
    pub is_used_while_terminating: bool,
    /// Returns the fields of an object that fits the schema and that the hook refuses. `usher
    /// doctor` sends that object to test the hook.
    pub probe: Option<fn() -> Value>,
}

pub type Mutate = fn(&mut Value, Request<'_>, &mut Findings) -> Result<(), Obstacle>;

/// An admission webhook that usher serves. The paths are KServe's, so that KServe's registrations
/// keep working.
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
    /// The hook is one of ModelMesh's, and applies only the rules that ModelMesh mode adds.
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

/// How the objects of a kind are reconciled.
#[derive(Clone, Copy)]
pub enum Work {
    /// The objects are only read, and never reconciled.
    None,
    Parent(&'static Parent),
    /// All the TrainedModels of one service are reconciled together.
    TrainedModels,
    /// The object is reconciled by a call to ModelMesh.
    MeshModel,
    /// A finalizer keeps the LLMInferenceServiceConfig from being deleted while an
    /// LLMInferenceService uses it.
    LlmConfig,
}

/// A kind whose plan is a set of children and a status.
pub struct Parent {
    pub children: &'static [Kind],
    /// Whether the parent's status reports on its pods, so that they must be watched.
    pub follows_pods: bool,
    pub finalizer: Option<Finalizer>,
    pub plan: fn(&Value, &Observed, Context<'_>) -> Plan,
}

/// A finalizer that holds up a parent's deletion until its dependants have been deleted.
pub struct Finalizer {
    pub name: &'static str,
    pub is_needed: fn(&Value, &Config) -> bool,
    pub dependants: Kind,
    /// Returns the name of the parent that a dependant refers to.
    pub parent_of: fn(&Value) -> &str,
    /// Takes the parent and the current time. Returns the status to write while the deletion must
    /// wait, or `None` once it may go on.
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

    /// Returns the finalizer that usher puts on objects of this kind, if there is one.
    pub fn finalizer(&self) -> Option<&'static str> {
        match self.work {
            Work::Parent(parent) => parent.finalizer.as_ref().map(|finalizer| finalizer.name),
            Work::TrainedModels => Some(keys::TRAINED_MODEL_FINALIZER),
            Work::LlmConfig => Some(keys::LLM_CONFIG_FINALIZER),
            Work::None | Work::MeshModel => None,
        }
    }
}
