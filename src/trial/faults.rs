//! Reports each fault in a rendered child at the field of the user's object that caused it.

use super::{
    origin::{Origin, describe, follow},
    pod_set::{PodRole, PodSet, RuntimeChoice, Written},
};
use crate::{
    object::view::{Node, PodSpec, Step, View},
    rules::Report,
    text::quoted,
};
use serde_json::Value;
use std::collections::BTreeMap;

/// The most faults that are reported for one part of one set of pods. Finding the field behind each
/// fault takes a walk of the rendered JSON.
const MOST: usize = 50;

/// The part of a rendered set of pods that is being judged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// The pod's spec as it is in the child, before the pod hook.
    Template,
    /// The pod's spec once it has left the pod hook.
    Pod,
    Settings,
    Labels,
    Annotations,
}

/// Whether the receiver, which is the API server or Knative, is sure to get the child.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Certain,
    /// The receiver may never get the child, as when the mode depends on the config's default.
    /// Faults are therefore only warnings.
    Likely,
}

pub struct Faults<'r, 'o, 'a> {
    out: &'r mut Report<'o>,
    pub set: &'a PodSet<'a>,
    part: Part,
    receiver: Receiver,
    placed: usize,
}

impl<'r, 'o, 'a> Faults<'r, 'o, 'a> {
    pub fn new(out: &'r mut Report<'o>, set: &'a PodSet<'a>, part: Part) -> Self {
        Faults {
            out,
            set,
            part,
            receiver: Receiver::Certain,
            placed: 0,
        }
    }

    pub fn for_receiver(self, receiver: Receiver) -> Self {
        Faults { receiver, ..self }
    }

    /// Reports a value that is missing, or that is wrong regardless of other fields. This refuses
    /// the object only if the fault is in a field that the user wrote, and warns otherwise.
    pub fn refuse(&mut self, at: impl View<'a>, message: impl Into<String>) {
        if at.node().is_missing() && self.is_of_pod() {
            return self.refuse_unless_runtime_may_supply(at, message);
        }
        self.report(at.node(), message.into(), |_| true);
    }

    /// Reports a fault that a runtime could mend by supplying what is lacking. This can refuse only
    /// if the pods use neither a runtime nor LLMInferenceServiceConfigs. It reports nothing if
    /// their runtime was not found.
    pub fn refuse_unless_runtime_may_supply(
        &mut self,
        at: impl View<'a>,
        message: impl Into<String>,
    ) {
        let runtime_choice = self.set.runtime_choice;
        if !matches!(runtime_choice, RuntimeChoice::Missing) {
            self.report(at.node(), message.into(), |_| {
                matches!(runtime_choice, RuntimeChoice::None)
            });
        }
    }

    /// Reports two values that conflict, at whichever of them the user wrote. This can refuse only
    /// if the user wrote both.
    pub fn clash(&mut self, at: impl View<'a>, other: impl View<'a>, message: impl Into<String>) {
        if self.placed >= MOST {
            return;
        }
        let [at, other] = [at.node(), other.node()];
        match [at, other].map(|node| self.written_as(node)) {
            [None, Some(_)] => self.report(other, message.into(), |_| false),
            [_, theirs] => self.report(at, message.into(), |own| {
                theirs.is_some_and(|theirs| !std::ptr::eq(theirs.json(), own.json()))
            }),
        }
    }

    /// Reports a fault that depends on a setting or a release of the receiver, and so never
    /// refuses.
    pub fn warn(&mut self, at: impl View<'a>, message: impl Into<String>) {
        self.report(at.node(), message.into(), |_| false);
    }

    fn rendered(&self) -> &'a Value {
        let workload = &self.set.workload;
        match self.part {
            Part::Template => &workload.pod,
            Part::Pod => &self.set.admitted,
            Part::Settings => &workload.settings,
            Part::Labels => &workload.labels,
            Part::Annotations => &workload.annotations,
        }
    }

    /// Returns the pod's spec that is being judged. The part must be `Template` or `Pod`.
    pub fn pod(&self) -> PodSpec<'a> {
        PodSpec::of(self.rendered())
    }

    fn is_of_pod(&self) -> bool {
        matches!(self.part, Part::Template | Part::Pod)
    }

    /// Returns the places in the user's object where the rendered value at `steps` may have been
    /// written, in order of precedence.
    fn origins(&self, steps: &[Step<'a>]) -> Vec<Origin<'a>> {
        let of_layer = |layer: Written<'a>| match (self.part, steps) {
            (
                Part::Template | Part::Pod,
                [Step::Key("containers"), Step::Item(0, _), rest @ ..],
            ) if layer.server.is_set() => {
                vec![follow(layer.server.node(), rest)]
            }
            (Part::Template | Part::Pod, _) => vec![follow(layer.pod.node(), steps)],
            (Part::Settings, _) => vec![follow(layer.component.node(), steps)],
            (Part::Labels, _) => [layer.component.labels(), layer.object.labels()]
                .map(|marks| follow(*marks, steps))
                .into(),
            (Part::Annotations, _) => [layer.component.annotations(), layer.object.annotations()]
                .map(|marks| follow(*marks, steps))
                .into(),
        };
        [self.set.written]
            .into_iter()
            .chain(self.set.inherited)
            .flat_map(of_layer)
            .collect()
    }

    /// Returns the field of the user's object that holds this very rendered value, if any does.
    fn written_as(&self, at: Node<'a>) -> Option<Node<'a>> {
        let origins = self.origins(&at.steps_within(self.rendered()));
        origins
            .into_iter()
            .find(|origin| origin.gave(at.json()))
            .map(|origin| origin.reached)
    }

    /// Reports a fault at the user's field that is nearest to the rendered value `at`. If the fault
    /// is in what the user wrote or left out, `is_certain` gets that field, and returns whether to
    /// refuse. Any other fault is a warning.
    fn report(&mut self, at: Node<'a>, message: String, is_certain: impl Fn(Node<'a>) -> bool) {
        if self.placed >= MOST {
            return;
        }
        self.placed += 1;
        let steps = at.steps_within(self.rendered());
        let origins = self.origins(&steps);
        let exact = origins.iter().find(|origin| origin.gave(at.json()));
        let Some(nearest) = exact.or(origins.iter().min_by_key(|origin| origin.steps_left)) else {
            return;
        };
        let left = &steps[steps.len() - nearest.steps_left..];
        let is_theirs = exact.is_some() || (at.is_missing() && left.len() == 1);
        let place = self.open_field(at, nearest.reached, left);
        match place {
            Some(field) if is_theirs && self.receiver == Receiver::Certain && is_certain(field) => {
                // An index is left out, since an edit elsewhere in the list changes it.
                let identity = (
                    &self.set.workload.name,
                    steps
                        .last()
                        .map(|last| describe(&[*last]).replace(char::is_numeric, "")),
                    &message,
                );
                self.out.add_as(identity, field, &message);
            }
            Some(field) => self.out.tolerate(field, message),
            None => self.report_unwritten(&steps, nearest.reached, &message),
        }
    }

    /// Returns the field of the user's object that holds the value, or that the user could add.
    fn open_field(&self, at: Node<'a>, reached: Node<'a>, left: &[Step<'a>]) -> Option<Node<'a>> {
        if !left.is_empty() && (at.is_set() || self.set.role == PodRole::Router) {
            return None;
        }
        left.iter().try_fold(reached, |node, step| match step {
            Step::Key(key) => Some(node.field(key)),
            Step::Item(..) => None,
        })
    }

    fn report_unwritten(&mut self, steps: &[Step<'a>], nearest: Node<'a>, message: &str) {
        let component = self.set.written.component;
        let lent = self.set.runtime_pod().filter(|(_, pod)| match self.part {
            Part::Template | Part::Pod => follow(*pod, steps).steps_left + 2 <= steps.len().max(2),
            Part::Labels | Part::Annotations => true,
            Part::Settings => false,
        });
        let uris = component.storage_uris();
        let (at, source) = match lent {
            Some((name, _)) => (nearest, format!("from the runtime {}", quoted(name))),
            None if matches!(self.set.runtime_choice, RuntimeChoice::Configs) => {
                (nearest, "from a preset or a config".to_owned())
            }
            None if self.is_of_pod() && uris.is_set() => (*uris, "which this adds".to_owned()),
            None => (component.node(), "which KServe adds".to_owned()),
        };
        let at = if at.is_set() { at } else { component.node() };
        self.out.tolerate(
            at,
            format!("the pod's {}, {source}: {message}", describe(steps)),
        );
    }
}

/// Returns each item that repeats the key of an earlier item, as the pair `(later, earlier)`.
pub fn repeats<T: Copy, K: Ord>(
    items: impl Iterator<Item = T>,
    key: impl Fn(T) -> Option<K>,
) -> Vec<(T, T)> {
    if items.size_hint().1.is_some_and(|most| most < 2) {
        return Vec::new();
    }
    let mut first = BTreeMap::new();
    let repeat = |item| Some((item, first.insert(key(item)?, item)?));
    items.filter_map(repeat).collect()
}
