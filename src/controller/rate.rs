//! A rate with a burst, for roll-outs and for events.

use std::time::Duration;
use tokio::time::Instant;

/// A rate limit: `burst` turns at once, and then one turn in each `interval`.
#[derive(Clone, Copy)]
pub struct Rate {
    pub burst: u32,
    /// The time between two turns, once the burst is used up.
    pub interval: Duration,
}

/// The state of a rate limiter: how far ahead its turns have been given out.
#[derive(Default, PartialEq)]
pub struct Turns {
    booked_until: Option<Instant>,
}

impl Turns {
    /// Returns the time of the next free turn.
    fn next(&self, rate: Rate, now: Instant) -> Instant {
        let backlog = self
            .booked_until
            .map_or(Duration::ZERO, |until| until.saturating_duration_since(now));
        now + backlog.saturating_sub(rate.interval * (rate.burst - 1))
    }

    /// Takes the next turn, and returns when that is.
    pub fn book(&mut self, rate: Rate, now: Instant) -> Instant {
        let turn = self.next(rate, now);
        self.booked_until =
            Some(self.booked_until.map_or(now, |until| until.max(now)) + rate.interval);
        turn
    }

    /// Takes a turn if one is free at once, and returns whether it did.
    pub fn take(&mut self, rate: Rate, now: Instant) -> bool {
        self.next(rate, now) == now && self.book(rate, now) == now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: Rate = Rate {
        burst: 20,
        interval: Duration::from_millis(500),
    };

    #[test]
    fn a_burst_starts_at_once_and_the_rest_is_spaced() {
        let mut turns = Turns::default();
        let now = Instant::now();
        let waits: Vec<_> = (0..22).map(|_| turns.book(RATE, now) - now).collect();
        assert_eq!(waits[..20], [Duration::ZERO; 20]);
        assert_eq!(waits[20..], [RATE.interval, RATE.interval * 2]);
        let later = now + Duration::from_secs(60);
        assert_eq!(turns.book(RATE, later), later);
    }

    #[test]
    fn a_turn_that_was_refused_delays_no_later_one() {
        let mut turns = Turns::default();
        let now = Instant::now();
        let granted = (0..100).map(|_| usize::from(turns.take(RATE, now)));
        assert_eq!(granted.sum::<usize>(), 20);
        assert!(turns.take(RATE, now + RATE.interval));
    }
}
