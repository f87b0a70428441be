//! Records the objects that each job read at its last run, so that a change to an object queues
//! only the jobs that read it.
//!
//! The objects that an LLMInferenceService reads depend on its LLMInferenceServiceConfigs, so the
//! cache's index of links, which is built from the service alone, cannot name them.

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

/// A hash of what a job asked for: one object, or a group (the members of a routing group, or the
/// Services of a Gateway). A collision costs only a needless run.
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
    /// Returns the jobs whose last run read the object, or the group of objects, that `reading`
    /// identifies.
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

/// A wrapper of `Facts` that records which objects a job reads. Each read is recorded before it is
/// made, so that a change just after the read still queues the job.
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
