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

pub struct MemoryBudget(Semaphore);

/// Held for as long as the job runs.
#[derive(Default)]
pub struct Permit<'a>(Option<SemaphorePermit<'a>>);

impl Default for MemoryBudget {
    fn default() -> MemoryBudget {
        MemoryBudget(Semaphore::new(SHARED))
    }
}

impl MemoryBudget {
    /// Grows a job's space to fit this size, or says when to try again.
    pub fn take<'a>(&'a self, permit: &mut Permit<'a>, size: Size) -> Result<(), Next> {
        let needed = size.footprint().min(SHARED);
        if needed <= FREE.max(permit.0.as_ref().map_or(0, SemaphorePermit::num_permits)) {
            return Ok(());
        }
        permit.0 = None;
        permit.0 = Some(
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
        let memory_budget = MemoryBudget::default();
        let mut first = Permit::default();
        assert_eq!(memory_budget.take(&mut first, Size::OBJECT), Ok(()));
        assert!(
            memory_budget
                .take(&mut Permit::default(), Size::text(2 * MIB))
                .is_err()
        );
        assert_eq!(
            memory_budget.take(&mut Permit::default(), Size::text(10_000)),
            Ok(())
        );
        drop(first);
        assert_eq!(
            memory_budget.take(&mut Permit::default(), Size::OBJECT),
            Ok(())
        );
    }
}
