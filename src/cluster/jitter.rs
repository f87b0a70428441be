//! Spreads pauses out, so that replicas, watches and retries that began together do not stay in
//! step.

use std::time::Duration;

/// Returns a random duration between three quarters of `pause` and all of it.
pub fn up_to(pause: Duration) -> Duration {
    pause.mul_f64(1.0 - fastrand::f64() / 4.0)
}

/// Returns a random duration between `pause` and a fifth more.
pub fn at_least(pause: Duration) -> Duration {
    pause.mul_f64(1.0 + fastrand::f64() / 5.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn pauses_vary_within_their_bounds() {
        let pause = Duration::from_secs(20);
        let shorter: BTreeSet<_> = (0..100).map(|_| up_to(pause)).collect();
        let longer: BTreeSet<_> = (0..100).map(|_| at_least(pause)).collect();
        assert!(
            shorter.len() > 50
                && shorter
                    .iter()
                    .all(|short| (pause * 3 / 4..=pause).contains(short))
        );
        assert!(
            longer.len() > 50
                && longer
                    .iter()
                    .all(|long| (pause..=pause * 6 / 5).contains(long))
        );
    }
}
