//! Hosts, paths and the names of models belong to whoever had them first.
//!
//! The live routes and the statuses of their parents are the whole record, so it outlasts a restart
//! and a change of leader.

mod contest;
mod of_routes;

pub use contest::{Contest, recorded};
pub use of_routes::{MOST_CLAIMS, PATH_ROUTE_SUFFIX, of_route, restricted};

#[cfg(test)]
mod tests;
