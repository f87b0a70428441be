//! usher's caches of the cluster: watches, discovery and the config, kept current and offered to
//! the core as facts.

mod access;
pub mod cache;
mod cache_state;
mod census;
pub mod client;
pub mod discovery;
mod entrances;
pub mod entry;
pub mod error;
pub mod fetch;
pub mod items;
pub mod jitter;
pub mod knative_settings;
pub mod list;
pub mod lookup;
mod packed;
pub mod parsed;
pub mod permissions;
pub mod served;
pub mod store;
pub mod tally;
pub mod target;
pub mod throttle;
pub mod transport;
pub mod watch;
pub mod watched;

pub use cache::{Cause, Cluster, Listener};
pub use cache_state::CacheState;
pub use client::Client;
pub use entrances::may_list;
pub use error::ApiError;
pub use target::Target;
pub use watched::{for_admission, for_reconciling};
