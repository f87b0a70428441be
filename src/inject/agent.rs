//! The agent sidecar, which pulls TrainedModels, batches requests and logs them.

use super::{
    context::Context,
    credentials, queue_proxy,
    volumes::{Access, empty_dir, share},
};
use crate::{
    config::{LogStore, Logger},
    go::{
        self, Layout,
        encoding::Layout::{Plain, Struct},
    },
    json::{Json, only},
    object::{
        FieldPath, Kind, Obstacle,
        container::variable,
        keys, reasons,
        view::{Container, InferenceService, PodSpec, Probe, Text},
    },
};
use serde_json::{Value, json};

const NAME: &str = keys::AGENT_CONTAINER;
const BUNDLE_VOLUME: &str = "agent-ca-bundle";

const PROBE: Layout = Struct(&[
    ("exec", Plain),
    (
        "httpGet",
        Struct(&[
            ("path", Plain),
            ("port", Plain),
            ("host", Plain),
            ("scheme", Plain),
            ("httpHeaders", Plain),
        ]),
    ),
    ("tcpSocket", Struct(&[("port", Plain), ("host", Plain)])),
    ("grpc", Plain),
    ("initialDelaySeconds", Plain),
    ("timeoutSeconds", Plain),
    ("periodSeconds", Plain),
    ("successThreshold", Plain),
    ("failureThreshold", Plain),
    ("terminationGracePeriodSeconds", Plain),
]);

#[derive(Default)]
struct Args(Vec<String>);

impl Args {
    fn flag(&mut self, flag: &str, value: &str) {
        self.0.extend([flag.to_owned(), value.to_owned()]);
    }

    fn optional(&mut self, flag: &str, value: Option<&str>) {
        value.into_iter().for_each(|value| self.flag(flag, value));
    }

    fn nonempty(&mut self, flag: &str, value: &str) {
        self.optional(flag, Some(value).filter(|value| !value.is_empty()));
    }
}

pub fn add(spec: &mut Value, pod_name: &str, cx: &Context<'_>) -> Result<(), Obstacle> {
    let [pulls, batches, logs] =
        [keys::AGENT, keys::BATCHER, keys::LOGGER].map(|key| cx.annotation(key).is_some());
    if !(pulls || batches || logs) || PodSpec::of(spec).containers().named(NAME).is_some() {
        return Ok(());
    }
    let logger = logs.then(|| logger_settings(cx)).transpose()?;
    let mut args = Args::default();
    if pulls {
        args.0.push("--enable-puller".into());
        args.optional("--config-dir", cx.annotation(keys::AGENT_CONFIG_PATH));
        args.optional("--model-dir", cx.annotation(keys::AGENT_MODEL_DIR));
    }
    if batches {
        args.0.push("--enable-batcher".into());
        args.optional("--max-batchsize", cx.annotation(keys::BATCHER_MAX_SIZE));
        args.optional("--max-latency", cx.annotation(keys::BATCHER_MAX_LATENCY));
    }
    if let Some(logger) = &logger {
        log_arguments(&mut args, logger, pod_name, cx);
    }
    let mut agent = container(spec, args, cx)?;
    if let Some(logger) = logger
        .as_ref()
        .filter(|logger| !logger.ca_bundle.is_empty())
    {
        spec.add_named(
            "volumes",
            json!({
                "name": BUNDLE_VOLUME,
                "configMap": {"name": logger.ca_bundle, "optional": true},
            }),
        );
        agent
            .list("volumeMounts")
            .push(Access::ReadOnly.mount(BUNDLE_VOLUME, "/etc/tls/logger"));
    }
    credentials::from_account(&mut agent, spec, None, cx)?;
    if let Some(store) = logger.and_then(|logger| logger.storage) {
        let account = Some(store.service_account_name.as_str()).filter(|name| !name.is_empty());
        credentials::from_account(&mut agent, spec, account.or(Some("logger-sa")), cx)?;
    }
    spec.list("containers").push(agent);
    if pulls {
        share_model_volumes(spec, cx)
    } else {
        Ok(())
    }
}

/// Returns the config's logger settings, overridden by those of the service's predictor.
fn logger_settings(cx: &Context<'_>) -> Result<Logger, Obstacle> {
    let mut settings = cx.config.logger.get()?.clone();
    let service = cx.facts.object(
        Kind::InferenceService,
        cx.namespace,
        cx.label(keys::SERVICE),
    );
    let logger = |service| {
        InferenceService::of(service)
            .spec()
            .predictor()
            .logger()
            .if_set()
    };
    if let Some(own) = service.certain()?.and_then(|service| logger(service)) {
        settings.storage = own.storage().if_set().map(|store| LogStore {
            path: store.path().text().to_owned(),
            parameters: store.parameters().to_map(),
            service_account_name: store.service_account_name().text().to_owned(),
        });
        let text = |own: Text<'_>, configured| own.get().map_or(configured, str::to_owned);
        settings.marshaller_url = text(own.marshaller_url(), settings.marshaller_url);
        settings.batch_interval = text(own.batch_interval(), settings.batch_interval);
        settings.batch_size = own.batch_size().get().unwrap_or(settings.batch_size);
    }
    Ok(settings)
}

fn log_arguments(args: &mut Args, logger: &Logger, pod_name: &str, cx: &Context<'_>) {
    args.flag(
        "--log-url",
        cx.annotation(keys::LOGGER_URL)
            .unwrap_or(&logger.default_url),
    );
    args.flag("--source-uri", pod_name);
    args.flag(
        "--log-mode",
        cx.annotation(keys::LOGGER_MODE).unwrap_or("all"),
    );
    args.flag("--inference-service", cx.label(keys::SERVICE));
    args.flag("--namespace", cx.namespace);
    args.flag("--endpoint", cx.label("endpoint"));
    args.flag("--component", cx.label(keys::COMPONENT));
    if let Some(store) = &logger.storage {
        args.nonempty("--log-store-path", &store.path);
        args.nonempty(
            "--log-store-format",
            store.parameters.get("format").map_or("", String::as_str),
        );
    }
    args.nonempty("--log-marshaller-url", &logger.marshaller_url);
    if logger.batch_size > 0 {
        args.flag("--log-batch-size", &logger.batch_size.to_string());
    }
    args.nonempty("--log-batch-interval", &logger.batch_interval);
    args.optional("--metadata-headers", cx.annotation(keys::LOGGER_HEADERS));
    if let Some(wanted) = cx.annotation(keys::LOGGER_ANNOTATIONS) {
        let pairs: Vec<_> = wanted
            .split(',')
            .filter_map(|key| Some(format!("{key}={}", cx.annotation(key)?)))
            .collect();
        args.flag("--metadata-annotations", &pairs.join(","));
    }
    args.nonempty("--logger-ca-cert-file", &logger.ca_cert_file);
    args.flag(
        "--logger-tls-skip-verify",
        &logger.tls_skip_verify.to_string(),
    );
}

/// Returns the agent's container, which stands in front of the server. It goes behind Knative's
/// queue proxy if there is one, and otherwise takes over the readiness probe.
fn container(spec: &mut Value, mut args: Args, cx: &Context<'_>) -> Result<Value, Obstacle> {
    let config = cx.config.agent.get()?;
    let containers = PodSpec::of(spec).containers();
    let transformer = containers.named(keys::TRANSFORMER_CONTAINER);
    let port = transformer
        .or(containers.named(keys::MODEL_CONTAINER))
        .and_then(Container::first_port);
    args.flag(
        "--component-port",
        &port.unwrap_or(keys::HTTP_PORT).to_string(),
    );
    let mut agent = json!({
        "name": NAME,
        "image": config.image,
        "args": args.0,
        "resources": config.resources,
        "ports": [{"name": "agent-port", "containerPort": keys::AGENT_PORT, "protocol": "TCP"}],
    });
    agent.set_some(
        "securityContext",
        containers.first().security_context().json().clone(),
    );
    let front = transformer.unwrap_or(containers.first());
    let probe = go::normalized(front.readiness_probe().json().clone());
    let http_get = Probe::of(&probe).http_get();
    let mut path = "/";
    if let Some(proxy) = spec.named_mut("containers", keys::QUEUE_PROXY_CONTAINER) {
        let copied = Container::of(proxy).env().json().as_array().map(|all| {
            all.iter()
                .map(|variable| only(variable, &["name", "value", "valueFrom"]))
        });
        agent.set_some("env", copied.map(Value::from_iter));
        queue_proxy::forward_to_agent(proxy);
    } else if http_get.is_set() || Probe::of(&probe).tcp_socket().is_set() {
        agent.list("env").push(variable(
            queue_proxy::PROBE_VARIABLE,
            &go::encode(&probe, &PROBE),
        ));
        path = http_get.path().filled().unwrap_or(path);
    }
    agent.set(
        "readinessProbe",
        json!({"httpGet": queue_proxy::probe_of_agent(path)}),
    );
    Ok(agent)
}

fn share_model_volumes(spec: &mut Value, cx: &Context<'_>) -> Result<(), Obstacle> {
    let required = |key| {
        let message = "is missing from a multi-model pod; let the controller make the pod";
        cx.annotation(key).ok_or_else(|| {
            Obstacle::new(
                reasons::INVALID_ANNOTATION,
                FieldPath::annotation(key),
                message,
            )
        })
    };
    required(keys::AGENT_MODEL_DIR)?;
    let config_map =
        json!({"name": "model-config", "configMap": {"name": required(keys::AGENT_CONFIG_MAP)?}});
    share(
        spec,
        &[NAME, keys::MODEL_CONTAINER],
        empty_dir("model-dir"),
        &Access::Writable.mount("model-dir", keys::MODEL_DIR),
    );
    share(
        spec,
        &[NAME],
        config_map,
        &Access::Writable.mount("model-config", keys::MODEL_CONFIG_DIR),
    );
    Ok(())
}
