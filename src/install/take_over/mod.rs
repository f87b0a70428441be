//! Running usher in the Deployment of one of KServe's controllers, and giving that Deployment back.
//! Only the image changes, and for the LLM controller one flag.

mod arrival;
mod controller;
mod going_back;
mod manager;
mod registrations;
mod release;
mod swap;

pub use arrival::await_usher;
pub use controller::Controller;
pub use going_back::foresee;
pub use manager::{
    MANAGER, deployments, elects, find, find_marked, image, is_taken, managers, mesh_controllers,
    previous_image,
};
pub use registrations::unserved_hooks;
pub use release::Release;
pub use swap::{give_back, restore, take};
