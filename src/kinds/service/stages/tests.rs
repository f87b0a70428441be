//! Runs `tests/cases/stages`. Each file is named for a stage, and each case changes a service
//! named iris with one sklearn model, and says what that stage returns.

use super::{health, input::PlanInput, resolution, routes, status, workloads};
use crate::{
    json::Json,
    kinds::{
        service::plan::plan,
        tests::cases::{check_file, flattened, said, wanted},
    },
    object::Obstacle,
};
use serde_json::{Value, json};
use std::path::Path;

/// Returns a short JSON outline of one stage's result.
fn outline(stage: &str, input: PlanInput<'_>) -> Value {
    let resolution = resolution::of(input);
    let workloads = workloads::plan(input, &resolution);
    let health = health::of(input, &workloads);
    let routes = routes::plan(input, &resolution, &workloads, &health);
    let summary = status::of(input, &resolution, &workloads, &health, &routes);
    let reason = |obstacle: &Option<Obstacle>| obstacle.as_ref().map(|one| one.reason);
    match stage {
        "resolution" => {
            let maps = resolution.config_maps.iter().map(|map| map.object.name());
            json!({
                "runtime": format!("{:?}", resolution.runtime),
                "frozen": resolution.is_frozen,
                "pods": resolution.resolved.components.len(),
                "configMaps": maps.collect::<Value>(),
                "obstacle": reason(&resolution.resolved.obstacle),
            })
        }
        "workloads" => {
            let mut outline = wanted(&workloads.wanted);
            outline.set("obstacle", reason(&workloads.obstacle));
            outline.set("failure", workloads.failure.as_ref().map(said));
            outline
        }
        "health" => {
            let components = health
                .components
                .iter()
                .map(|(role, one)| (role.as_str(), said(&one.verdict)));
            let canaries = health
                .canaries
                .iter()
                .map(|one| (one.label.as_str(), said(&one.verdict)));
            components.chain(canaries).collect()
        }
        "routes" => {
            let whole = plan(input.service.json(), input.observed, input.cx);
            let pruned = whole
                .unwanted(input.observed)
                .map(|((kind, name), _)| format!("{kind}/{name}"));
            let mut outline = wanted(&routes.wanted);
            outline.set("verdict", said(&routes.verdict));
            outline.set("url", routes.urls.map(|urls| urls.public));
            outline.set("pruned", pruned.collect::<Value>());
            outline
        }
        // The cases for what the status says of a roll-out have a file of their own.
        "status" | "rollouts" => {
            let events = plan(input.service.json(), input.observed, input.cx).events;
            let warnings = events.iter().filter(|event| event.warning);
            let mut outline = summary.status;
            outline.set("warnings", Value::from_iter(warnings.map(|it| &*it.reason)));
            summary.conditions.write(&mut outline, "");
            flattened(outline)
        }
        other => panic!("{other} is no stage"),
    }
}

#[test]
fn each_stage_returns_what_its_cases_say() {
    for stage in [
        "resolution",
        "workloads",
        "health",
        "routes",
        "status",
        "rollouts",
    ] {
        let model = json!({"modelFormat": {"name": "sklearn"}, "storageUri": "s3://models/iris"});
        let service = json!({
            "apiVersion": "serving.kserve.io/v1beta1",
            "kind": "InferenceService",
            "metadata": {"name": "iris", "namespace": "team"},
            "spec": {"predictor": {"model": model}},
        });
        let file = format!("tests/cases/stages/{stage}.yaml");
        check_file(Path::new(&file), vec![service], |world| {
            let mode = world.cx.config.mode_of(world.object).unwrap();
            outline(
                stage,
                PlanInput::new(world.object, mode, world.observed, world.cx),
            )
        });
    }
}
