use super::{
    held_in,
    holds::{Holds, is_workload},
};
use crate::{
    json::Json,
    object::{FieldPath, Kind, Obstacle, keys, reasons},
    plan::{
        Observed, Plan,
        drift::{self, Rewrites, Writer},
    },
};
use proptest::prelude::*;
use serde_json::{Value, json};

const NAME: &str = "iris-predictor";

fn workload(name: &str, image: &str) -> Value {
    let template = json!({
        "metadata": {"labels": {"app": name}},
        "spec": {"containers": [{"name": "server", "image": image}]},
    });
    let owner = json!({"controller": true, "uid": "1"});
    json!({"metadata": {"name": name, "ownerReferences": [owner]}, "spec": {"template": template}})
}

fn marked(mut workload: Value, key: &str, value: &str) -> Value {
    let metadata = workload.at("spec").at("template").at("metadata");
    metadata.at("annotations").set(key, value);
    workload
}

/// A parent and its children, reconciled by a new process each time.
struct World {
    parent: Value,
    writer: Writer,
    observed: Observed,
}

impl World {
    fn left_by_kserve(kind: Kind, live: &[Value]) -> World {
        let children = live.iter().map(|it| ((kind, it.name().into()), it.clone()));
        World {
            parent: json!({"metadata": {"generation": 3}, "status": {"observedGeneration": 1}}),
            writer: Writer::KServe("then".into()),
            observed: Observed {
                children: children.collect(),
                now: "now".into(),
                ..Observed::default()
            },
        }
    }

    fn with_one(live: Value) -> World {
        World::left_by_kserve(Kind::Deployment, &[live])
    }

    /// Carries out a plan, and returns the names of the workloads whose pods restart.
    fn carry_out(&mut self, mut plan: Plan) -> Vec<String> {
        let rewrites = Rewrites::default();
        let mut holds = Holds::recall(&self.parent, &self.writer);
        holds.review(&plan, &self.observed, &rewrites);
        let mut restarted = Vec::new();
        for (kind, wanted) in plan.children.iter().filter(|it| is_workload(it.0)) {
            let id = (*kind, wanted.name().to_owned());
            let live = self.observed.children.entry(id).or_insert(wanted.clone());
            let template = holds.template(*kind, wanted.name());
            if let Some(changed) = rewrites.change(*kind, live, wanted, template) {
                let restarts = drift::restarts_pods(*kind, live, &changed);
                restarted.extend(restarts.then(|| wanted.name().to_owned()));
                *live = changed;
            }
        }
        holds.review(&plan, &self.observed, &rewrites);
        plan.status = self.parent["status"].clone();
        plan.acknowledge(&self.parent, &self.observed);
        holds.store(&mut plan, &self.parent, &self.observed);
        self.parent.set("status", plan.status);
        restarted
    }

    fn render(&mut self, wanted: &[Value]) -> Vec<String> {
        let kind = self.observed.children.keys().next().unwrap().0;
        self.carry_out(Plan {
            children: wanted.iter().map(|it| (kind, it.clone())).collect(),
            ..Plan::default()
        })
    }

    fn restarts_for(&mut self, image: &str) -> bool {
        !self.render(&[workload(NAME, image)]).is_empty()
    }

    /// Plans a change of image that has to wait for its turn, and so is not written.
    fn postpone(&mut self, image: &str) {
        let mut plan = Plan::unchanged(&self.parent, &Observed::default());
        plan.children
            .push((Kind::Deployment, workload(NAME, image)));
        let mut holds = Holds::recall(&self.parent, &self.writer);
        holds.review(&plan, &self.observed, &Rewrites::default());
        holds.note_waiting(&plan, &self.observed, &Rewrites::default());
        holds.store(&mut plan, &self.parent, &self.observed);
        self.parent.set("status", plan.status);
    }

    fn meet(&mut self, reason: &'static str) {
        let mut plan = Plan::unchanged(&self.parent, &self.observed);
        plan.obstacle = Some(Obstacle::new(reason, FieldPath::default(), ""));
        self.carry_out(plan);
    }

    fn live(&mut self) -> &mut Value {
        self.observed.children.values_mut().next().unwrap()
    }

    fn held(&self) -> Vec<&str> {
        held_in(&self.parent).collect()
    }

    fn upgrade_usher(&mut self) {
        self.writer = Writer::Usher;
        self.parent["status"]["annotations"].set("kserve-usher/version", "0.0.0");
    }
}

#[test]
fn a_template_stays_until_its_render_changes_and_the_rest_follows_at_once() {
    for kind in [Kind::Deployment, Kind::KnativeService] {
        let mut world = World::left_by_kserve(kind, &[workload(NAME, "theirs")]);
        let mut scaled = workload(NAME, "ours");
        scaled["spec"].set("replicas", 5);
        assert!(!world.restarts_for("ours") && world.render(&[scaled]).is_empty());
        assert_eq!(world.live()["spec"]["replicas"], 5);
        assert_eq!(world.held(), [NAME]);

        assert!(world.restarts_for("edited"));
        assert!(world.held().is_empty() && world.parent["status"]["conditions"] == json!([]));
        assert!(world.restarts_for("ours"));
    }
}

#[test]
fn a_status_at_rest_does_not_change() {
    let mut world = World::with_one(workload(NAME, "theirs"));
    world.restarts_for("ours");
    let before = world.parent.clone();
    world.observed.now = "later".into();
    world.restarts_for("ours");
    assert_eq!(world.parent, before);
}

#[test]
fn what_does_not_differ_is_not_held_and_its_drift_is_repaired() {
    let mut world = World::with_one(workload(NAME, "same"));
    assert!(!world.restarts_for("same") && world.held().is_empty());
    *world.live() = workload(NAME, "by hand");
    assert!(world.restarts_for("same"));
}

#[test]
fn another_version_and_a_second_takeover_are_first_sights_too() {
    let mut world = World::with_one(workload(NAME, "a"));
    world.restarts_for("a");
    world.upgrade_usher();
    assert!(!world.restarts_for("b"));
    world.upgrade_usher();
    assert!(!world.restarts_for("c"));
    world.writer = Writer::KServe("again".into());
    assert!(!world.restarts_for("d"));
    assert!(world.restarts_for("e"));
}

#[test]
fn an_edit_that_is_waiting_is_not_lost() {
    let mut world = World::with_one(workload(NAME, "a"));
    world.restarts_for("a");
    world.upgrade_usher();
    world.parent["metadata"].set("generation", 4);
    assert!(world.restarts_for("edited"));

    let with_model = |uri| marked(workload(NAME, "a"), keys::SOURCE_URI, uri);
    let mut world = World::with_one(with_model("s3://old"));
    assert_eq!(world.render(&[with_model("s3://new")]), [NAME]);

    let mut of_a_namesake = workload(NAME, "a");
    of_a_namesake["metadata"]["ownerReferences"][0].set("uid", "2");
    assert!(World::with_one(of_a_namesake).restarts_for("b"));
}

#[test]
fn a_change_that_waits_for_its_turn_can_be_taken_back_and_outlasts_an_upgrade() {
    for theirs in ["theirs", "ours"] {
        let mut world = World::with_one(workload(NAME, theirs));
        world.restarts_for("ours");
        world.postpone("next");
        assert!(world.held().is_empty() && !world.restarts_for("ours"));
        world.postpone("next");
        world.upgrade_usher();
        assert!(world.restarts_for("next"));
    }
}

#[test]
fn a_pod_that_waits_for_a_node_releases_nothing() {
    let mut world = World::with_one(workload(NAME, "theirs"));
    let waiting = json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable"});
    world.observed.pods = Some(vec![json!({
        "metadata": {"labels": {"app": format!("isvc.{NAME}")}},
        "status": {"conditions": [waiting]},
    })]);
    assert!(!world.restarts_for("ours"));
}

#[test]
fn with_no_status_only_anothers_template_is_held() {
    for (manager, restarts) in [("usher", true), ("manager", false)] {
        let mut world = World::with_one(workload(NAME, "a"));
        world.live()["metadata"].set("managedFields", [json!({"manager": manager})]);
        world.parent.unset("status");
        world.writer = Writer::Unknown;
        assert_eq!(world.restarts_for("b"), restarts);
    }
}

#[test]
fn what_defaulting_adds_at_the_next_edit_releases_nothing() {
    let spelt = |image, mode| marked(workload(NAME, image), keys::DEPLOYMENT_MODE, mode);
    for image in ["theirs", "ours"] {
        let mut world = World::with_one(spelt(image, "RawDeployment"));
        assert!(world.render(&[spelt("ours", "RawDeployment")]).is_empty());
        let defaulted = marked(spelt("ours", "Standard"), keys::MODEL_FORMAT, "sklearn");
        assert!(world.render(&[defaulted]).is_empty());
    }
}

#[test]
fn a_head_and_its_workers_are_released_together() {
    let nodes = |head, workers| {
        [("head", head), ("workers", workers)].map(|(name, image)| {
            let mut node = workload(name, image);
            node["metadata"].at("labels").set(keys::GENERATION, "1");
            node
        })
    };
    let mut world = World::left_by_kserve(Kind::Deployment, &nodes("a", "theirs"));
    assert!(world.render(&nodes("a", "ours")).is_empty());
    assert_eq!(world.held(), ["workers"]);
    assert_eq!(world.render(&nodes("b", "ours")), ["head", "workers"]);
}

#[test]
fn a_broken_template_is_not_held() {
    let failed = |kind: &str| json!([{"type": kind, "status": "False", "message": "late"}]);
    for (kind, status, restarts) in [
        (
            Kind::Deployment,
            json!({"conditions": failed("Progressing")}),
            true,
        ),
        (
            Kind::Deployment,
            json!({"conditions": failed("Available")}),
            false,
        ),
        (
            Kind::Deployment,
            json!({"conditions": failed("Progressing"), "availableReplicas": 1}),
            false,
        ),
        (
            Kind::KnativeService,
            json!({"conditions": failed("ConfigurationsReady")}),
            true,
        ),
    ] {
        let mut world = World::left_by_kserve(kind, &[workload(NAME, "theirs")]);
        assert!(!world.restarts_for("ours"));
        world.live().set("status", status.clone());
        assert_eq!(world.restarts_for("ours"), restarts, "{status}");
    }
}

#[test]
fn nor_is_one_that_its_service_would_not_select() {
    let mut wanted = workload(NAME, "ours");
    wanted["spec"]["template"]["metadata"]["labels"].set("new", "1");
    let service = json!({"spec": {"selector": {"app": NAME, "new": "1"}}});
    let plan = Plan {
        children: vec![(Kind::Deployment, wanted), (Kind::Service, service)],
        ..Plan::default()
    };
    assert_eq!(
        World::with_one(workload(NAME, "theirs")).carry_out(plan),
        [NAME]
    );
}

#[test]
fn an_obstacle_neither_releases_nor_spoils_the_first_sight() {
    let mut world = World::with_one(workload(NAME, "theirs"));
    world.meet(reasons::CLUSTER_UNREADABLE);
    assert!(!world.restarts_for("ours"));
    world.meet(reasons::RUNTIME_NOT_RECOGNIZED);
    assert_eq!(world.held(), [NAME]);
    assert!(!world.restarts_for("ours"));

    // Here the runtime that appears is the change.
    let mut world = World::with_one(workload(NAME, "theirs"));
    world.meet(reasons::RUNTIME_NOT_RECOGNIZED);
    assert!(world.restarts_for("ours"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// Each step renders an image, after an upgrade of usher or not.
    #[test]
    fn pods_restart_only_for_a_change_that_no_upgrade_made(
        steps in prop::collection::vec(("[abc]", any::<bool>()), 1..12),
    ) {
        let mut world = World::with_one(workload(NAME, "a"));
        prop_assert!(!world.restarts_for("b"));
        let (mut rendered, mut running) = ("b".to_owned(), "a".to_owned());
        for (image, is_upgrade) in steps {
            if is_upgrade {
                world.upgrade_usher();
            }
            let is_due = !is_upgrade && image != rendered && image != running;
            prop_assert_eq!(world.restarts_for(&image), is_due);
            if is_due {
                running.clone_from(&image);
            }
            prop_assert_eq!(world.held().is_empty(), running == image);
            rendered = image;
        }
    }
}
