//! What the user wrote and the pod would not have, and what keeps the pod hook from its work.

use super::{
    origin::follow,
    pod_set::{Duty, PodSet},
};
use crate::{
    inject::storage::CLAIM_VOLUME,
    json::Json,
    object::{
        Mode, keys, names,
        view::{Container, Marks, Step, Text, View},
    },
    rules::Report,
    text::quoted,
};

pub fn values(set: &PodSet<'_>, mode: Mode, out: &mut Report<'_>) {
    labels(set, mode, out);
    let written = set.written;
    let admitted = set.admitted();
    let server = written.server.if_set().filter(|_| set.duty != Duty::Router);
    let others = written
        .pod
        .containers()
        .iter()
        .filter(|own| !server.is_some_and(|it| std::ptr::eq(it.json(), own.json())));
    let others =
        others.filter_map(|own| Some((own, admitted.containers().named(own.name().text())?)));
    for (own, rendered) in server
        .map(|own| (own, admitted.containers().first()))
        .into_iter()
        .chain(others)
    {
        variables(own, rendered, out);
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

/// A component's own label is meant to replace the object's, so only the stronger one counts.
fn strongest<'a>(layers: [Marks<'a>; 2], key: &'a str) -> Option<Text<'a>> {
    layers
        .into_iter()
        .map(|marks| marks.get(key))
        .find(|mark| mark.is_set())
}

fn labels(set: &PodSet<'_>, mode: Mode, out: &mut Report<'_>) {
    let layers = [set.written.component.labels(), set.written.object.labels()];
    let given = set.workload.labels();
    for key in layers.into_iter().flat_map(Marks::keys) {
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

fn variables(own: Container<'_>, rendered: Container<'_>, out: &mut Report<'_>) {
    /// Each is looked for in the whole list.
    const MOST: usize = 200;
    for variable in own.env().iter().take(MOST) {
        let name = variable.name().text();
        let last = |container: Container<'_>| {
            let found = container.env().iter().rfind(|it| it.name() == name);
            found.map(|it| it.value().text().to_owned())
        };
        // Turning these into the model's folder and expanding templates is what they are for.
        let is_meant = name == "STORAGE_URI" || variable.value().text().contains("{{");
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

pub fn shadows(set: &PodSet<'_>, out: &mut Report<'_>) {
    let template = set.workload.pod();
    let annotations = set.workload.annotations();
    let uri = annotations.get(keys::SOURCE_URI).text();
    let is_image = uri.starts_with("oci");
    let has_agent = [keys::AGENT, keys::BATCHER, keys::LOGGER]
        .iter()
        .any(|key| annotations.get(key).is_set());
    let downloads = (!uri.is_empty() && !is_image) || set.written.component.storage_uris().is_set();
    let added = [
        (
            "initContainers",
            keys::INITIALIZER_CONTAINER,
            downloads,
            "no model is downloaded or mounted; rename it, and choose the downloader with \
             storageContainerName",
        ),
        (
            "containers",
            keys::AGENT_CONTAINER,
            has_agent,
            "nothing is logged, batched or pulled; rename it",
        ),
        (
            "containers",
            keys::MODELCAR_CONTAINER,
            is_image,
            "the model's image is not attached; rename it",
        ),
        (
            "volumes",
            CLAIM_VOLUME,
            uri.starts_with("pvc://"),
            "the model's claim is not mounted; rename it",
        ),
    ];
    for (list, name, _, effect) in added.into_iter().filter(|(_, _, is_wanted, _)| *is_wanted) {
        let Some(item) = template.json()[list].named(name) else {
            continue;
        };
        let steps = [Step::Key(list), Step::Item(0, item), Step::Key("name")];
        let own = follow(set.written.pod.node(), &steps);
        let message =
            format!("KServe adds no {name} of its own beside one of that name, so {effect}");
        match set
            .lent()
            .filter(|(_, pod)| follow(*pod, &steps).steps_left == 0)
        {
            _ if own.steps_left == 0 => out.add(own.reached, message),
            Some((runtime, _)) => out.add(
                set.written.component,
                format!("in the runtime {}: {message}", quoted(runtime)),
            ),
            None => {}
        }
    }
}
