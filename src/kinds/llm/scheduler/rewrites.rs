//! Migrates a scheduler's flags and EndpointPickerConfig to the form that the scheduler's version
//! reads, so that an old spec runs on a new preset. Each release of KServe adds more such
//! migrations.

use super::{
    plugins::{ALWAYS_SPLIT, HEADERS_HANDLER, PREFIX, SPLIT_HANDLER},
    settings::is_text_flag,
};
use crate::{
    json::{Json, only},
    kinds::llm::{
        names,
        pods::model::TOKENIZER,
        view::{Plugin, Plugins},
    },
    manifest::{self, go_yaml},
    object::view::{Container, PodSpec},
};
use semver::Version;
use serde_json::{Map, Value, json};

const PRECISE_PREFIX: &str = "precise-prefix-cache-scorer";
/// The name of the metrics extractor plugin before the scheduler's version 0.8, and from 0.8 on.
const EXTRACTOR: [&str; 2] = ["model-server-protocol-metrics", "core-metrics-extractor"];

/// The flags that the scheduler dropped in version 0.7, each with the setting of the metrics
/// extractor plugin that replaced it.
const METRIC_FLAGS: [(&str, &str); 5] = [
    ("cache-info-metric", "cacheInfoSpec"),
    ("kv-cache-usage-percentage-metric", "kvUsageSpec"),
    ("lora-info-metric", "loraSpec"),
    ("total-queued-requests-metric", "queuedRequestsSpec"),
    ("total-running-requests-metric", "runningRequestsSpec"),
];

/// Rewrites the flags and the config in a scheduler's pod to what `version` reads. The error says
/// why that cannot be done.
pub fn apply(pod: &mut Value, version: &Version) -> Result<(), &'static str> {
    let is_from = |minor| *version >= Version::new(0, minor, 0);
    if PodSpec::of(pod).containers().named(TOKENIZER).is_some() {
        edit_configs(pod, use_tokenizer);
    }
    if !is_from(7) {
        return Ok(());
    }
    let metrics = take_metric_flags(pod);
    let mut needs_tokenizer = true;
    let configs = edit_configs(pod, |config| {
        up_to_0_7(config, &metrics);
        if is_from(8) {
            rename(config, EXTRACTOR[0], EXTRACTOR[1]);
        }
        if is_from(9) {
            up_to_0_9(config);
            let given = Plugins::of(config);
            needs_tokenizer &= given.has(PRECISE_PREFIX) || !given.plugins().json().is_array();
        }
    });
    if configs == 0 && !metrics.is_empty() {
        return Err(
            "has flags for metrics that this version reads only from its config, and that \
                    is in a file; move them there, or give the config inline",
        );
    }
    if !needs_tokenizer {
        let containers = pod.list("containers");
        containers.retain(|one| Container::of(one).name() != TOKENIZER);
    }
    Ok(())
}

/// Applies `edit` to each config that the scheduler is passed as text, and returns how many there
/// are. A config that cannot be read is left as it is.
fn edit_configs(pod: &mut Value, mut edit: impl FnMut(&mut Value)) -> usize {
    let scheduler = pod.named_mut("containers", names::MAIN);
    let mut count = 0;
    let mut is_config = false;
    for argument in scheduler.into_iter().flat_map(|it| it.each("args")) {
        if is_config {
            count += 1;
            let first = manifest::parse(argument.text()).into_iter().next();
            let config = first.and_then(Result::ok).map(|document| document.object);
            if let Some(mut config) = config.filter(|it| Plugins::of(it).kind().filled().is_some())
            {
                edit(&mut config);
                *argument = go_yaml::write(&config).into();
            }
        }
        is_config = is_text_flag(argument.text());
    }
    count
}

fn of_type<'a>(config: &'a mut Value, r#type: &'a str) -> impl Iterator<Item = &'a mut Value> {
    let all = config.each("plugins").iter_mut();
    all.filter(move |plugin| Plugin::of(plugin).r#type() == r#type)
}

fn use_tokenizer(config: &mut Value) {
    for plugin in of_type(config, PRECISE_PREFIX) {
        let parameters = plugin.at("parameters");
        let indexer = parameters.at("indexerConfig");
        let tokenizers = indexer.at("tokenizersPoolConfig");
        tokenizers.set("modelName", "base");
        let socket = "/tmp/tokenizer/tokenizer-uds.socket";
        tokenizers.at("uds").set("socketFile", socket);
        if let Some(processor) = indexer.get("tokenProcessorConfig").cloned() {
            parameters.set_default("tokenProcessorConfig", processor);
        }
    }
    for plugin in of_type(config, PREFIX) {
        let size = Plugin::of(plugin).parameters().block_size().json().clone();
        if size.is_set() {
            plugin.at("parameters").set_default("blockSizeTokens", size);
        }
    }
}

fn rename(config: &mut Value, old: &str, new: &str) {
    let respell = |holder: &mut Value, key: &str| {
        if holder[key] == old {
            holder.set(key, new);
        }
    };
    for plugin in config.each("plugins") {
        respell(plugin, "type");
        respell(plugin, "name");
    }
    for profile in config.each("schedulingProfiles") {
        for step in profile.each("plugins") {
            respell(step, "pluginRef");
        }
    }
}

/// Removes the flags in [`METRIC_FLAGS`] from a pod, and returns their values by the name of the
/// extractor's setting.
fn take_metric_flags(pod: &mut Value) -> Map<String, Value> {
    let mut taken = Map::new();
    for container in pod.each("containers") {
        let arguments = container.unset("args").unwrap_or_default();
        let mut arguments = arguments.items().iter().map(Json::text).peekable();
        while let Some(argument) = arguments.next() {
            let flag = argument.trim_start_matches('-');
            let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
            let Some((_, setting)) = METRIC_FLAGS.iter().find(|known| known.0 == name) else {
                container.list("args").push(argument.into());
                continue;
            };
            let apart = arguments.next_if(|next| value.is_empty() && !next.starts_with('-'));
            taken.insert((*setting).to_owned(), apart.unwrap_or(value).into());
        }
    }
    taken
}

fn up_to_0_7(config: &mut Value, metrics: &Map<String, Value>) {
    rename(config, "prefill-header-handler", HEADERS_HANDLER);
    rename(config, "pd-profile-handler", SPLIT_HANDLER);
    let deciders = Vec::from_iter(of_type(config, SPLIT_HANDLER).filter_map(name_its_decider));
    for decider in deciders {
        // A plugin must come before the one that names it.
        let given = Plugins::of(config);
        let place = given
            .plugins()
            .iter()
            .position(|it| it.r#type() == SPLIT_HANDLER);
        if let Some(place) = place
            && !given.has(Plugin::of(&decider).r#type().text())
        {
            config.list("plugins").insert(place, decider);
        }
    }
    for plugin in config.each("plugins") {
        if let Some(parameters) = plugin.get_mut("parameters") {
            parameters.unset("hashBlockSize");
        }
    }
    if !metrics.is_empty() && !EXTRACTOR.iter().any(|it| Plugins::of(config).has(it)) {
        let mut engine = Value::Object(metrics.clone());
        engine.set("name", "vllm");
        let parameters = json!({
            "defaultEngine": "vllm",
            "engineConfigs": [engine],
            "engineLabelKey": "inference.networking.k8s.io/engine-type",
        });
        let plugin = json!({"name": EXTRACTOR[0], "type": EXTRACTOR[0], "parameters": parameters});
        config.list("plugins").push(plugin);
    }
}

/// Rewrites a profile handler's old `threshold` or `deciderPluginName` as `deciders`, which says
/// when a request is split into prefill and decode. Returns the decider plugin to add to the
/// config, if the handler had only a threshold.
fn name_its_decider(handler: &mut Value) -> Option<Value> {
    const CHARACTERS_PER_TOKEN: f64 = 4.0;
    let given = Plugin::of(handler).parameters();
    let threshold = given.threshold().json();
    let (name, plugin) = match given.decider_plugin_name().get() {
        _ if given.deciders().is_set() => return None,
        Some(name) => (name.to_owned(), None),
        None if threshold.is_null() => return None,
        None if *threshold == 0 || threshold == "0" => {
            (ALWAYS_SPLIT.to_owned(), Some(json!({"type": ALWAYS_SPLIT})))
        }
        None => {
            let name = "prefix-based-pd-decider";
            let characters = threshold.as_f64().or(threshold.text().parse().ok());
            let tokens = (characters.unwrap_or(0.0) / CHARACTERS_PER_TOKEN).ceil() as i64;
            let plugin = json!({"type": name, "parameters": {"nonCachedTokens": tokens.max(1)}});
            (name.to_owned(), Some(plugin))
        }
    };
    let parameters = handler.at("parameters");
    parameters.unset("deciderPluginName");
    parameters.unset("threshold");
    parameters.set("deciders", json!({"prefill": name}));
    plugin
}

fn up_to_0_9(config: &mut Value) {
    for plugin in of_type(config, PREFIX) {
        let parameters = Plugin::of(plugin).parameters().json();
        if parameters.is_object() {
            let kept = only(parameters, &["prefixMatchInfoProducerName"]);
            plugin.unset("parameters");
            plugin.set_some("parameters", Some(kept).filter(|it| *it != json!({})));
        }
    }
}
