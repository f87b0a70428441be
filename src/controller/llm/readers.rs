//! Which jobs read which objects at their last run, so that a change wakes just those.
//!
//! What an LLMInferenceService reads follows from its configs, so its links cannot tell.

use crate::{
    controller::{lock::locked, queue::Job},
    facts::{Catalog, Fact, Facts, Services, secret::Secret},
    object::{Kind, claim::Claim},
};
use serde_json::Value;
use std::{
    cell::Cell,
    collections::{HashMap, HashSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::{Arc, Mutex},
};

/// A hash of the object or group that a job asked for. A collision costs only a needless run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reading(u64);

impl Reading {
    fn of(what: impl std::hash::Hash) -> Reading {
        Reading(BuildHasherDefault::<DefaultHasher>::default().hash_one(what))
    }

    pub fn object(kind: Kind, namespace: &str, name: &str) -> Reading {
        Reading::of((kind, namespace, name))
    }

    pub fn group(kind: Kind, namespace: &str, group: &str) -> Reading {
        Reading::of((kind, namespace, "", group))
    }
}

/// An index of which jobs read which objects at their last run.
#[derive(Default)]
pub struct Readers(Mutex<Index>);

#[derive(Default)]
struct Index {
    by_reading: HashMap<Reading, HashSet<Job>>,
    by_job: HashMap<Job, Vec<Reading>>,
}

impl Readers {
    /// Returns the jobs that read this object or group at their last run.
    pub fn of(&self, reading: Reading) -> Vec<Job> {
        let index = locked(&self.0);
        index
            .by_reading
            .get(&reading)
            .into_iter()
            .flatten()
            .cloned()
            .collect()
    }

    fn note(&self, job: &Job, reading: Reading) {
        let mut index = locked(&self.0);
        if index
            .by_reading
            .entry(reading)
            .or_default()
            .insert(job.clone())
        {
            index.by_job.entry(job.clone()).or_default().push(reading);
        }
    }

    /// Forgets what a job has read, because it is about to read everything anew or its object is
    /// gone.
    pub fn forget(&self, job: &Job) {
        let mut index = locked(&self.0);
        for reading in index.by_job.remove(job).into_iter().flatten() {
            let jobs = index.by_reading.entry(reading).or_default();
            jobs.remove(job);
            if jobs.is_empty() {
                index.by_reading.remove(&reading);
            }
        }
    }
}

/// A wrapper of `Facts` that records each of a job's questions before it answers, so that no change
/// is missed between the two.
pub struct Noting<'a> {
    pub facts: &'a dyn Facts,
    pub readers: &'a Readers,
    pub job: &'a Job,
    /// Whether the job has read a ConfigMap in its own namespace. Users' ConfigMaps are not
    /// watched.
    pub needs_polling: &'a Cell<bool>,
}

impl Facts for Noting<'_> {
    fn catalog(&self) -> &Catalog {
        self.facts.catalog()
    }

    fn object(&self, kind: Kind, namespace: &str, name: &str) -> Fact<Arc<Value>> {
        self.readers
            .note(self.job, Reading::object(kind, namespace, name));
        if kind == Kind::ConfigMap && *namespace == *self.job.key.0 {
            self.needs_polling.set(true);
        }
        self.facts.object(kind, namespace, name)
    }

    fn secret(&self, namespace: &str, name: &str) -> Fact<Arc<Secret>> {
        self.facts.secret(namespace, name)
    }

    fn is_absent(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        self.object(kind, namespace, name).is_absent()
    }

    fn lacks_entrance(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        self.readers
            .note(self.job, Reading::object(kind, namespace, name));
        self.facts.lacks_entrance(kind, namespace, name)
    }

    fn claimants(&self, claim: &Claim, asker: &Value) -> Vec<Arc<Value>> {
        self.facts.claimants(claim, asker)
    }

    fn members(&self, kind: Kind, namespace: &str, group: &str) -> Vec<Arc<Value>> {
        self.readers
            .note(self.job, Reading::group(kind, namespace, group));
        self.facts.members(kind, namespace, group)
    }

    fn services_for(&self, namespace: &str, runtime: &str, formats: &[&str]) -> Services<'_> {
        self.facts.services_for(namespace, runtime, formats)
    }
}
