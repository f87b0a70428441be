//! What the rules of every kind are made of, and the rules that kinds share.

pub mod common;
pub mod ratchet;
pub mod request;

pub use ratchet::Ratchet;
pub use request::Request;
