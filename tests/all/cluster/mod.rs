mod admission;
mod certificates;
mod install;
mod permissions;
mod preview;
mod reconcile;
mod recovery;
