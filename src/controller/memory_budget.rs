//! Limits the memory that reconciles of large objects use together. A reconcile holds several
//! parsed copies of an object and its children, so large reconciles take turns, which leaves the
//! other workers free for small objects.

use super::next::Next;
use crate::{
    cluster::jitter,
    json::size::{MIB, Size},
};
use std::time::Duration;
use tokio::sync::{Semaphore, SemaphorePermit};

/// The footprint up to which a job needs no permit. A service with three components takes about
/// half of this.
const FREE: usize = MIB;
/// The bytes that all large jobs share. A job that needs more than this runs with no other large
/// job.
const SHARED: usize = 8 * MIB;
const PAUSE: Duration = Duration::from_millis(500);

/// A limit on the memory that the reconciles of large objects take together.
pub struct MemoryBudget(Semaphore);

/// A job's share of the memory budget, kept for as long as the job runs.
#[derive(Default)]
pub struct Permit<'a>(Option<SemaphorePermit<'a>>);

impl Default for MemoryBudget {
    fn default() -> MemoryBudget {
        MemoryBudget(Semaphore::new(SHARED))
    }
}

impl MemoryBudget {
    /// Grows a job's permit to fit this size, or returns when to try again.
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
