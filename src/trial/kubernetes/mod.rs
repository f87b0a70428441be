//! What the API server refuses in a child or in a pod, as of Kubernetes 1.34.

mod children;
mod containers;
mod downward;
mod fields;
mod marks;
mod pod;
mod resources;
mod scheduling;
mod volumes;

use super::{
    faults::{Faults, Part, Receiver},
    pod_set::PodSet,
};
use crate::{
    object::{Mode, keys},
    plan::Context,
    rules::Report,
};

pub fn judge(set: &PodSet<'_>, mode: Mode, cx: Context<'_>, out: &mut Report<'_>) {
    let pod = &mut Faults::new(out, set, Part::Pod);
    fields::judge(pod);
    pod::judge(pod);
    containers::judge(pod);
    if cx
        .facts
        .catalog()
        .kubernetes_minor
        .is_some_and(|minor| minor < 32)
    {
        containers::strict_variable_names(pod);
    }
    resources::judge(pod);
    volumes::judge(pod);
    let template = &mut Faults::new(out, set, Part::Template);
    volumes::references(template);
    // Beside a modelcar, the pod hook replaces values that the child's template still holds.
    if set
        .admitted()
        .containers()
        .named(keys::MODELCAR_CONTAINER)
        .is_some()
    {
        fields::judge(template);
    }
    marks::labels(&mut Faults::new(out, set, Part::Labels));
    // Knative takes a template with any annotations, and fails later.
    let receiver = if mode == Mode::Standard {
        Receiver::Certain
    } else {
        Receiver::Likely
    };
    marks::annotations(&mut Faults::new(out, set, Part::Annotations).for_receiver(receiver));
    if mode == Mode::Standard && set.role.has_standard_children() {
        children::service(&mut Faults::new(out, set, Part::Template));
        let settings = &mut Faults::new(out, set, Part::Settings);
        children::deployment(cx, settings);
        children::autoscaler(settings);
    }
}
