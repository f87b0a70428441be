//! What Go's libraries do to an object. KServe's children went through them, and usher's must be
//! equal to the byte.

pub mod duration;
pub mod encoding;
pub mod merge;
pub mod quantity;
pub mod template;

pub use encoding::{Layout, canonicalize, encode, normalized, parse_bool, write_string};
pub use quantity::Quantity;
