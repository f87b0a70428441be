//! The permissions of the user who creates or updates the object under review. usher does nothing
//! on that user's behalf that the user may not do directly.

/// Something that usher does for an object, and that not every tenant may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Right {
    /// Creating HTTPRoutes in the object's namespace.
    CreateRoutes,
    /// Binding an account to the ClusterRole `system:auth-delegator`.
    DelegateAuth,
}

pub const AUTH_DELEGATOR: &str = "system:auth-delegator";

pub trait Writer {
    /// Whether the writer of the object has a right. Answering can take a call to the API server,
    /// so ask only when it matters.
    fn may(&self, right: Right) -> bool;
}

/// A writer with every right, who stands in where there is no cluster to ask, as in `usher check`.
pub struct Administrator;

impl Writer for Administrator {
    fn may(&self, _: Right) -> bool {
        true
    }
}
