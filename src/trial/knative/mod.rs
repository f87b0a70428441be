//! What Knative Serving refuses in a revision, or drops from it, as of release 1.21.

pub mod annotations;
pub mod fields;
pub mod pod;
pub mod scale;
pub mod settings;

pub use fields::as_deployed;
