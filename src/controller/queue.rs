//! The work queue. A job never runs twice at the same time, a user's edit runs before the backlog,
//! and a failed job is retried with a growing delay.

use super::{lock::locked, next::Next};
use crate::{
    cluster::{entry::Key, jitter},
    object::Kind,
    telemetry::metrics::METRICS,
};
use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    sync::Mutex,
    time::Duration,
};
use tokio::{sync::Notify, time::Instant};

const FIRST_RETRY: Duration = Duration::from_millis(200);
const LONGEST_RETRY: Duration = Duration::from_secs(20);

/// A unit of work, usually one object. A TrainedModel job covers all the models of the service with
/// this key, and a Namespace job covers the ModelMesh in that namespace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Job {
    pub kind: Kind,
    pub key: Key,
}

impl Job {
    /// Returns the job that reconciles the ModelMesh of a namespace.
    pub fn mesh(namespace: &str) -> Job {
        Job {
            kind: Kind::Namespace,
            key: ("".into(), namespace.into()),
        }
    }
}

/// Why a job was queued, which decides how soon it runs. The most urgent comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// A user edited the object.
    Edit,
    /// The object is new, or one of its children changed.
    Event,
    /// The job comes from the controller's start, a retry, or a change that many objects share.
    Backlog,
}

/// Returns the value of the `controller` label in a kind's metrics.
pub fn controller_name(kind: Kind) -> &'static str {
    kind.plural().strip_suffix('s').unwrap_or_default()
}

fn labels(job: &Job) -> [(&'static str, &'static str); 2] {
    [
        ("controller", controller_name(job.kind)),
        ("name", controller_name(job.kind)),
    ]
}

/// A write, identified by the object's kind and its new `resourceVersion`. A version is used only
/// once in a kind.
pub type Write = (Kind, u64);

/// What happened to a job while it ran.
#[derive(Default)]
struct Meanwhile {
    added: Option<Priority>,
    /// Writes that will queue the job again, unless it turns out that the job made them itself.
    writes: Vec<Write>,
    /// Status writes that will queue the job again, unless it turns out that the job made them
    /// itself. They do not cut a back-off short.
    status_writes: Vec<Write>,
}

#[derive(Default)]
struct State {
    /// The waiting jobs, in one lane for each priority. A promoted job leaves a stale entry in its
    /// old lane, which is skipped if the job is not in `waiting`.
    lanes: [VecDeque<Job>; 3],
    waiting: HashMap<Job, (Priority, Instant)>,
    running: HashMap<Job, Meanwhile>,
    timers: BTreeSet<(Instant, Job)>,
    due: HashMap<Job, Instant>,
    failures: HashMap<Job, u32>,
}

impl State {
    fn add(&mut self, job: Job, priority: Priority) {
        if let Some(Meanwhile { added, .. }) = self.running.get_mut(&job) {
            *added = Some(added.map_or(priority, |added| added.min(priority)));
            return;
        }
        match self.waiting.get_mut(&job) {
            Some((queued, _)) if *queued <= priority => return,
            Some((queued, _)) => *queued = priority,
            None => {
                self.waiting.insert(job.clone(), (priority, Instant::now()));
                METRICS.queue_adds.get_or_create(&labels(&job)).inc();
                METRICS.queue_depth.get_or_create(&labels(&job)).inc();
            }
        }
        self.lanes[priority as usize].push_back(job);
    }

    /// Schedules a job for a given time, unless the job is already due sooner.
    fn add_at(&mut self, job: Job, at: Instant) {
        let earlier = self.due.remove(&job);
        if let Some(earlier) = earlier {
            self.timers.remove(&(earlier, job.clone()));
        }
        let at = earlier.map_or(at, |earlier| earlier.min(at));
        self.due.insert(job.clone(), at);
        self.timers.insert((at, job));
    }

    fn take(&mut self, now: Instant) -> Option<(Job, Priority)> {
        while self.timers.first().is_some_and(|(at, _)| *at <= now) {
            let (_, job) = self.timers.pop_first()?;
            self.due.remove(&job);
            self.add(job, Priority::Backlog);
        }
        loop {
            let job = self.lanes.iter_mut().find_map(VecDeque::pop_front)?;
            let Some((priority, since)) = self.waiting.remove(&job) else {
                continue;
            };
            METRICS.queue_depth.get_or_create(&labels(&job)).dec();
            METRICS
                .queue_seconds
                .get_or_create(&labels(&job))
                .observe((now - since).as_secs_f64());
            if let Some(at) = self.due.remove(&job) {
                self.timers.remove(&(at, job.clone()));
            }
            self.running.insert(job.clone(), Meanwhile::default());
            return Some((job, priority));
        }
    }
}

/// The work queue, which orders jobs by priority and never runs a job twice at the same time.
#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    stirred: Notify,
}

impl Queue {
    pub fn add(&self, job: Job, priority: Priority) {
        locked(&self.state).add(job, priority);
        self.stirred.notify_one();
    }

    /// Adds a job after a delay. A run of the job that begins before then cancels the delayed run.
    pub fn add_after(&self, job: Job, delay: Duration) {
        locked(&self.state).add_at(job, Instant::now() + delay);
        self.stirred.notify_one();
    }

    /// Adds a job for a write that a watch has reported.
    pub fn on_write(&self, job: Job, write: Write) {
        let mut state = locked(&self.state);
        if let Some(meanwhile) = state.running.get_mut(&job) {
            meanwhile.writes.push(write);
        } else {
            state.add(job, Priority::Event);
            self.stirred.notify_one();
        }
    }

    /// Adds a job for a status write that a watch has reported, unless the job is backing off. Such
    /// a write is most likely the job's own.
    pub fn on_status_write(&self, job: Job, write: Write) {
        let mut state = locked(&self.state);
        if let Some(meanwhile) = state.running.get_mut(&job) {
            meanwhile.status_writes.push(write);
        } else if !state.failures.contains_key(&job) {
            state.add(job, Priority::Event);
            self.stirred.notify_one();
        }
    }

    /// Keeps a running job's own write from causing another run. A watch usually reports a write
    /// before the writer has its answer.
    pub fn ignore_own_write(&self, job: &Job, own: Write) {
        if let Some(meanwhile) = locked(&self.state).running.get_mut(job) {
            meanwhile.writes.retain(|write| *write != own);
            meanwhile.status_writes.retain(|write| *write != own);
        }
    }

    /// Waits for the next job and marks it as running. Only one task may call this. Dropping the
    /// future loses no job.
    pub async fn next(&self) -> (Job, Priority) {
        loop {
            let wake = {
                let mut state = locked(&self.state);
                if let Some(taken) = state.take(Instant::now()) {
                    return taken;
                }
                state
                    .timers
                    .first()
                    .map_or_else(|| Instant::now() + Duration::from_secs(3600), |(at, _)| *at)
            };
            let _ = tokio::time::timeout_at(wake, self.stirred.notified()).await;
        }
    }

    /// Ends a job's run, and queues the job again if `next` says so or if something changed during
    /// the run.
    pub fn done(&self, job: Job, next: Next, took: Duration) {
        METRICS
            .work_seconds
            .get_or_create(&labels(&job))
            .observe(took.as_secs_f64());
        let mut state = locked(&self.state);
        let failures = state.failures.remove(&job).unwrap_or(0);
        let delay = match next {
            Next::Rest => None,
            Next::After(delay) => Some(delay),
            Next::Retry => {
                METRICS.queue_retries.get_or_create(&labels(&job)).inc();
                state
                    .failures
                    .insert(job.clone(), failures.saturating_add(1));
                Some(jitter::up_to(
                    (FIRST_RETRY * (1 << failures.min(10))).min(LONGEST_RETRY),
                ))
            }
        };
        if let Some(delay) = delay {
            state.add_at(job.clone(), Instant::now() + delay);
        }
        let meanwhile = state.running.remove(&job).unwrap_or_default();
        let has_new_status = !meanwhile.status_writes.is_empty() && next != Next::Retry;
        let writes = (has_new_status || !meanwhile.writes.is_empty()).then_some(Priority::Event);
        if let Some(priority) = meanwhile.added.into_iter().chain(writes).min() {
            state.add(job, priority);
        }
        self.stirred.notify_one();
    }
}

/// Takes only this queue's jobs off the depth gauge. The gauge belongs to the process, and the
/// other controller's queue may still have jobs.
impl Drop for Queue {
    fn drop(&mut self) {
        for job in locked(&self.state).waiting.keys() {
            METRICS.queue_depth.get_or_create(&labels(job)).dec();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::telemetry::work::UnderWay;

    const STATUS: Write = (Kind::InferenceService, 7);

    fn job(name: &str) -> Job {
        Job {
            kind: Kind::InferenceService,
            key: ("team".into(), name.into()),
        }
    }

    fn take(queue: &Queue, after: Duration) -> Option<Job> {
        locked(&queue.state)
            .take(Instant::now() + after)
            .map(|(job, _)| job)
    }

    #[test]
    fn an_edit_overtakes_the_backlog_and_runs_once() {
        let queue = Queue::default();
        ["a", "b", "c"]
            .into_iter()
            .for_each(|name| queue.add(job(name), Priority::Backlog));
        queue.add(job("c"), Priority::Edit);
        let order: Vec<_> = std::iter::from_fn(|| take(&queue, Duration::ZERO)).collect();
        assert_eq!(order, [job("c"), job("a"), job("b")]);
    }

    #[test]
    fn a_job_added_while_it_runs_waits_for_that_run() {
        let queue = Queue::default();
        queue.add(job("a"), Priority::Event);
        take(&queue, Duration::ZERO).unwrap();
        queue.add(job("a"), Priority::Edit);
        assert_eq!(take(&queue, Duration::ZERO), None);
        queue.done(job("a"), Next::Rest, Duration::ZERO);
        assert_eq!(take(&queue, Duration::ZERO), Some(job("a")));
    }

    #[test]
    fn a_status_write_cuts_no_back_off_short() {
        let queue = Queue::default();
        queue.on_status_write(job("a"), STATUS);
        take(&queue, Duration::ZERO).unwrap();
        queue.on_status_write(job("a"), STATUS);
        queue.done(job("a"), Next::Retry, Duration::ZERO);
        queue.on_status_write(job("a"), STATUS);
        assert!(locked(&queue.state).waiting.is_empty());
    }

    #[test]
    fn only_the_writes_of_others_cause_another_run() {
        let child = (Kind::Deployment, 7);
        for (own, runs_again) in [
            (vec![STATUS, child], false),
            (vec![STATUS, (Kind::Deployment, 8)], true),
            (vec![child], true),
        ] {
            let queue = Queue::default();
            queue.add(job("a"), Priority::Event);
            take(&queue, Duration::ZERO).unwrap();
            queue.on_write(job("a"), child);
            queue.on_status_write(job("a"), STATUS);
            own.iter()
                .for_each(|it| queue.ignore_own_write(&job("a"), *it));
            queue.done(job("a"), Next::Rest, Duration::ZERO);
            assert_eq!(take(&queue, Duration::ZERO).is_some(), runs_again);
        }
    }

    #[test]
    fn a_lost_lease_takes_only_its_own_jobs_off_the_gauges() {
        // No other test queues these kinds.
        let [lost, kept] = [Kind::Predictor, Kind::LlmConfig].map(|kind| Job { kind, ..job("a") });
        let gauges = |job: &Job| {
            let name = [("controller", controller_name(job.kind))];
            let depth = METRICS.queue_depth.get_or_create(&labels(job)).get();
            (depth, METRICS.active_workers.get_or_create(&name).get())
        };
        let [first, second] = [&lost, &kept].map(|job| {
            let queue = Queue::default();
            queue.add(job.clone(), Priority::Event);
            (queue, UnderWay::begin(controller_name(job.kind)))
        });
        drop(first);
        assert_eq!([gauges(&lost), gauges(&kept)], [(0, 0), (1, 1)]);
        take(&second.0, Duration::ZERO).unwrap();
        drop(second);
        assert_eq!(gauges(&kept), (0, 0));
    }

    #[test]
    fn retries_back_off_up_to_a_cap() {
        let queue = Queue::default();
        queue.add(job("a"), Priority::Event);
        for _ in 0..40 {
            assert_eq!(take(&queue, LONGEST_RETRY), Some(job("a")));
            queue.done(job("a"), Next::Retry, Duration::ZERO);
        }
        assert_eq!(take(&queue, LONGEST_RETRY / 4), None);
    }
}
