//! The certificate that admission is served with: read from files, or made and renewed by usher.

pub mod authority;
pub mod keeper;
pub mod names;
pub mod served;
pub mod workload;
