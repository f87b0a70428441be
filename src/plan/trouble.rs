//! Finds the fault that keeps a pod from serving. A pod that is only slow to start has no fault.

use super::conditions::Verdict;
use crate::{
    json::Json,
    object::{
        keys, reasons,
        view::{ContainerStatus, Pod, StateDetails},
    },
};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

/// A pod that is created within this time after another pod ended counts as that pod's replacement.
const REPLACED_WITHIN: SignedDuration = SignedDuration::from_secs(60);

/// A fault that keeps a pod from serving, as opposed to a start that only takes time.
#[derive(Clone, Debug)]
pub struct Trouble {
    pub verdict: Verdict,
    /// The container's exit code, if the trouble is that a container ran and ended.
    pub exit_code: Option<i64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Lifetime {
    /// An init container, which is meant to end.
    Once,
    Lasting,
}

impl Trouble {
    fn new(reason: &str, message: &str) -> Trouble {
        Trouble {
            verdict: Verdict::no(reason, message),
            exit_code: None,
        }
    }

    /// Returns a pod's trouble, if it has any. A pod that is ready or terminating has none.
    pub fn of(pod: &Value) -> Option<Trouble> {
        let pod = Pod::of(pod);
        if is_ready(pod.json()) || pod.json().is_terminating() {
            return None;
        }
        let status = pod.status();
        let first = status.init_container_statuses().iter();
        let first = first.map(|container| (container, Lifetime::Once));
        let lasting = status.container_statuses().iter();
        let mut containers = first.chain(lasting.map(|container| (container, Lifetime::Lasting)));
        ended_by_node(pod).or_else(|| unplaced(pod)).or_else(|| {
            containers.find_map(|(container, lifetime)| in_container(pod, container, lifetime))
        })
    }

    /// Returns the trouble of the newest pod that has any. A pod that has ended counts only while
    /// it is being replaced. `pods` are of one version, and oldest first.
    pub fn among(pods: &[&Value], now: &str) -> Option<Trouble> {
        let mut successor = None;
        for pod in pods.iter().rev() {
            let is_history = has_ended(pod) && !is_being_replaced(pod, successor, now);
            if let Some(trouble) = Trouble::of(pod)
                && !is_history
            {
                return Some(trouble);
            }
            successor = Some(pod);
        }
        None
    }
}

pub fn is_ready(pod: &Value) -> bool {
    Pod::of(pod).status().phase() == "Running" && Verdict::of(pod).is_true()
}

/// Whether a pod has failed or succeeded. Such a pod stays, for days, beside the one that has
/// replaced it.
pub fn has_ended(pod: &Value) -> bool {
    let phase = Pod::of(pod).status().phase();
    phase == "Failed" || phase == "Succeeded"
}

fn is_being_replaced(ended: &Value, successor: Option<&Value>, now: &str) -> bool {
    let time = |text: &str| text.parse::<Timestamp>().ok();
    let created = |pod| time(Pod::of(pod).metadata().creation_timestamp().text());
    let conditions = Pod::of(ended).status().conditions().iter();
    let changes = conditions.filter_map(|condition| time(condition.last_transition_time().text()));
    let end = changes.chain(created(ended)).max();
    let start = successor.map_or(time(now), created);
    let gap = start.zip(end).map(|(start, end)| start.duration_since(end));
    !successor.is_some_and(is_ready) && gap.is_none_or(|gap| gap < REPLACED_WITHIN)
}

fn ended_by_node(pod: Pod<'_>) -> Option<Trouble> {
    let status = pod.status();
    if !has_ended(pod.json()) {
        return None;
    }
    let reason = status.reason().filled()?;
    let fate = match reason {
        reasons::EVICTED => "was evicted",
        _ => "was ended by its node",
    };
    let words = status.message().text().trim();
    let message = format!("The pod {} {fate}: {words}", pod.name());
    Some(Trouble::new(reason, &message))
}

fn unplaced(pod: Pod<'_>) -> Option<Trouble> {
    let scheduled = Verdict::find(pod.status().json(), "PodScheduled")?;
    // A scheduling gate is no fault: somebody wants the pod to wait.
    (scheduled.is_false() && scheduled.reason != "SchedulingGated").then(|| {
        let message = format!("The pod {} has no node: {}", pod.name(), scheduled.message);
        Trouble::new(reasons::UNSCHEDULABLE, &message)
    })
}

fn in_container(
    pod: Pod<'_>,
    container: ContainerStatus<'_>,
    lifetime: Lifetime,
) -> Option<Trouble> {
    let name = container.name().text();
    let place = format!("The container {name} of the pod {}", pod.name());
    let is_failure = |exit: &StateDetails<'_>| {
        lifetime == Lifetime::Lasting || exit.exit_code().get() != Some(0)
    };
    if let Some(exit) = last_exit(pod, container).filter(is_failure) {
        return Some(exited(name, &place, exit));
    }
    let waiting = container.state().waiting();
    let is_routine = |reason: &&str| ["PodInitializing", "ContainerCreating"].contains(reason);
    let reason = waiting.reason().filled().filter(|it| !is_routine(it))?;
    let words = waiting.message().text();
    Some(Trouble::new(
        reason,
        &format!("{place} cannot start: {words}"),
    ))
}

/// Returns a container's last exit, unless the container has been ready since. A restart alone does
/// not clear the exit.
fn last_exit<'a>(pod: Pod<'a>, container: ContainerStatus<'a>) -> Option<StateDetails<'a>> {
    let state = container.state();
    if state.terminated().is_set() {
        return Some(state.terminated());
    }
    // The times have one length and one zone, so their text sorts.
    let started = state.running().started_at().filled();
    let ready = pod.status().condition("Ready");
    let unready_since = ready.and_then(|it| it.last_transition_time().filled());
    let was_ready_since = started.is_some() && unready_since > started;
    let is_retrying = state.running().is_set() && !container.ready().is_on() && !was_ready_since;
    let is_waiting = state.waiting().reason() == "CrashLoopBackOff";
    let earlier = container.last_state().terminated().if_set();
    if is_retrying || is_waiting {
        earlier
    } else {
        None
    }
}

fn exited(name: &str, place: &str, exit: StateDetails<'_>) -> Trouble {
    let code = exit.exit_code().get().unwrap_or(0);
    let words = exit.message().filled().unwrap_or("see its log").trim();
    let trouble = if exit.reason() == reasons::OOM_KILLED {
        let mut message =
            format!("{place} ran out of memory and was killed; raise its memory limit");
        if name == keys::INITIALIZER_CONTAINER {
            message += &format!(" with the annotation {}", keys::INITIALIZER_MEMORY_LIMIT);
        }
        Trouble::new(reasons::OOM_KILLED, &message)
    } else if code == 0 {
        let message = format!("{place} exited with code 0, but must keep running: {words}");
        Trouble::new(reasons::MODEL_LOAD_FAILED, &message)
    } else {
        let message = format!("{place} exited with code {code}: {words}");
        Trouble::new(reasons::MODEL_LOAD_FAILED, &message)
    };
    Trouble {
        exit_code: Some(code),
        ..trouble
    }
}
