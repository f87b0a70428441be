//! Tests that the table of kinds is consistent, and runs the test cases for each kind's plan.

pub mod cases;

use super::*;
use crate::plan::ChildKind;

#[test]
fn the_tables_agree() {
    for kind in Kind::ALL {
        let is_parent = row_of(*kind).and_then(Row::parent).is_some();
        assert_eq!(kind.parent_label().is_some(), is_parent, "{kind}");
    }
    for kind in children(Features::ALL).iter().chain(Kind::MESH_CHILDREN) {
        assert_eq!(ChildKind::of(*kind).kind, *kind, "add it to CHILD_KINDS");
    }
}

#[test]
fn what_can_refuse_has_a_hook_and_a_probe() {
    for Row {
        kind, admission, ..
    } in ROWS
    {
        let has_hook = |mutates| {
            admission
                .hooks
                .iter()
                .any(|hook| hook.kind == *kind && hook.mutates() == mutates)
        };
        assert_eq!(has_hook(true), admission.mutate.is_some(), "{kind}");
        assert_eq!(has_hook(false), admission.validate.is_some(), "{kind}");
        assert_eq!(
            admission.hooks.is_empty(),
            admission.probe.is_none(),
            "{kind}"
        );
    }
}
