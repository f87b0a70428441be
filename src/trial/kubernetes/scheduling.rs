//! What must hold in a pod's selectors, tolerations and spread.

use super::marks;
use crate::{
    object::view::{LabelSelector, Node, PodSpec, Requirement, Scheduling, Toleration},
    trial::{
        faults::{Faults, repeats},
        form::Form,
    },
};

pub fn judge(out: &mut Faults<'_, '_, '_>) {
    let pod = out.set.admitted();
    let scheduling: Scheduling<'_> = pod.view();
    marks::as_labels(pod.node_selector(), out);
    scheduling
        .tolerations()
        .iter()
        .for_each(|it| toleration(it, out));
    selectors(*scheduling.affinity(), out);
    spread(pod, out);
}

fn toleration<'a>(toleration: Toleration<'a>, out: &mut Faults<'_, '_, 'a>) {
    let operator = toleration.operator();
    match operator.text() {
        "Exists" if toleration.value().is_set() => out.refuse(
            toleration.value(),
            "must be empty with the operator Exists; remove it, or use Equal",
        ),
        "Exists" => {}
        "Equal" | "" if toleration.key().is_missing() => {
            out.refuse(toleration, "needs a key, or the operator Exists; add one")
        }
        "Equal" | "" => {}
        "Gt" | "Lt" => out.warn(
            operator,
            "needs a feature gate of Kubernetes 1.35; use Equal or Exists",
        ),
        _ => out.refuse(operator, "must be Equal or Exists"),
    }
    if toleration.toleration_seconds().is_set() && toleration.effect() != "NoExecute" {
        out.refuse(
            toleration.toleration_seconds(),
            "goes only with the effect NoExecute; set that, or remove it",
        );
    }
}

/// Judges every selector and selector term below `holder`, at any depth.
fn selectors<'a>(holder: Node<'a>, out: &mut Faults<'_, '_, 'a>) {
    for (key, inner) in holder.fields() {
        match key {
            "labelSelector" | "namespaceSelector" => label_selector(inner.view(), out),
            "matchExpressions" | "matchFields" => {
                inner.each().for_each(|term| requirement(term.view(), out))
            }
            _ => inner.each().for_each(|item| selectors(item, out)),
        }
    }
}

fn label_selector<'a>(selector: LabelSelector<'a>, out: &mut Faults<'_, '_, 'a>) {
    marks::as_labels(selector.match_labels(), out);
    for term in selector.match_expressions() {
        if ["Gt", "Lt"].contains(&term.operator().text()) {
            out.refuse(
                term.operator(),
                "compares only the labels of nodes; use In, NotIn, Exists or DoesNotExist",
            );
        }
        requirement(term, out);
    }
}

fn requirement<'a>(term: Requirement<'a>, out: &mut Faults<'_, '_, 'a>) {
    let values = term.values();
    match (term.operator().text(), values.len()) {
        ("In" | "NotIn", 0) => out.refuse(
            term.operator(),
            "needs at least one entry in values; add it",
        ),
        ("Exists" | "DoesNotExist", 1..) => out.refuse(
            values,
            "must be empty with this operator; remove it, or use In",
        ),
        ("Gt" | "Lt", 0 | 2..) => out.refuse(
            term.operator(),
            "needs just one entry in values; give it one",
        ),
        _ => {}
    }
    for value in values {
        // Which selectors must hold valid label values differs by Kubernetes release.
        if let Some(fault) = Form::LabelValue.fault(value.json()) {
            out.warn(value, fault);
        }
    }
}

fn spread<'a>(pod: PodSpec<'a>, out: &mut Faults<'_, '_, 'a>) {
    let all = pod.topology_spread_constraints();
    for (later, earlier) in repeats(all.iter(), |it| {
        Some((it.topology_key().filled()?, it.when_unsatisfiable().text()))
    }) {
        out.clash(
            later,
            earlier,
            "has the topologyKey and whenUnsatisfiable of another entry; keep one",
        );
    }
    for one in all {
        if one.min_domains().is_set() && one.when_unsatisfiable() != "DoNotSchedule" {
            out.refuse(
                one.min_domains(),
                "goes only with DoNotSchedule; use that, or remove it",
            );
        }
        selectors(*one, out);
    }
}
