//! `usher doctor`: what is wrong with an install or with one service, and how to mend it. It writes
//! nothing.

pub mod install;
pub mod service;
