//! Ports of Go's JSON encoding, merges, quantities, durations and templates. KServe makes its
//! children with Go's libraries, and usher's children must equal KServe's byte for byte.

pub mod duration;
pub mod encoding;
pub mod merge;
pub mod quantity;
pub mod template;

pub use encoding::{Layout, canonicalize, encode, normalized, parse_bool, write_string};
pub use quantity::Quantity;
