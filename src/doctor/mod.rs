//! What is wrong with an install, a namespace or one service, and how to mend it. It writes
//! nothing.

pub mod fleet;
pub mod install;
pub mod report;
pub mod service;
pub mod team;
