//! Memory for the work on large objects. A reconcile holds several parsed copies of an object and
//! its children, so large ones take turns, and leave the other workers to everyone else.

use super::next::Next;
use crate::{
    cluster::jitter,
    json::size::{MIB, Size},
};
use std::time::Duration;
use tokio::sync::{Semaphore, SemaphorePermit};

/// The footprint up to which a job needs no room. A service with three components has about half of
/// it.
const FREE: usize = MIB;
/// A job that is larger than all of this runs alone.
const SHARED: usize = 8 * MIB;
const PAUSE: Duration = Duration::from_millis(500);

pub struct Room(Semaphore);

/// Held for as long as the job runs.
#[derive(Default)]
pub struct Space<'a>(Option<SemaphorePermit<'a>>);

impl Default for Room {
    fn default() -> Room {
        Room(Semaphore::new(SHARED))
    }
}

impl Room {
    /// Grows a job's space to fit this size, or says when to try again.
    pub fn take<'a>(&'a self, space: &mut Space<'a>, size: Size) -> Result<(), Next> {
        let needed = size.footprint().min(SHARED);
        if needed <= FREE.max(space.0.as_ref().map_or(0, SemaphorePermit::num_permits)) {
            return Ok(());
        }
        space.0 = None;
        space.0 = Some(
            self.0
                .try_acquire_many(needed as u32)
                .map_err(|_| Next::After(jitter::up_to(PAUSE)))?,
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_jobs_take_turns_and_keep_no_small_one_waiting() {
        let room = Room::default();
        let mut first = Space::default();
        assert_eq!(room.take(&mut first, Size::OBJECT), Ok(()));
        assert!(
            room.take(&mut Space::default(), Size::text(2 * MIB))
                .is_err()
        );
        assert_eq!(room.take(&mut Space::default(), Size::text(10_000)), Ok(()));
        drop(first);
        assert_eq!(room.take(&mut Space::default(), Size::OBJECT), Ok(()));
    }
}
