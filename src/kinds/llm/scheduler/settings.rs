//! Where a scheduler's config comes from: the spec, a ConfigMap, its running pods, or the default.

use super::plugins;
use crate::{
    go::{self, Layout},
    kinds::llm::{input::PlanInput, names},
    object::{
        FieldPath, Kind, Obstacle, reasons,
        view::{KeyValues, PodSpec},
    },
    text::quoted,
};

const AS_TEXT: [&str; 4] = [
    "--config-text",
    "-config-text",
    "--configText",
    "-configText",
];
const AS_FILE: [&str; 4] = [
    "--config-file",
    "-config-file",
    "--configFile",
    "-configFile",
];
/// A scheduler's ConfigMap whose name has this prefix is also looked for in usher's own namespace,
/// so that every team can use it.
const SHARED: &str = "config-scheduler-";

pub fn is_text_flag(argument: &str) -> bool {
    AS_TEXT.contains(&argument)
}

/// Returns the text of the scheduler's config, if the spec gives one inline or through a ConfigMap.
pub fn given(input: PlanInput<'_>) -> Result<Option<String>, Obstacle> {
    let config = input.spec.scheduler().config();
    let Some(reference) = config.map().if_set() else {
        let inline = config.inline().if_set();
        return Ok(inline.map(|inline| go::encode(inline.json(), &Layout::Plain)));
    };
    let name = reference.name().text();
    let key = reference.key().filled().unwrap_or("epp");
    let home = name
        .starts_with(SHARED)
        .then_some(&*input.cx.config.site.home);
    let mut fault = "does not exist; create it".to_owned();
    for namespace in [input.namespace()].into_iter().chain(home) {
        let map = input.cx.facts.object(Kind::ConfigMap, namespace, name);
        if let Some(map) = map.certain()? {
            if let Some(text) = KeyValues::of(map).data().get(key).get() {
                return Ok(Some(text.to_owned()));
            }
            fault = format!("has no key {}; add it", quoted(key));
            break;
        }
    }
    Err(Obstacle::new(
        reasons::CONFIG_NOT_FOUND,
        FieldPath::new("spec.router.scheduler.config.ref"),
        format!("the ConfigMap {} {fault}", quoted(name)),
    ))
}

/// Returns the flag by which a pod's scheduler gets its config, and that flag's value.
fn passed_in(pod: PodSpec<'_>) -> Option<Vec<String>> {
    let arguments = Vec::from_iter(pod.containers().named(names::MAIN)?.args().texts());
    let is_config = |pair: &&[&str]| is_text_flag(pair[0]) || AS_FILE.contains(&pair[0]);
    let pair = arguments.windows(2).find(is_config)?;
    Some(pair.iter().map(|word| (*word).to_owned()).collect())
}

/// Returns the arguments to add so that the scheduler gets its config. A live scheduler keeps its
/// config unless the spec gives one, so that a new default changes no routing.
pub fn arguments(given: Option<&str>, live: PodSpec<'_>, input: PlanInput<'_>) -> Vec<String> {
    let as_text = |text: String| vec![AS_TEXT[0].to_owned(), text];
    match given {
        Some(text) => as_text(text.to_owned()),
        None if passed_in(input.spec.scheduler().template()).is_some() => Vec::new(),
        None => passed_in(live).unwrap_or_else(|| as_text(plugins::default_text(input.spec))),
    }
}
