//! The core of ModelMesh mode, which packs many models into shared runtime pods. `controller::mesh`
//! is its shell.
//!
//! The mesh, its adapters and its REST proxy are upstream's images. Pod templates, model ids and
//! keys are equal to those of upstream's controller, so that a takeover restarts no pod and reloads
//! no model.

pub mod etcd;
pub mod model;
pub mod namespace;
pub mod pod;
pub mod rules;
pub mod runtime;
pub mod served;
pub mod status;
pub mod stock;
pub mod wire;

pub use served::NOT_SERVED;
