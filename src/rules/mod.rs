//! What the rules of every kind are made of, and the rules that kinds share.

pub mod annotations;
pub mod containers;
pub mod general;
pub mod mode;
pub mod multi_node;
pub mod names;
pub mod options;
pub mod report;
pub mod request;
pub mod run;
pub mod writer;

pub use report::Report;
pub use run::{RequestCheck, Subject, apply};

pub use request::Request;
