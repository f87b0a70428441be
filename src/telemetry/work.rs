//! How long the reconciles under way have been running. It is worked out at each scrape, so that it
//! grows while a worker is stuck.

use super::metrics::METRICS;
use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
    time::Instant,
};

/// The start time of each reconcile under way, by controller.
static UNDER_WAY: Mutex<BTreeMap<&str, Vec<Instant>>> = Mutex::new(BTreeMap::new());

/// One reconcile, which counts as an active worker until this is dropped.
pub struct UnderWay {
    controller: &'static str,
    began: Instant,
}

impl UnderWay {
    pub fn begin(controller: &'static str) -> UnderWay {
        let began = Instant::now();
        METRICS
            .active_workers
            .get_or_create(&[("controller", controller)])
            .inc();
        UNDER_WAY
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(controller)
            .or_default()
            .push(began);
        UnderWay { controller, began }
    }
}

impl Drop for UnderWay {
    fn drop(&mut self) {
        METRICS
            .active_workers
            .get_or_create(&[("controller", self.controller)])
            .dec();
        let mut all = UNDER_WAY.lock().unwrap_or_else(PoisonError::into_inner);
        let running = all.entry(self.controller).or_default();
        if let Some(index) = running.iter().position(|began| *began == self.began) {
            running.swap_remove(index);
        }
    }
}

pub(super) fn measure() {
    for (controller, running) in UNDER_WAY
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .iter()
    {
        let labels = [("controller", *controller), ("name", *controller)];
        let seconds = || running.iter().map(|began| began.elapsed().as_secs_f64());
        METRICS
            .unfinished_seconds
            .get_or_create(&labels)
            .set(seconds().fold(0.0, |sum, one| sum + one));
        METRICS
            .longest_seconds
            .get_or_create(&labels)
            .set(seconds().fold(0.0, f64::max));
    }
}
