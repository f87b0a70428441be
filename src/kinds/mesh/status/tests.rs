//! Each reply of the mesh, and the status that it gives.

use super::*;
use crate::kinds::mesh::{overview::Offer, runtime::Labels};

fn version(load: Load, error: &str) -> Option<ModelStatus> {
    let copy = ModelCopy {
        location: "pod-1".into(),
        load: load.into(),
        milliseconds: 1_800_000_000_500,
    };
    Some(ModelStatus {
        load: load.into(),
        errors: Vec::from_iter(Some(error.to_owned()).filter(|error| !error.is_empty())),
        copies: vec![copy],
    })
}

fn steady(load: Load, error: &str) -> Outcome {
    Outcome::Reply(Box::new(AliasStatus {
        transition: Transition::Defined.into(),
        active: version(load, error),
        ..AliasStatus::default()
    }))
}

fn status(format: &str, outcome: &Outcome) -> Value {
    let object = json!({"kind": "Predictor", "spec": {"modelType": {"name": format}}});
    let offer = Offer {
        name: "r".into(),
        deployment: "d".into(),
        labels: Labels(["mt:known".to_owned()].into()),
        trouble: None,
    };
    let model = &Model::new(&object);
    let view = &Overview {
        runtimes: vec![offer],
        ..Overview::default()
    };
    let first = Reading {
        model,
        view,
        blind: None,
        now: "first",
    }
    .status(&stored(&object), Some(outcome));
    assert_eq!(
        Reading {
            model,
            view,
            blind: None,
            now: "later"
        }
        .status(&first, Some(outcome)),
        first,
        "it would write for ever"
    );
    first
}

/// Returns the cases: a format, what the mesh says of it, and the state, reason and availability
/// that follow.
fn replies() -> Vec<(&'static str, Outcome, &'static str, &'static str, bool)> {
    let stale = format!("{NOWHERE} of type a [{NO_RUNTIME}]");
    let podless = format!("{NOWHERE} of type a [a]");
    vec![
        ("known", steady(Load::Loaded, ""), "Loaded", "", true),
        ("known", steady(Load::NotLoaded, ""), "Standby", "", true),
        ("known", steady(Load::Loading, ""), "Loading", "", true),
        ("known", steady(Load::NotFound, ""), "Pending", "", false),
        (
            "known",
            steady(Load::Failed, "corrupt"),
            "FailedToLoad",
            reasons::MODEL_LOAD_FAILED,
            false,
        ),
        (
            "known",
            steady(Load::Failed, &podless),
            "Loading",
            reasons::RUNTIME_UNHEALTHY,
            false,
        ),
        (
            "known",
            steady(Load::Failed, &stale),
            "Loading",
            reasons::RUNTIME_UNHEALTHY,
            false,
        ),
        (
            "other",
            steady(Load::Failed, &stale),
            "FailedToLoad",
            "NoSupportingRuntime",
            false,
        ),
        (
            "other",
            steady(Load::NotLoaded, ""),
            "FailedToLoad",
            "NoSupportingRuntime",
            false,
        ),
        (
            "other",
            Outcome::NoPods,
            "FailedToLoad",
            "NoSupportingRuntime",
            false,
        ),
        (
            "known",
            Outcome::NoPods,
            "Pending",
            reasons::RUNTIME_UNHEALTHY,
            false,
        ),
        (
            "known",
            Outcome::NameTaken,
            "Pending",
            reasons::INVALID_PREDICTOR_SPEC,
            false,
        ),
    ]
}

#[test]
fn each_reply_has_its_state_and_reason() {
    for (format, outcome, state, reason, available) in replies() {
        let status = status(format, &outcome);
        assert_eq!(
            (
                status[STATES[0]].text(),
                status["lastFailureInfo"]["reason"].text(),
                status["available"] == true
            ),
            (state, reason, available)
        );
    }
}

#[test]
fn a_failed_edit_leaves_the_old_version_serving() {
    let active = version(Load::Loaded, "");
    let target = version(Load::Failed, "corrupt");
    let reply = AliasStatus {
        transition: Transition::Failed.into(),
        active_id: "a".into(),
        target_id: "b".into(),
        active,
        target,
    };
    let status = status("known", &Outcome::Reply(reply.into()));
    assert!(
        status["available"] == true && status["transitionStatus"] == "BlockedByFailedLoad",
        "{status}"
    );
    assert_eq!(COPIES.map(|key| &status[key]), [2, 1]);
    assert_eq!(
        ["location", "time"].map(|key| &status["lastFailureInfo"][key]),
        ["pod-1", "2027-01-15T08:00:00Z"]
    );
}

#[test]
fn a_loaded_model_stays_ready_while_the_mesh_cannot_be_followed() {
    let status = json!({"available": true, "lastFailureInfo": {"message": "etcd is away"}});
    let ready = verdict(&status);
    assert_eq!((ready.is_true(), &*ready.reason), (true, "StatusMayLag"));
}
