//! Running usher in the Deployment of KServe's manager, and giving it back. Only the image changes.

mod arrival;
mod farewell;
mod manager;
mod registrations;
mod release;
mod swap;

pub use arrival::await_usher;
pub use farewell::foresee;
pub use manager::{
    MANAGER, elects, find, find_marked, image, is_taken, managers, mesh_controllers, previous_image,
};
pub use registrations::unserved_hooks;
pub use release::Release;
pub use swap::{give_back, restore, take};
