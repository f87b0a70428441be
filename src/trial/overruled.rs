//! Warns of values that the user wrote and that rendering or the pod hook would replace, such as
//! labels, environment variables and `runAsUser`.

use super::pod_set::{PodRole, PodSet};
use crate::{
    object::{
        Mode, keys, names,
        view::{Container, StringMap, Text},
    },
    rules::Report,
    text::quoted,
};

/// The most containers that are checked, and the most variables in each. Each one costs a search of
/// a whole list.
const MOST: usize = 100;

pub fn values(set: &PodSet<'_>, mode: Mode, out: &mut Report<'_>) {
    labels(set, mode, out);
    let written = set.written;
    let admitted = set.admitted();
    let server = if set.role != PodRole::Router {
        written.server.if_set()
    } else {
        None
    };
    let others = written
        .pod
        .containers()
        .iter()
        .filter(|own| !server.is_some_and(|it| std::ptr::eq(it.json(), own.json())));
    let others = others
        .take(MOST)
        .filter_map(|own| Some((own, admitted.containers().named(own.name().text())?)));
    for (own, rendered) in server
        .map(|own| (own, admitted.containers().first()))
        .into_iter()
        .chain(others)
    {
        variables(
            own,
            rendered,
            set.workload.annotations().get(keys::SOURCE_URI).text(),
            out,
        );
        let users = [
            own.security_context().run_as_user(),
            written.pod.security_context().run_as_user(),
        ];
        if let Some(asked) = users.into_iter().find(|user| user.is_set())
            && let Some(given) = rendered.security_context().run_as_user().get()
            && asked.get() != Some(given)
        {
            let why = match admitted.containers().named(keys::MODELCAR_CONTAINER) {
                Some(_) => {
                    "to read a model in an image; use that id, or ask the cluster's \
                     administrator to change uidModelcar"
                }
                None => "as its runtime says; set runAsUser in the container's own securityContext",
            };
            out.add(
                asked,
                format!(
                    "the container {} runs as user {given} instead, {why}",
                    quoted(rendered.name().text())
                ),
            );
        }
    }
    let sharing = written.pod.share_process_namespace();
    if sharing.is_off() && admitted.share_process_namespace().is_on() {
        out.add(
            sharing,
            "is set to true, which a model in an image needs; remove it",
        );
    }
    for (key, own) in written.pod.node_selector().iter() {
        let given = admitted.node_selector().get(key);
        if given.is_set() && !given.matches(own) {
            out.add(
                own,
                format!(
                    "is replaced by the annotation {}; keep one",
                    keys::GKE_ACCELERATOR
                ),
            );
        }
    }
}

/// Returns the label `key` from the first of `layers` that has it. A component's label is meant to
/// replace the object's, so only the label that takes precedence is checked.
fn strongest<'a>(layers: [StringMap<'a>; 2], key: &'a str) -> Option<Text<'a>> {
    layers
        .into_iter()
        .map(|marks| marks.get(key))
        .find(|mark| mark.is_set())
}

fn labels(set: &PodSet<'_>, mode: Mode, out: &mut Report<'_>) {
    let layers = [set.written.component.labels(), set.written.object.labels()];
    let given = set.workload.labels();
    for key in layers.into_iter().flat_map(StringMap::keys) {
        let is_app = key == keys::APP && mode == Mode::Standard;
        let app = is_app.then(|| names::app(&set.workload.name));
        let given = app.as_deref().or(given.get(key).get());
        let is_inherited = || {
            set.inherited
                .is_some_and(|it| it.component.labels().get(key).get() == given)
        };
        if let Some(own) = strongest(layers, key)
            .filter(|own| given.is_some() && own.get() != given && !is_inherited())
        {
            out.add(
                own,
                format!(
                    "KServe gives the label {} its own value on the pods; use another key, such \
                     as app.kubernetes.io/name",
                    quoted(key)
                ),
            );
        }
    }
}

fn variables(own: Container<'_>, rendered: Container<'_>, uri: &str, out: &mut Report<'_>) {
    for variable in own.env().iter().take(MOST) {
        let name = variable.name().text();
        let last = |container: Container<'_>| {
            let found = container.env().iter().rfind(|it| it.name() == name);
            found.map(|it| it.value().text().to_owned())
        };
        // `STORAGE_URI` is meant to become the model's folder, and a template to be expanded.
        let is_meant = (name == "STORAGE_URI" && variable.value() == uri)
            || variable.value().text().contains("{{");
        if !is_meant && last(rendered).is_some() && last(own) != last(rendered) {
            out.add(
                variable,
                format!(
                    "KServe gives {} its own value; remove it, or use another name",
                    quoted(name)
                ),
            );
        }
    }
}
