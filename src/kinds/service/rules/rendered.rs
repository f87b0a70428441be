//! Renders a service's pods for the trial at admission.

use crate::{
    kinds::service::pods::components::survey,
    object::{
        Mode, outline,
        service::{self, Component},
        view::{Container, Object},
    },
    rules::Request,
    trial::{PodRole, PodSet, Rendered, RuntimeChoice, Written},
};
use serde_json::Value;

pub fn render(request: Request<'_>, mode: Mode) -> Rendered<'_> {
    let object = request.object;
    let (resolved, survey) = survey(object, mode, request.context());
    let mut rendered = Rendered {
        sets: Vec::new(),
        obstacles: survey.obstacles,
        oddities: resolved.oddities,
    };
    rendered
        .obstacles
        .extend(outline::obstacle(object).or(resolved.obstacle));
    let stable = resolved.components.into_iter();
    let mut all = Vec::from_iter(
        stable.filter_map(|(role, workload)| Some((service::component(object, role)?, workload))),
    );
    for (canary, outcome) in service::canaries(object).zip(resolved.canaries) {
        match outcome {
            Ok(workload) => all.push((canary, workload)),
            // The canary may only have inherited this obstacle, which is reported already.
            Err(obstacle)
                if rendered
                    .obstacles
                    .iter()
                    .any(|it| it.message == obstacle.message) => {}
            Err(obstacle) => rendered.obstacles.push(obstacle),
        }
    }
    for (component, mut workload) in all {
        let inherited = component
            .canary
            .map(|_| written(object, service::predictor(object)));
        let runtime = if component.role == service::Role::Predictor {
            survey.runtimes.get(&component.canary)
        } else {
            None
        };
        let runtime_choice = match runtime {
            Some(runtime) => RuntimeChoice::Runtime(runtime),
            None if component.view().model().is_set() => RuntimeChoice::Missing,
            None => RuntimeChoice::None,
        };
        let workers = workload.workers.take();
        let own = written(object, component);
        rendered.sets.push(PodSet {
            inherited,
            runtime_choice,
            ..PodSet::new(workload, own, PodRole::Component)
        });
        if let Some(workers) = workers
            && mode == Mode::Standard
        {
            let pod = *component.view().worker_spec();
            let own = Written {
                pod,
                server: pod.containers().first(),
                ..own
            };
            rendered.sets.push(PodSet {
                runtime_choice,
                ..PodSet::new(*workers, own, PodRole::Workers)
            });
        }
    }
    rendered
}

fn written<'a>(object: &'a Value, component: Component<'a>) -> Written<'a> {
    Written {
        object: Object::of(object),
        component: component.view(),
        pod: component.view().view(),
        server: Container::of(component.server()),
    }
}
