//! A budget of a resource, such as memory or connections. When it is full, the oldest holder of a
//! share is evicted to make room.
//!
//! Refusing newcomers instead would let anyone who keeps connections open shut the API server out.
//! The API server's requests are quick, so they are never the oldest.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};
use tokio_util::sync::CancellationToken;

pub struct EvictingBudget {
    capacity: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The holders by their tickets, so that the oldest is first.
    taken: BTreeMap<u64, Holder>,
    used: usize,
    last_ticket: u64,
}

struct Holder {
    weight: usize,
    evicted: CancellationToken,
}

/// A part of an [`EvictingBudget`], which is given back when this is dropped.
pub struct Share {
    budget: Arc<EvictingBudget>,
    ticket: u64,
}

impl State {
    fn enter(&mut self, holder: Holder, capacity: usize) -> u64 {
        while self.used + holder.weight > capacity && self.evict_oldest().is_some() {}
        self.used += holder.weight;
        self.last_ticket += 1;
        self.taken.insert(self.last_ticket, holder);
        self.last_ticket
    }

    fn leave(&mut self, ticket: u64) -> Option<Holder> {
        self.taken
            .remove(&ticket)
            .inspect(|holder| self.used -= holder.weight)
    }

    fn evict_oldest(&mut self) -> Option<()> {
        let ticket = *self.taken.first_key_value()?.0;
        self.leave(ticket).map(|holder| holder.evicted.cancel())
    }
}

impl EvictingBudget {
    pub fn new(capacity: usize) -> Arc<EvictingBudget> {
        Arc::new(EvictingBudget {
            capacity,
            state: Mutex::default(),
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes a share of size `weight`, and evicts the oldest holders until the share fits.
    /// `evicted` is cancelled if this share is evicted in turn, and its holder must then free the
    /// memory or the connection that the share accounts for.
    pub fn take(self: &Arc<Self>, weight: usize, evicted: &CancellationToken) -> Share {
        let ticket = self.state().enter(
            Holder {
                weight,
                evicted: evicted.clone(),
            },
            self.capacity,
        );
        Share {
            budget: self.clone(),
            ticket,
        }
    }

    pub fn evict_oldest(&self) {
        self.state().evict_oldest();
    }
}

impl Share {
    /// Gives the share a new weight and makes it the newest, so that it is the last to be evicted.
    pub fn renew(&mut self, weight: usize) {
        let mut state = self.budget.state();
        if let Some(holder) = state.leave(self.ticket) {
            self.ticket = state.enter(Holder { weight, ..holder }, self.budget.capacity);
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.budget.state().leave(self.ticket);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_idle_makes_room() {
        let budget = EvictingBudget::new(3);
        let tokens = [(); 5].map(|()| CancellationToken::new());
        let mut held: Vec<Share> = tokens[..3]
            .iter()
            .map(|token| budget.take(1, token))
            .collect();
        held[0].renew(1);
        held.push(budget.take(2, &tokens[3]));
        held.remove(0);
        held.push(budget.take(1, &tokens[4]));
        assert_eq!(
            tokens.map(|token| token.is_cancelled()),
            [false, true, true, false, false]
        );
    }
}
