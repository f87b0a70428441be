//! Every public item of the first release, used as a program would use it. It only has to compile.
//!
//! Such programs must keep working, so lines may be added here but none may change.
#![allow(
    dead_code,
    deprecated,
    unused_imports,
    clippy::type_complexity,
    clippy::too_many_lines
)]

use prost::Message;
use serde_json::Value;
use std::{
    collections::{BTreeMap, BTreeSet},
    error::Error,
    ffi::OsString,
    fmt::{Debug, Display},
    hash::Hash,
    ops::Range,
    process::ExitCode,
    str::FromStr,
    sync::Arc,
    time::Duration,
};
use usher::{
    admit::{self, Request, hooks::Hook},
    api::{
        self,
        container::Container,
        facts::{Catalog, Fact, Facts, Given, Over, Shelf},
        findings::{FieldPath, Finding, Findings, Obstacle, Severity},
        go::Layout,
        json::Json,
        kind::Kind,
        quantity::{NotAQuantity, Quantity},
        runtime::{Runtime, Server, Wanted},
        schema::{Field, Shape, Strictness},
        secret::{Position, Secret, StorageEntry},
        service::{Component, Legacy, Mode, Place, Role, Scaler},
        storage::{LocalCache, StorageContainer},
        template::{Template, TemplateError},
    },
    cli,
    config::{
        self, Amounts, Autoscaler, Collector, Config, Credentials, Deploy, Explainer, Explainers,
        Fault, Gcs, InferenceService, Ingress, LocalModel, LogStore, Logger, MetricsAggregator,
        MultiNode, OciMode, Rollout, RolloutStrategy, Router, S3, Section, Security, Service,
        Sidecar, Site, StorageInitializer,
        mesh::{Helper, Mesh, MeshSite},
    },
    inject::{
        self,
        storage::{Source, StorageSpec},
    },
    manifest::{self, Document, Places, Unreadable},
    mesh::{
        self,
        etcd::{Connection, Tls},
        model::Model,
        namespace::{Demand, Offer, Outline, View},
        runtime::{Endpoint, Labels, Scaling},
        status::{Outcome, Reading},
        wire::{Alias, AliasStatus, Load, ModelCopy, ModelInfo, ModelStatus, SetAlias, Transition},
    },
    offline::{self, File, Input, Inputs, report::Diagnostic},
    render::{
        self, ChildId, ConfigMap, Observed, Plan,
        resolve::{Resolved, Workload},
        trained_model::ModelPlan,
    },
    status::{
        self, Event,
        conditions::{Conditions, State, Verdict},
        model::Predictor,
    },
};

fn any<T>() -> T {
    panic!("this file is compiled, and never run")
}

macro_rules! implements {
    ($type:ty: $($trait:ident),*) => {{
        fn check<T: $($trait +)*>() {}
        check::<$type>();
    }};
}

/// A program's own facts need no more than these three methods.
struct OwnFacts;

impl Facts for OwnFacts {
    fn catalog(&self) -> &Catalog {
        any()
    }

    fn object(&self, _: Kind, _: &str, _: &str) -> Fact<Arc<Value>> {
        any()
    }

    fn secret(&self, _: &str, _: &str) -> Fact<Arc<Secret>> {
        any()
    }
}

fn cli() {
    let _: ExitCode = cli::run(any::<Vec<OsString>>());
}

fn admit() {
    let _ = Request {
        kind: any::<Kind>(),
        object: any::<&Value>(),
        old: any::<Option<&Value>>(),
        config: any::<&Config>(),
        facts: any::<&dyn Facts>(),
    };
    implements!(Request: Clone, Copy);
    let _: Findings = admit::elsewhere(any::<Kind>(), any::<&Value>());
    let _: (Value, Findings) = admit::mutate(any::<Request>());
    let _: Findings = admit::validate(any::<Request>());
    let _: Findings = admit::validate_for_mesh(any::<Request>());
}

fn admit_hooks() {
    let _: [Hook; 7] = admit::hooks::HOOKS;
    let _ = Hook {
        path: any::<&str>(),
        kind: any::<Kind>(),
        mutates: any::<bool>(),
    };
    let _: bool = Hook::is_for_mesh(any::<&Hook>());
    let _: [Kind; 2] = Hook::kinds(any::<&Hook>());
    implements!(Hook: Clone, Copy);
    let _: Hook = admit::hooks::MESH_RUNTIME_HOOK;
    let _: Hook = admit::hooks::PREDICTOR_HOOK;
    let _ = admit::hooks::registered(any::<bool>(), any::<bool>());
}

fn api() {
    use usher::api::Catalog as _;
    use usher::api::Fact as _;
    use usher::api::Facts as _;
    use usher::api::FieldPath as _;
    use usher::api::Findings as _;
    use usher::api::Json as _;
    use usher::api::Kind as _;
    use usher::api::Quantity as _;
    use usher::api::quoted as _;
}

fn api_container() {
    let _: Option<&str> = Container::env(any::<&Value>(), any::<&str>());
    Container::set_env(any::<&mut Value>(), any::<&str>(), any::<&str>());
    Container::default_env(any::<&mut Value>(), any::<&str>(), any::<&str>());
    let _: bool = Container::has_flag(any::<&Value>(), any::<&str>());
    let _: Option<i64> = Container::first_port(any::<&Value>());
    let _: bool = Container::has_nvidia_gpu(any::<&Value>());
    let _: Value = api::container::from_secret(any::<&str>(), any::<&str>(), any::<&str>());
    let _: Option<Vec<String>> = api::container::gpu_resources(any::<&[String]>(), any::<&Value>());
    let _: Vec<String> = api::container::starved(any::<&Value>());
    let _: Value = api::container::variable(any::<&str>(), any::<&str>());
    api::container::yield_to(any::<&Value>(), any::<&mut Value>());
}

fn api_facts() {
    let _ = Catalog {
        served: any::<BTreeMap<Kind, bool>>(),
        kubernetes_minor: any::<Option<u32>>(),
        runtimes: any::<Shelf<Runtime>>(),
        cluster_runtimes: any::<Shelf<Runtime>>(),
        storage_containers: any::<Shelf<StorageContainer>>(),
        local_caches: any::<Shelf<LocalCache>>(),
        namespace_caches: any::<Shelf<LocalCache>>(),
        control_plane_namespaces: any::<Arc<BTreeSet<String>>>(),
    };
    let _: Catalog = Catalog::under(any::<&Catalog>(), any::<&Catalog>());
    let _: bool = Catalog::lacks(any::<&Catalog>(), any::<Kind>());
    let _: Option<&Runtime> = Catalog::runtime(any::<&Catalog>(), any::<&str>(), any::<&str>());
    let _: Result<&Runtime, Obstacle> =
        Catalog::select_runtime(any::<&Catalog>(), any::<&Wanted>());
    let _: Result<Option<&StorageContainer>, Obstacle> =
        Catalog::storage_container(any::<&Catalog>(), any::<&str>(), any::<Option<&str>>());
    let _: Result<(), Obstacle> = Catalog::can_load(any::<&Catalog>(), any::<&str>());
    implements!(Catalog: Clone, Debug, Default);
    let _: Fact<u8> = Fact::Is(any::<u8>());
    let _: Fact<u8> = Fact::Forbidden(any::<Arc<str>>());
    let _: Fact<u8> = Fact::Unknown(any::<Arc<str>>());
    match any::<Fact<u8>>() {
        Fact::Is(..) | Fact::Absent | Fact::Forbidden(..) | Fact::Unknown(..) => {}
    }
    let _: Option<&u8> = Fact::known(any::<&Fact<u8>>());
    let _: bool = Fact::is_absent(any::<&Fact<u8>>());
    let _: Fact<u16> = Fact::and_then(any::<Fact<u8>>(), any::<fn(u8) -> Fact<u16>>());
    let _: Result<Option<&u8>, Obstacle> = Fact::certain(any::<&Fact<u8>>());
    implements!(Fact<u8>: Clone, Debug, Default, PartialEq);
    let _: &Catalog = Facts::catalog(any::<&Given>());
    let _: Fact<Arc<Value>> =
        Facts::object(any::<&Given>(), any::<Kind>(), any::<&str>(), any::<&str>());
    let _: Fact<Arc<Secret>> = Facts::secret(any::<&Given>(), any::<&str>(), any::<&str>());
    let _: Catalog = any::<Given>().catalog;
    let _: Given = Given::new(any::<Vec<Arc<Value>>>(), any::<bool>());
    Given::replace(any::<&mut Given>(), any::<Kind>(), any::<Arc<Value>>());
    implements!(Given: Clone, Debug, Default, Facts);
    let _ = Over {
        catalog: any::<&Catalog>(),
        own: any::<&Given>(),
        base: any::<&dyn Facts>(),
    };
    implements!(Over: Facts);
    let _: Shelf<u8> = any::<Fact<Arc<BTreeMap<String, Vec<Arc<u8>>>>>>();
    let _: Shelf<u8> = api::facts::shelve(any::<Vec<(String, Arc<u8>)>>());
    let _: &[Arc<u8>] = api::facts::shelved(any::<&Shelf<u8>>(), any::<&str>());
}

fn api_findings() {
    let _: FieldPath = FieldPath::new(any::<&str>());
    let _: FieldPath = FieldPath::annotation(any::<&str>());
    let _: FieldPath = FieldPath::field(any::<&FieldPath>(), any::<&str>());
    let _: FieldPath = FieldPath::index(any::<&FieldPath>(), any::<usize>());
    let _: &str = FieldPath::as_str(any::<&FieldPath>());
    implements!(FieldPath: Clone, Debug, Default, Display, Eq, Hash, Ord, PartialEq, PartialOrd);
    let _ = Finding {
        severity: any::<Severity>(),
        path: any::<FieldPath>(),
        message: any::<String>(),
    };
    implements!(Finding: Clone, Debug, Display, Eq, PartialEq);
    Findings::deny(any::<&mut Findings>(), any::<FieldPath>(), any::<String>());
    Findings::warn(any::<&mut Findings>(), any::<FieldPath>(), any::<String>());
    Findings::add(any::<&mut Findings>(), any::<Finding>());
    Findings::escalate(any::<&mut Findings>(), any::<FieldPath>(), any::<String>());
    Findings::append(any::<&mut Findings>(), any::<Findings>());
    let _ = Findings::iter(any::<&Findings>());
    let _ = Findings::of(any::<&Findings>(), any::<Severity>());
    let _: bool = Findings::refuses(any::<&Findings>());
    implements!(Findings: Clone, Debug, Default, Eq, PartialEq);
    let _ = Obstacle {
        reason: any::<&str>(),
        path: any::<FieldPath>(),
        message: any::<String>(),
    };
    let _: &str = Obstacle::UNKNOWN_FACT;
    let _: Obstacle = Obstacle::new(any::<&str>(), any::<FieldPath>(), any::<String>());
    let _: Obstacle = Obstacle::at(any::<Obstacle>(), any::<FieldPath>());
    implements!(Obstacle: Clone, Debug, Display, Eq, PartialEq);
    match any::<Severity>() {
        Severity::Refusal | Severity::Warning => {}
    }
    implements!(Severity: Clone, Copy, Debug, Eq, PartialEq);
    let _: Option<&str> = api::findings::nearest(any::<&str>(), any::<Vec<&str>>());
    let _: String = api::findings::quoted(any::<&str>());
}

fn api_go() {
    let _: Layout = Layout::Struct(any::<&[(&str, Layout)]>());
    let _: Layout = Layout::MapOf(any::<&Layout>());
    match any::<Layout>() {
        Layout::Plain | Layout::Struct(..) | Layout::MapOf(..) => {}
    }
    api::go::canonicalize(any::<&mut Value>());
    let _: String = api::go::encode(any::<&Value>(), any::<&Layout>());
    let _: Value = api::go::normalized(any::<Value>());
    let _: Option<bool> = api::go::parse_bool(any::<&str>());
    api::go::write_string(any::<&str>(), any::<&mut String>());
}

fn api_json() {
    let _: &str = Json::text(any::<&Value>());
    let _: Option<&str> = Json::filled(any::<&Value>());
    let _: bool = Json::is_set(any::<&Value>());
    let _: &[Value] = Json::items(any::<&Value>());
    let _ = Json::entries(any::<&Value>());
    let _: Option<&Value> = Json::named(any::<&Value>(), any::<&str>());
    let _: &mut Value = Json::at(any::<&mut Value>(), any::<&str>());
    Json::set(any::<&mut Value>(), any::<&str>(), any::<Value>());
    Json::set_default(any::<&mut Value>(), any::<&str>(), any::<Value>());
    Json::set_some(any::<&mut Value>(), any::<&str>(), any::<Value>());
    let _: Option<Value> = Json::unset(any::<&mut Value>(), any::<&str>());
    let _: &mut Vec<Value> = Json::list(any::<&mut Value>(), any::<&str>());
    let _: &mut [Value] = Json::each(any::<&mut Value>(), any::<&str>());
    let _: Option<&mut Value> = Json::named_mut(any::<&mut Value>(), any::<&str>(), any::<&str>());
    Json::add_named(any::<&mut Value>(), any::<&str>(), any::<Value>());
    Json::extend_with(any::<&mut Value>(), any::<&Value>());
    let _: &str = Json::name(any::<&Value>());
    let _: &str = Json::namespace(any::<&Value>());
    let _: Option<&str> = Json::annotation(any::<&Value>(), any::<&str>());
    let _: Option<&str> = Json::label(any::<&Value>(), any::<&str>());
    let _: bool = Json::is_terminating(any::<&Value>());
    let _: Value = api::json::only(any::<&Value>(), any::<&[&str]>());
    let _: Value = api::json::without(any::<&Value>(), any::<&[&str]>());
}

fn api_keys() {
    let _: i64 = api::keys::AGENT_PORT;
    let _: i64 = api::keys::HTTP_PORT;
    let _: &[&str] = api::keys::PUBLIC;
    let _: &[&str] = &[
        api::keys::AGENT,
        api::keys::AGENT_CONFIG_MAP,
        api::keys::AGENT_CONFIG_PATH,
        api::keys::AGENT_MODEL_DIR,
        api::keys::APP,
        api::keys::AUTOSCALER_CLASS,
        api::keys::AUTOSCALER_METRICS,
        api::keys::AUTOSCALER_TARGET,
        api::keys::BATCHER,
        api::keys::BATCHER_MAX_LATENCY,
        api::keys::BATCHER_MAX_SIZE,
        api::keys::CLUSTER_LOCAL,
        api::keys::COMPONENT,
        api::keys::CONFIDENTIAL,
        api::keys::CONFIDENTIAL_RESOURCE,
        api::keys::CONFIG_MAP,
        api::keys::CONTROL_PLANE,
        api::keys::DEPLOYMENT_MODE,
        api::keys::DISABLE_AUTO_UPDATE,
        api::keys::DISABLE_LOCAL_MODEL,
        api::keys::EXECUTOR_BACKEND,
        api::keys::GENERATION,
        api::keys::GKE_ACCELERATOR,
        api::keys::GLOBAL_CA_BUNDLE,
        api::keys::GPU_RESOURCE_TYPES,
        api::keys::GRAPH,
        api::keys::INITIALIZER_CONTAINER,
        api::keys::INITIALIZER_UID,
        api::keys::KNATIVE_CLASS,
        api::keys::KNATIVE_INITIAL_SCALE,
        api::keys::KNATIVE_MAX_SCALE,
        api::keys::KNATIVE_METRIC,
        api::keys::KNATIVE_MIN_SCALE,
        api::keys::KNATIVE_PASSTHROUGH,
        api::keys::KNATIVE_REVISION,
        api::keys::KNATIVE_ROLLOUT_DURATION,
        api::keys::KNATIVE_TARGET,
        api::keys::KNATIVE_VISIBILITY,
        api::keys::LAST_APPLIED,
        api::keys::LOCAL_MODEL,
        api::keys::LOCAL_MODEL_CLAIM,
        api::keys::LOCAL_MODEL_NAMESPACE,
        api::keys::LOCAL_MODEL_SOURCE,
        api::keys::LOGGER,
        api::keys::LOGGER_ANNOTATIONS,
        api::keys::LOGGER_HEADERS,
        api::keys::LOGGER_MODE,
        api::keys::LOGGER_URL,
        api::keys::MANAGED_BY,
        api::keys::MAX_SCALE,
        api::keys::MESH_CONFIG_MAP,
        api::keys::MESH_CONSTRAINTS_MAP,
        api::keys::MESH_CONTROLLER,
        api::keys::MESH_DEFAULTS_MAP,
        api::keys::MESH_ENABLED,
        api::keys::MESH_ETCD_SECRET,
        api::keys::MESH_RUNTIME,
        api::keys::MESH_SCHEMA_PATH,
        api::keys::MESH_SECRET_KEY,
        api::keys::MESH_SERVICE,
        api::keys::METRICS_PATH,
        api::keys::METRICS_PORT,
        api::keys::METRIC_AGGREGATION,
        api::keys::MIN_SCALE,
        api::keys::MODEL_CONFIG_DIR,
        api::keys::MODEL_CONTAINER,
        api::keys::MODEL_DIR,
        api::keys::MODEL_FORMAT,
        api::keys::NODE_GROUP,
        api::keys::NODE_ROLE,
        api::keys::PARENT,
        api::keys::PREDICTOR_HOST,
        api::keys::PREDICTOR_PROTOCOL,
        api::keys::PROMETHEUS_SCRAPING,
        api::keys::QUEUE_PROXY_CONTAINER,
        api::keys::READ_ONLY,
        api::keys::SERVER_TYPE,
        api::keys::SERVICE,
        api::keys::SERVICE_FINALIZER,
        api::keys::SOURCE_URI,
        api::keys::STOP,
        api::keys::STORAGE_CONTAINER,
        api::keys::STORAGE_SECRET_NAME,
        api::keys::STORAGE_SPEC,
        api::keys::STORAGE_SPEC_KEY,
        api::keys::STORAGE_SPEC_PARAMETERS,
        api::keys::TAG_ROUTING,
        api::keys::TRAINED_MODEL_ALLOCATED,
        api::keys::TRAINED_MODEL_FINALIZER,
        api::keys::TRANSFORMER_CONTAINER,
        api::keys::VISIBILITY,
        api::keys::WORKER_CONTAINER,
        api::keys::WORKLOAD_KIND,
    ];
}

fn api_kind() {
    let _ = [
        Kind::InferenceService,
        Kind::InferenceGraph,
        Kind::TrainedModel,
        Kind::ServingRuntime,
        Kind::ClusterServingRuntime,
        Kind::ClusterStorageContainer,
        Kind::LocalModelCache,
        Kind::LocalModelNamespaceCache,
        Kind::Predictor,
        Kind::Claim,
        Kind::ConfigMap,
        Kind::Endpoints,
        Kind::Event,
        Kind::Namespace,
        Kind::Pod,
        Kind::Secret,
        Kind::Service,
        Kind::ServiceAccount,
        Kind::Deployment,
        Kind::Autoscaler,
        Kind::Ingress,
        Kind::Lease,
        Kind::HttpRoute,
        Kind::KnativeService,
        Kind::VirtualService,
        Kind::ScaledObject,
        Kind::Collector,
        Kind::Definition,
        Kind::ClusterRole,
        Kind::ClusterRoleBinding,
        Kind::Role,
        Kind::RoleBinding,
        Kind::AccessReview,
        Kind::MutatingHooks,
        Kind::ValidatingHooks,
        Kind::DisruptionBudget,
        Kind::NetworkPolicy,
        Kind::Certificate,
        Kind::Issuer,
        Kind::ServiceMonitor,
        Kind::AlertRules,
    ];
    let _: &[Kind] = Kind::ALL;
    let _: &str = Kind::api_version(any::<Kind>());
    let _: &str = Kind::name(any::<Kind>());
    let _: &str = Kind::plural(any::<Kind>());
    let _: bool = Kind::is_namespaced(any::<Kind>());
    let _: [Kind; 7] = Kind::DEFINED;
    let _: &[Kind] = Kind::CHILDREN;
    let _: &[Kind] = Kind::MESH_CHILDREN;
    let _: Option<Kind> = Kind::of(any::<&Value>());
    let _: &str = Kind::group(any::<Kind>());
    let _: &str = Kind::version(any::<Kind>());
    let _: String = Kind::resource(any::<Kind>());
    let _: bool = Kind::is_custom(any::<Kind>());
    let _: &str = Kind::provider(any::<Kind>());
    implements!(Kind: Clone, Copy, Debug, Display, Eq, Hash, Ord, PartialEq, PartialOrd);
}

fn api_merge() {
    api::merge::containers(any::<&mut Value>(), any::<&Value>());
    api::merge::inherit(any::<&mut Value>(), any::<&Value>());
    api::merge::strategic(any::<&mut Value>(), any::<&Value>());
}

fn api_names() {
    let _: usize = api::names::LABEL_LIMIT;
    let _: String = api::names::app(any::<&str>());
    let _: bool = api::names::is_dns_label(any::<&str>());
    let _: bool = api::names::is_host(any::<&str>());
    let _: bool = api::names::is_service_name(any::<&str>());
    let _: bool = api::names::is_subdomain(any::<&str>());
    let _: String = api::names::model_config(any::<&str>());
    let _: String = api::names::node_service(any::<&str>(), any::<&str>(), any::<i64>());
    let _: String = api::names::predict_path(any::<&str>(), any::<&str>());
    let _: String = api::names::worker(any::<&str>());
}

fn api_patch() {
    let _: Option<Vec<u8>> = api::patch::between(any::<&Value>(), any::<&Value>());
}

fn api_quantity() {
    let _ = NotAQuantity;
    implements!(NotAQuantity: Debug, Display, Eq, Error, PartialEq);
    let _: Option<Quantity> = Quantity::of(any::<&Value>());
    let _: Quantity = Quantity::whole(any::<i64>());
    let _: Quantity = Quantity::bytes(any::<i64>());
    let _: i64 = Quantity::units(any::<&Quantity>());
    let _: Quantity = Quantity::plus(any::<&Quantity>(), any::<&Quantity>());
    implements!(Quantity: Clone, Debug, Default, Display, FromStr, PartialEq, PartialOrd);
}

fn api_runtime() {
    let _: String = any::<Runtime>().name;
    let _: bool = any::<Runtime>().cluster_wide;
    let _: Server = any::<Runtime>().server;
    let _: Value = any::<Runtime>().spec;
    let _: Value = any::<Runtime>().metadata;
    let _: Runtime = Runtime::new(any::<&Value>());
    let _: bool = Runtime::is_disabled(any::<&Runtime>());
    let _: bool = Runtime::is_multi_model(any::<&Runtime>());
    let _: &[Value] = Runtime::formats(any::<&Runtime>());
    let _: &[Value] = Runtime::protocols(any::<&Runtime>());
    let _: Option<&str> = Runtime::first_protocol(any::<&Runtime>());
    implements!(Runtime: Debug);
    match any::<Server>() {
        Server::HuggingFace
        | Server::MlServer
        | Server::Tensorflow
        | Server::TorchServe
        | Server::Triton
        | Server::Vllm
        | Server::Other => {}
    }
    implements!(Server: Clone, Copy, Debug, Eq, PartialEq);
    let _ = Wanted {
        namespace: any::<&str>(),
        model: any::<&Value>(),
        at: any::<&FieldPath>(),
        multi_node: any::<bool>(),
        on_namespaced: any::<bool>(),
    };
}

fn api_schema() {
    let _ = Field {
        shape: any::<Shape>(),
        required: any::<bool>(),
        default: any::<Option<Value>>(),
    };
    implements!(Field: Clone, Debug);
    let _ = Shape::Integer {
        min: any::<i64>(),
        max: any::<i64>(),
    };
    let _: Shape = Shape::Choice(any::<&[&str]>());
    let _: Shape = Shape::List(any::<Arc<Shape>>());
    let _: Shape = Shape::Map(any::<Arc<Shape>>());
    let _: Shape = Shape::Object(any::<Arc<BTreeMap<String, Field>>>());
    match any::<Shape>() {
        Shape::Any
        | Shape::Bool
        | Shape::Integer { .. }
        | Shape::Text
        | Shape::Choice(..)
        | Shape::Quantity
        | Shape::IntOrText
        | Shape::List(..)
        | Shape::Map(..)
        | Shape::Object(..) => {}
    }
    Shape::check(
        any::<&Shape>(),
        any::<&Value>(),
        any::<Strictness>(),
        any::<&mut Findings>(),
    );
    Shape::fill_defaults(any::<&Shape>(), any::<&mut Value>());
    implements!(Shape: Clone, Debug);
    match any::<Strictness>() {
        Strictness::Types | Strictness::Schema => {}
    }
    implements!(Strictness: Clone, Copy, Eq, PartialEq);
    let _: &Shape = api::schema::shape_of(any::<Kind>());
}

fn api_secret() {
    let _ = Position {
        line: any::<usize>(),
        column: any::<usize>(),
    };
    implements!(Position: Clone, Copy, Debug);
    let _: String = any::<Secret>().name;
    let _: Value = any::<Secret>().annotations;
    let _: Secret = Secret::new(any::<&Value>());
    let _: bool = Secret::has(any::<&Secret>(), any::<&str>());
    let _: Option<&str> = Secret::setting(any::<&Secret>(), any::<&str>());
    let _ = Secret::claims(any::<&Secret>());
    let _: Option<&Result<StorageEntry, Position>> =
        Secret::storage_entry(any::<&Secret>(), any::<&str>());
    implements!(Secret: Debug);
    let _ = StorageEntry {
        backend: any::<Option<String>>(),
        bucket: any::<Option<String>>(),
        ca_bundle: any::<Option<String>>(),
        name: any::<Option<String>>(),
    };
    implements!(StorageEntry: Clone, Default);
}

fn api_service() {
    let _: &[&str] = api::service::COMPONENT_FIELDS;
    let _ = Component {
        role: any::<Role>(),
        spec: any::<&Value>(),
        canary: any::<Option<usize>>(),
    };
    let _: FieldPath = Component::path(any::<&Component>());
    let _: String = Component::workload_name(any::<&Component>(), any::<&str>());
    let _ = Component::legacy_keys(any::<&Component>());
    let _ = Component::server_keys(any::<&Component>());
    let _: Vec<&str> = Component::implementations(any::<&Component>());
    let _: &Value = Component::server(any::<&Component>());
    let _: Option<usize> = Component::custom_index(any::<&Component>());
    let _: &Value = Component::main_container(any::<&Component>());
    let _: Option<&str> = Component::storage_uri(any::<&Component>());
    let _: FieldPath = Component::storage_uri_path(any::<&Component>());
    let _: &str = Component::protocol(any::<&Component>());
    let _: bool = Component::is_multi_model(any::<&Component>());
    let _ = Component::containers(any::<&Component>());
    let _: FieldPath = Component::path_to(any::<&Component>(), any::<Place>());
    implements!(Component: Clone, Copy);
    let _: &[Legacy] = api::service::LEGACY;
    let _ = Legacy {
        key: any::<&str>(),
        default_protocol: any::<Option<&str>>(),
        checks_storage: any::<bool>(),
        tags_gpu: any::<bool>(),
    };
    let _: &[&str] = api::service::MODEL_FIELDS;
    match any::<Mode>() {
        Mode::Standard | Mode::Knative | Mode::ModelMesh => {}
    }
    let _: Option<Mode> = Mode::parse(any::<&str>());
    let _: &str = Mode::as_str(any::<Mode>());
    let _: Option<Mode> = Mode::annotated(any::<&Value>());
    let _: Option<Mode> = Mode::recorded(any::<&Value>());
    implements!(Mode: Clone, Copy, Debug, Display, Eq, PartialEq);
    let _ = Place {
        in_worker: any::<bool>(),
        key: any::<&str>(),
        index: any::<Option<usize>>(),
    };
    implements!(Place: Clone, Copy);
    match any::<Role>() {
        Role::Predictor | Role::Transformer | Role::Explainer => {}
    }
    let _: [Role; 3] = Role::ALL;
    let _: &str = Role::as_str(any::<Role>());
    implements!(Role: Clone, Copy, Debug, Display, Eq, Ord, PartialEq, PartialOrd);
    match any::<Scaler>() {
        Scaler::Hpa | Scaler::Keda | Scaler::External | Scaler::None => {}
    }
    let _: &str = Scaler::CHOICES;
    let _: Result<Scaler, &str> = Scaler::of(any::<&Value>());
    implements!(Scaler: Clone, Copy, Debug, Eq, PartialEq);
    let _ = api::service::canaries(any::<&Value>());
    let _: Option<Component> = api::service::component(any::<&Value>(), any::<Role>());
    let _ = api::service::components(any::<&Value>());
    let _: Component = api::service::entry(any::<&Value>());
    let _: bool = api::service::is_stopped(any::<&Value>());
    let _: Option<&str> = api::service::modernize(any::<&mut Value>());
    let _: Component = api::service::predictor(any::<&Value>());
}

fn api_storage() {
    let _: &[&str] = api::storage::BUILT_IN_SCHEMES;
    let _: String = any::<LocalCache>().name;
    let _: String = any::<LocalCache>().source;
    let _: LocalCache = LocalCache::new(any::<&Value>());
    let _: Option<String> =
        LocalCache::claim(any::<&LocalCache>(), any::<&str>(), any::<Option<&str>>());
    implements!(LocalCache: Debug);
    let _: &[&str] = api::storage::SPEC_BACKENDS;
    let _: String = any::<StorageContainer>().name;
    let _: Value = any::<StorageContainer>().container;
    let _: bool = any::<StorageContainer>().downloads_several;
    let _: StorageContainer = StorageContainer::new(any::<&Value>());
    implements!(StorageContainer: Debug);
    let _: String = api::storage::common_parent(any::<&[&str]>());
    let _: &str = api::storage::parent_folder(any::<&str>());
    let _: Option<&str> = api::storage::scheme(any::<&str>());
    let _: &[&str] = &[api::storage::SCHEME_PLACEHOLDER];
}

fn api_template() {
    let _: Result<Template, TemplateError> = Template::parse(any::<&str>());
    let _: Result<String, TemplateError> = Template::render(any::<&Template>(), any::<&Value>());
    implements!(Template: Clone, Debug, Default);
    implements!(TemplateError: Clone, Debug, Display, Eq, Error, PartialEq);
    let _: Result<String, TemplateError> =
        api::template::expand_in_container(any::<&str>(), any::<&Value>());
}

fn config() {
    let _ = Amounts {
        cpu_limit: any::<String>(),
        cpu_request: any::<String>(),
        memory_limit: any::<String>(),
        memory_request: any::<String>(),
    };
    implements!(Amounts: Clone, Debug, Default);
    let _ = Autoscaler {
        scale_down_stabilization_window_seconds: any::<String>(),
        scale_up_stabilization_window_seconds: any::<String>(),
    };
    implements!(Autoscaler: Clone, Debug, Default);
    let _ = Collector {
        scrape_interval: any::<String>(),
        metric_receiver_endpoint: any::<String>(),
        metric_scaler_endpoint: any::<String>(),
        resource: any::<Amounts>(),
        resources: any::<Value>(),
    };
    implements!(Collector: Clone, Debug, Default);
    let _: Site = any::<Config>().site;
    let _: Section<Sidecar> = any::<Config>().agent;
    let _: Section<Autoscaler> = any::<Config>().autoscaler;
    let _: Section<Collector> = any::<Config>().collector;
    let _: Section<Credentials> = any::<Config>().credentials;
    let _: Section<Deploy> = any::<Config>().deploy;
    let _: Section<Explainers> = any::<Config>().explainers;
    let _: Section<InferenceService> = any::<Config>().inference_service;
    let _: Section<Ingress> = any::<Config>().ingress;
    let _: Section<LocalModel> = any::<Config>().local_model;
    let _: Section<Logger> = any::<Config>().logger;
    let _: Section<MetricsAggregator> = any::<Config>().metrics;
    let _: Section<MultiNode> = any::<Config>().multi_node;
    let _: Section<Router> = any::<Config>().router;
    let _: Section<Security> = any::<Config>().security;
    let _: Section<Service> = any::<Config>().service;
    let _: Section<StorageInitializer> = any::<Config>().storage;
    let _: Vec<Fault> = any::<Config>().faults;
    let _: Config = Config::load(any::<&Value>(), any::<Site>(), any::<Option<&Config>>());
    let _: Config = Config::unread(any::<Site>());
    let _: Result<(), String> = Config::load_mesh(
        any::<&mut Config>(),
        any::<Option<&Value>>(),
        any::<Option<&Value>>(),
    );
    let _: Result<&Mesh, Obstacle> = Config::mesh(any::<&Config>());
    Config::set_default_mode(any::<&mut Config>(), any::<Mode>());
    let _: Result<Mode, Obstacle> = Config::mode_of(any::<&Config>(), any::<&Value>());
    let _: Result<Mode, Obstacle> = Config::graph_mode_of(any::<&Config>(), any::<&Value>());
    implements!(Config: Clone, Debug);
    let _ = Credentials {
        storage_spec_secret_name: any::<String>(),
        storage_secret_name_annotation: any::<String>(),
        gcs: any::<Gcs>(),
        s3: any::<S3>(),
    };
    implements!(Credentials: Clone, Debug, Default);
    let _ = Deploy {
        default_deployment_mode: any::<String>(),
        deployment_rollout_strategy: any::<RolloutStrategy>(),
        mode: any::<Option<Mode>>(),
    };
    implements!(Deploy: Clone, Debug, Default);
    let _ = Explainer {
        image: any::<String>(),
        default_image_version: any::<String>(),
    };
    implements!(Explainer: Clone, Debug, Default);
    let _ = Explainers {
        art: any::<Explainer>(),
    };
    implements!(Explainers: Clone, Debug, Default);
    let _ = Fault {
        key: any::<&str>(),
        problem: any::<String>(),
    };
    implements!(Fault: Clone, Debug, Eq, PartialEq);
    let _ = Gcs {
        gcs_credential_file_name: any::<String>(),
    };
    implements!(Gcs: Clone, Debug, Default);
    let _ = InferenceService {
        service_annotation_disallowed_list: any::<Vec<String>>(),
        service_label_disallowed_list: any::<Vec<String>>(),
        resource: any::<Amounts>(),
        resources: any::<Value>(),
    };
    implements!(InferenceService: Clone, Debug, Default);
    let _ = Ingress {
        enable_gateway_api: any::<bool>(),
        kserve_ingress_gateway: any::<String>(),
        ingress_gateway: any::<String>(),
        knative_local_gateway_service: any::<String>(),
        local_gateway: any::<String>(),
        local_gateway_service: any::<String>(),
        ingress_domain: any::<String>(),
        ingress_class_name: any::<Option<String>>(),
        additional_ingress_domains: any::<Vec<String>>(),
        domain_template: any::<String>(),
        path_template: any::<String>(),
        url_scheme: any::<String>(),
        disable_istio_virtual_host: any::<bool>(),
        disable_ingress_creation: any::<bool>(),
        disable_http_route_timeout: any::<bool>(),
        domain: any::<Template>(),
        path: any::<Option<Template>>(),
    };
    let _: (&str, &str) = Ingress::gateway(any::<&Ingress>());
    implements!(Ingress: Clone, Debug, Default);
    let _ = LocalModel {
        enabled: any::<bool>(),
    };
    implements!(LocalModel: Clone, Debug, Default);
    let _ = LogStore {
        path: any::<String>(),
        parameters: any::<BTreeMap<String, String>>(),
        service_account_name: any::<String>(),
    };
    implements!(LogStore: Clone, Debug, Default);
    let _ = Logger {
        default_url: any::<String>(),
        ca_bundle: any::<String>(),
        ca_cert_file: any::<String>(),
        tls_skip_verify: any::<bool>(),
        storage: any::<Option<LogStore>>(),
        marshaller_url: any::<String>(),
        batch_size: any::<i64>(),
        batch_interval: any::<String>(),
    };
    implements!(Logger: Clone, Debug, Default);
    let _ = MetricsAggregator {
        enable_metric_aggregation: any::<String>(),
        enable_prometheus_scraping: any::<String>(),
    };
    implements!(MetricsAggregator: Clone, Debug, Default);
    let _ = MultiNode {
        custom_gpu_resource_type_list: any::<Vec<String>>(),
    };
    implements!(MultiNode: Clone, Debug, Default);
    match any::<OciMode>() {
        OciMode::Modelcar | OciMode::Native => {}
    }
    implements!(OciMode: Clone, Copy, Debug, Eq, PartialEq);
    let _ = Rollout {
        max_surge: any::<String>(),
        max_unavailable: any::<String>(),
    };
    implements!(Rollout: Clone, Debug, Default);
    let _ = RolloutStrategy {
        default_rollout: any::<Rollout>(),
    };
    implements!(RolloutStrategy: Clone, Debug, Default);
    let _ = Router {
        image: any::<String>(),
        cpu_limit: any::<String>(),
        cpu_request: any::<String>(),
        memory_limit: any::<String>(),
        memory_request: any::<String>(),
        headers: any::<BTreeMap<String, Vec<String>>>(),
        image_pull_policy: any::<String>(),
        image_pull_secrets: any::<Vec<String>>(),
        resources: any::<Value>(),
    };
    implements!(Router: Clone, Debug, Default);
    let _ = S3 {
        s3_access_key_id_name: any::<String>(),
        s3_secret_access_key_name: any::<String>(),
        s3_endpoint: any::<String>(),
        s3_use_https: any::<String>(),
        s3_region: any::<String>(),
        s3_verify_ssl: any::<String>(),
        s3_use_virtual_bucket: any::<String>(),
        s3_use_accelerate: any::<String>(),
        s3_use_anonymous_credential: any::<String>(),
        s3_ca_bundle: any::<String>(),
        s3_ca_bundle_config_map: any::<String>(),
    };
    implements!(S3: Clone, Debug, Default);
    let _: Result<&u8, Obstacle> = Section::get(any::<&Section<u8>>());
    implements!(Section<u8>: Clone, Debug);
    let _ = Security {
        auto_mount_service_account_token: any::<bool>(),
    };
    implements!(Security: Clone, Debug, Default);
    let _ = Service {
        service_cluster_ip_none: any::<bool>(),
    };
    implements!(Service: Clone, Debug, Default);
    let _ = Sidecar {
        image: any::<String>(),
        cpu_limit: any::<String>(),
        cpu_request: any::<String>(),
        memory_limit: any::<String>(),
        memory_request: any::<String>(),
        resources: any::<Value>(),
    };
    implements!(Sidecar: Clone, Debug, Default);
    let _ = Site {
        home: any::<String>(),
        cluster_domain: any::<String>(),
        knative_namespace: any::<String>(),
        autoscaler_namespace: any::<String>(),
        tolerate_missing_knative: any::<bool>(),
        mesh: any::<Option<MeshSite>>(),
    };
    let _: String = Site::service_host(any::<&Site>(), any::<&str>(), any::<&str>());
    implements!(Site: Clone, Debug, Default);
    let _ = StorageInitializer {
        image: any::<String>(),
        cpu_limit: any::<String>(),
        cpu_request: any::<String>(),
        memory_limit: any::<String>(),
        memory_request: any::<String>(),
        ca_bundle_config_map_name: any::<String>(),
        ca_bundle_volume_mount_path: any::<String>(),
        enable_modelcar: any::<bool>(),
        enable_oci_model_support: any::<bool>(),
        oci_model_mode: any::<String>(),
        cpu_modelcar: any::<String>(),
        memory_modelcar: any::<String>(),
        uid_modelcar: any::<Option<i64>>(),
        resources: any::<Value>(),
        modelcar_resources: any::<Value>(),
        oci_mode: any::<Option<OciMode>>(),
    };
    implements!(StorageInitializer: Clone, Debug, Default);
}

fn config_builtin() {
    let _: Value = config::builtin::data(any::<Mode>());
    let _ = config::builtin::objects();
    let _: Vec<Value> = config::builtin::runtimes();
    let _: Value = config::builtin::storage_container();
    let _: &[&str] = &[
        config::builtin::DOMAIN_TEMPLATE,
        config::builtin::KSERVE_VERSION,
    ];
}

fn config_mesh() {
    let _ = Helper {
        image: any::<String>(),
        command: any::<Vec<String>>(),
        resources: any::<Value>(),
    };
    implements!(Helper: Clone, Debug);
    let _ = Mesh {
        service: any::<String>(),
        port: any::<i64>(),
        headless: any::<bool>(),
        endpoint: any::<String>(),
        rest_port: any::<Option<i64>>(),
        rest_skips_verify: any::<bool>(),
        metrics: any::<Option<(i64, String)>>(),
        monitored: any::<bool>(),
        replicas: any::<i64>(),
        grace_seconds: any::<Option<i64>>(),
        mesh: any::<Helper>(),
        proxy: any::<Helper>(),
        storage: any::<Helper>(),
        storage_secret: any::<String>(),
        etcd_secret: any::<String>(),
        tls_secret: any::<String>(),
        client_auth: any::<String>(),
        largest_message: any::<i64>(),
        server_types: any::<Vec<String>>(),
        any_claim: any::<bool>(),
        logs_access: any::<bool>(),
        account: any::<String>(),
        pull_secrets: any::<Vec<Value>>(),
        labels: any::<Value>(),
        annotations: any::<Value>(),
        payload_processors: any::<Vec<String>>(),
        env: any::<Vec<Value>>(),
    };
    let _: Result<Mesh, String> = Mesh::load(
        any::<&MeshSite>(),
        any::<Option<&Value>>(),
        any::<Option<&Value>>(),
    );
    implements!(Mesh: Clone, Debug);
    let _ = MeshSite {
        etcd_secret: any::<String>(),
        defaults: any::<String>(),
    };
    implements!(MeshSite: Clone, Debug, Default);
    let _: &[&str] = &[config::mesh::DEFAULTS_KEY, config::mesh::USER_KEY];
}

fn inject() {
    let _ = inject::Context {
        namespace: any::<&str>(),
        labels: any::<&Value>(),
        annotations: any::<&Value>(),
        config: any::<&Config>(),
        facts: any::<&dyn Facts>(),
    };
    let _: Value = inject::mount(any::<&str>(), any::<&str>(), any::<bool>());
    let _: Result<(), Obstacle> = inject::pod(
        any::<&mut Value>(),
        any::<&str>(),
        any::<&Config>(),
        any::<&dyn Facts>(),
    );
}

fn inject_storage() {
    let _ = Source {
        uri: any::<&str>(),
        path: any::<&str>(),
    };
    implements!(Source: Clone, Copy);
    let _ = StorageSpec {
        key: any::<String>(),
        parameters: any::<BTreeMap<String, String>>(),
    };
    let _: Option<(&str, &str)> = inject::storage::claim_of(any::<&str>());
    let _: Result<(), Obstacle> = inject::storage::several(
        any::<&mut Value>(),
        any::<&[Source]>(),
        any::<Option<&str>>(),
        any::<Option<&StorageSpec>>(),
        any::<&inject::Context>(),
    );
}

fn manifest() {
    let _: Value = any::<Document>().object;
    let _: Range<usize> = any::<Document>().range;
    let _: Vec<Range<usize>> = any::<Document>().repeated;
    implements!(Document: Debug);
    let _: usize = manifest::LARGEST_FILE;
    let _: Places = Places::of(any::<&str>(), any::<&Range<usize>>());
    let _: Range<usize> = Places::find(any::<&Places>(), any::<&Document>(), any::<&str>());
    let _ = Unreadable {
        at: any::<usize>(),
        message: any::<String>(),
    };
    implements!(Unreadable: Debug, Eq, PartialEq);
    let _: Result<String, String> = manifest::decode(any::<&[u8]>());
    let _: Vec<Result<Document, Unreadable>> = manifest::parse(any::<&str>());
    let _: String = manifest::to_yaml(any::<Vec<&Value>>());
}

fn mesh() {
    let _: Result<(), Obstacle> = mesh::check_served(any::<&str>(), any::<render::Context>());
    let _: &[&str] = &[mesh::NOT_SERVED];
}

fn mesh_etcd() {
    let _ = Connection {
        addresses: any::<Vec<String>>(),
        tls: any::<Option<Tls>>(),
        login: any::<Option<(String, String)>>(),
        root: any::<String>(),
    };
    let _: Result<Connection, String> = Connection::read(any::<&Value>());
    implements!(Connection: Clone, PartialEq);
    let _ = Tls {
        trusted: any::<String>(),
        identity: any::<Option<(String, String)>>(),
        authority: any::<Option<String>>(),
    };
    implements!(Tls: Clone, Default, PartialEq);
    let _: String = mesh::etcd::address(any::<&str>());
    let _: Result<Value, String> = mesh::etcd::copy(any::<&Value>(), any::<&str>());
    let _: Option<String> = mesh::etcd::entry(any::<&Value>(), any::<&str>());
    let _: bool = mesh::etcd::same_documents(any::<&Value>(), any::<&Value>());
    let _: &[&str] = &[mesh::etcd::KEY, mesh::etcd::PREFIX];
}

fn mesh_model() {
    let _: String = any::<Model>().name;
    let _: &str = any::<Model>().owner;
    let _: String = any::<Model>().model_type;
    let _: Vec<Obstacle> = any::<Model>().faults;
    let _: FieldPath = any::<Model>().at;
    let _: Model = Model::new(any::<&Value>());
    let _: String = Model::id(any::<&Model>());
    let _: Option<&str> = Model::claim(any::<&Model>());
    let _: SetAlias = Model::request(any::<&Model>(), any::<bool>());
    implements!(Model: Debug);
    let _: [(Kind, &str); 2] = mesh::model::OWNERS;
    let _: bool = mesh::model::is_model(any::<&Value>());
    let _: &str = mesh::model::owner(any::<Kind>());
    let _: &[&str] = &[mesh::model::INVALID];
}

fn mesh_namespace() {
    let _ = Demand {
        models: any::<&[Arc<Model>]>(),
        expired: any::<&BTreeSet<String>>(),
    };
    let _ = Offer {
        name: any::<String>(),
        deployment: any::<String>(),
        labels: any::<Labels>(),
        trouble: any::<Option<String>>(),
    };
    implements!(Offer: Clone, Debug, PartialEq);
    let _ = Outline {
        plan: any::<Plan>(),
        view: any::<View>(),
        constraints: any::<Option<Value>>(),
    };
    implements!(Outline: Debug, Default);
    let _ = View {
        obstacle: any::<Option<Obstacle>>(),
        runtimes: any::<Vec<Offer>>(),
        trouble: any::<Option<String>>(),
        urls: any::<(String, String)>(),
    };
    let _: View = View::unknown(any::<&str>());
    let _: BTreeSet<&String> = View::troubles(any::<&View>());
    let _: bool = View::takers_in_trouble(any::<&View>(), any::<&[Arc<Model>]>());
    let _ = View::takers(any::<&View>(), any::<&Model>());
    implements!(View: Clone, Debug, Default, PartialEq);
    let _: Vec<String> = mesh::namespace::addresses(any::<&Value>());
    let _: Outline = mesh::namespace::plan(
        any::<&str>(),
        any::<&Demand>(),
        any::<&Observed>(),
        any::<render::Context>(),
    );
    let _: &[&str] = &[mesh::namespace::NO_RUNTIME];
}

fn mesh_runtime() {
    let _: Endpoint = Endpoint::Port(any::<&str>());
    let _: Endpoint = Endpoint::Socket(any::<&str>());
    match any::<Endpoint>() {
        Endpoint::Port(..) | Endpoint::Socket(..) => {}
    }
    let _: Option<Endpoint> = Endpoint::parse(any::<&Value>());
    let _: Option<&str> = Endpoint::folder(any::<&Value>());
    implements!(Endpoint: Clone, Copy);
    let _ = Labels(any::<BTreeSet<String>>());
    let _: Labels = Labels::of(any::<&Runtime>(), any::<&Mesh>());
    let _: bool = Labels::take(any::<&Labels>(), any::<&str>());
    let _ = Labels::starting(any::<&Labels>(), any::<&str>());
    implements!(Labels: Clone, Debug, Default, PartialEq);
    let _ = Scaling {
        min: any::<i64>(),
        max: any::<i64>(),
        metric: any::<&str>(),
        target: any::<i64>(),
    };
    let _: Option<Scaling> = Scaling::of(any::<&Value>());
    mesh::runtime::check_scaling(any::<&Value>(), any::<&mut Findings>());
    mesh::runtime::check_spec(any::<&Value>(), any::<&Mesh>(), any::<&mut Findings>());
    let _: Vec<&Runtime> = mesh::runtime::in_namespace(any::<&Catalog>(), any::<&str>());
    let _: bool = mesh::runtime::is_reserved_volume(any::<&str>());
    let _: (&str, String) = mesh::runtime::nothing_takes(any::<&str>());
    let _: &[&str] = &[mesh::runtime::MESH_CONTAINER];
}

fn mesh_status() {
    let _: Outcome = Outcome::Reply(any::<Box<AliasStatus>>());
    let _: Outcome = Outcome::Failed(any::<String>());
    match any::<Outcome>() {
        Outcome::Reply(..) | Outcome::NoPods | Outcome::NameTaken | Outcome::Failed(..) => {}
    }
    let _ = Reading {
        model: any::<&Model>(),
        view: any::<&View>(),
        blind: any::<Option<&str>>(),
        now: any::<&str>(),
    };
    let _: Value = Reading::status(
        any::<&Reading>(),
        any::<&Value>(),
        any::<Option<&Outcome>>(),
    );
    let _: Plan = mesh::status::plan(
        any::<&Value>(),
        any::<&Value>(),
        any::<&Observed>(),
        any::<render::Context>(),
    );
    let _: Option<Duration> = mesh::status::poll(any::<&Value>());
    let _: Value = mesh::status::stored(any::<&Value>());
    let _: Verdict = mesh::status::verdict(any::<&Value>());
    let _: bool = mesh::status::wants_loading(any::<&Value>());
}

fn mesh_stock() {
    let _: Vec<Value> = mesh::stock::runtimes();
}

fn mesh_wire() {
    let _ = Alias {
        name: any::<String>(),
        owner: any::<String>(),
    };
    implements!(Alias: Clone, Debug, Default, Message, PartialEq);
    let _ = AliasStatus {
        transition: any::<i32>(),
        active_id: any::<String>(),
        target_id: any::<String>(),
        active: any::<Option<ModelStatus>>(),
        target: any::<Option<ModelStatus>>(),
    };
    let _: Transition = AliasStatus::transition(any::<&AliasStatus>());
    AliasStatus::set_transition(any::<&mut AliasStatus>(), any::<Transition>());
    implements!(AliasStatus: Clone, Debug, Default, Message, PartialEq);
    match any::<Load>() {
        Load::NotFound | Load::NotLoaded | Load::Loading | Load::Loaded | Load::Failed => {}
    }
    let _: bool = Load::is_valid(any::<i32>());
    let _: Option<Load> = Load::from_i32(any::<i32>());
    implements!(Load: Clone, Copy, Debug, Default, Eq, PartialEq);
    let _ = ModelCopy {
        location: any::<String>(),
        load: any::<i32>(),
        milliseconds: any::<u64>(),
    };
    let _: Load = ModelCopy::load(any::<&ModelCopy>());
    ModelCopy::set_load(any::<&mut ModelCopy>(), any::<Load>());
    implements!(ModelCopy: Clone, Debug, Default, Message, PartialEq);
    let _ = ModelInfo {
        model_type: any::<String>(),
        path: any::<String>(),
        key: any::<String>(),
    };
    implements!(ModelInfo: Clone, Debug, Default, Message, PartialEq);
    let _ = ModelStatus {
        load: any::<i32>(),
        errors: any::<Vec<String>>(),
        copies: any::<Vec<ModelCopy>>(),
    };
    let _: Load = ModelStatus::load(any::<&ModelStatus>());
    ModelStatus::set_load(any::<&mut ModelStatus>(), any::<Load>());
    implements!(ModelStatus: Clone, Debug, Default, Message, PartialEq);
    let _ = SetAlias {
        name: any::<String>(),
        owner: any::<String>(),
        target_id: any::<String>(),
        info: any::<Option<ModelInfo>>(),
        auto_delete: any::<bool>(),
        load_now: any::<bool>(),
    };
    implements!(SetAlias: Clone, Debug, Default, Message, PartialEq);
    match any::<Transition>() {
        Transition::NotFound | Transition::Defined | Transition::Underway | Transition::Failed => {}
    }
    let _: bool = Transition::is_valid(any::<i32>());
    let _: Option<Transition> = Transition::from_i32(any::<i32>());
    implements!(Transition: Clone, Copy, Debug, Default, Eq, PartialEq);
    let _: &[&str] = &[mesh::wire::DELETE, mesh::wire::SET, mesh::wire::STATUS];
}

fn offline() {
    let _ = File {
        name: any::<String>(),
        text: any::<String>(),
    };
    let _: usize = any::<Input>().file;
    let _: Option<Kind> = any::<Input>().kind;
    let _: Arc<Value> = any::<Input>().object;
    let _: bool = Input::is_checked(any::<&Input>());
    let _: (Value, Findings) = Input::admit(
        any::<&Input>(),
        any::<Option<&Value>>(),
        any::<&Config>(),
        any::<&dyn Facts>(),
    );
    let _ = Inputs {
        files: any::<Vec<File>>(),
        objects: any::<Vec<Input>>(),
        unreadable: any::<Vec<Diagnostic>>(),
        mesh: any::<bool>(),
    };
    Inputs::add(
        any::<&mut Inputs>(),
        any::<String>(),
        any::<&[u8]>(),
        any::<&str>(),
    );
    let _: Option<&Value> = Inputs::map(any::<&Inputs>(), any::<&str>());
    let _: Config = Inputs::own_config(any::<&Inputs>(), any::<Option<Mode>>());
    let _: Config = Inputs::config(any::<&Inputs>(), any::<Config>(), any::<Option<Mode>>());
    let _: Given = Inputs::facts(any::<&Inputs>());
    let _: Vec<Diagnostic> = Inputs::diagnose(any::<&Inputs>(), any::<Vec<(&Input, &Findings)>>());
    implements!(Inputs: Default);
    let _: Config = offline::built_in_config(any::<Site>());
    let _ = offline::stock(any::<bool>());
}

fn offline_mermaid() {
    let _: String = offline::mermaid::chart(any::<Vec<&Value>>());
}

fn offline_report() {
    let _ = Diagnostic {
        file: any::<usize>(),
        span: any::<Range<usize>>(),
        severity: any::<Severity>(),
        subject: any::<String>(),
        field: any::<String>(),
        message: any::<String>(),
    };
    implements!(Diagnostic: Clone, Debug);
    let _: String = offline::report::github(any::<&[Diagnostic]>(), any::<&[File]>());
    let _: String = offline::report::json(any::<&[Diagnostic]>(), any::<&[File]>());
    let _: String = offline::report::printable(any::<&str>());
    let _: String = offline::report::sarif(any::<&[Diagnostic]>(), any::<&[File]>());
    let _: String = offline::report::text(any::<&[Diagnostic]>(), any::<&[File]>(), any::<bool>());
}

fn offline_simulate() {
    let _: Vec<Value> = offline::simulate::mesh(
        any::<&str>(),
        any::<Vec<&mut Value>>(),
        any::<render::Context>(),
    );
    let _: Vec<Value> =
        offline::simulate::objects(any::<Plan>(), any::<&Value>(), any::<&[Value]>());
    let _: Option<Result<Value, Obstacle>> =
        offline::simulate::pod(any::<&Value>(), any::<&Config>(), any::<&dyn Facts>());
    let _: Plan =
        offline::simulate::settle(any::<Kind>(), any::<&mut Value>(), any::<render::Context>());
}

fn render() {
    let _: ChildId = any::<(Kind, String)>();
    let _ = ConfigMap {
        object: any::<Value>(),
        create_only: any::<bool>(),
    };
    implements!(ConfigMap: Debug);
    let _ = render::Context {
        config: any::<&Config>(),
        facts: any::<&dyn Facts>(),
    };
    implements!(render::Context: Clone, Copy);
    let _ = Observed {
        children: any::<BTreeMap<ChildId, Value>>(),
        pods: any::<Option<Vec<Value>>>(),
        failures: any::<BTreeMap<ChildId, Verdict>>(),
        now: any::<String>(),
    };
    let _: &str = Observed::NOT_DELETED;
    let _: Option<&Value> = Observed::get(any::<&Observed>(), any::<Kind>(), any::<&str>());
    implements!(Observed: Debug, Default);
    let _ = Plan {
        children: any::<Vec<(Kind, Value)>>(),
        held: any::<Vec<ChildId>>(),
        config_maps: any::<Vec<ConfigMap>>(),
        status: any::<Value>(),
        events: any::<Vec<Event>>(),
        obstacle: any::<Option<Obstacle>>(),
    };
    let _: Option<Verdict> = Plan::want(
        any::<&mut Plan>(),
        any::<Vec<(Kind, Value)>>(),
        any::<&Observed>(),
        any::<render::Context>(),
    );
    Plan::hold_all(any::<&mut Plan>(), any::<&Observed>());
    let _ = Plan::unwanted(any::<&Plan>(), any::<&Observed>());
    implements!(Plan: Debug, Default);
    render::marks(any::<&mut Value>(), any::<&Value>(), any::<&Value>());
    let _: Verdict = render::missing_api(any::<Kind>());
    let _ = render::planner(any::<Kind>());
    let _: Result<String, Obstacle> = render::public_host(
        any::<&str>(),
        any::<&str>(),
        any::<&Value>(),
        any::<&Value>(),
        any::<&Ingress>(),
    );
    let _: Value = render::union(any::<&[&Value]>());
}

fn render_drift() {
    let _: Option<Value> = render::drift::changed(any::<Kind>(), any::<&Value>(), any::<&Value>());
    render::drift::claim(any::<&mut Value>(), any::<&Value>());
    let _: Option<&Value> = render::drift::controller_of(any::<&Value>());
    let _: bool = render::drift::is_adoptable(any::<&Value>(), any::<&Value>());
    let _: bool = render::drift::is_of_mesh(any::<&Value>());
    let _: bool = render::drift::restarts_pods(any::<Kind>(), any::<&Value>(), any::<&Value>());
    let _: &[&str] = &[render::drift::FIELD_MANAGER];
}

fn render_graph() {
    let _: Plan = render::graph::plan(
        any::<&Value>(),
        any::<&Observed>(),
        any::<render::Context>(),
    );
}

fn render_resolve() {
    let _ = Resolved {
        labels: any::<Value>(),
        runtime: any::<Option<(String, bool)>>(),
        components: any::<Vec<(Role, Workload)>>(),
        obstacle: any::<Option<Obstacle>>(),
        canaries: any::<Vec<Result<Workload, Obstacle>>>(),
        oddities: any::<Findings>(),
    };
    implements!(Resolved: Debug);
    let _ = Workload {
        name: any::<String>(),
        labels: any::<Value>(),
        annotations: any::<Value>(),
        pod: any::<Value>(),
        settings: any::<Value>(),
        workers: any::<Option<Box<Workload>>>(),
    };
    let _ = Workload::optional_kinds(any::<&Workload>());
    implements!(Workload: Debug, Default);
    let _: Resolved =
        render::resolve::resolve(any::<&Value>(), any::<Mode>(), any::<render::Context>());
}

fn render_service() {
    let _: bool = render::service::is_left_to_mesh(any::<&Value>(), any::<Mode>());
    let _: Plan = render::service::plan(
        any::<&Value>(),
        any::<&Observed>(),
        any::<render::Context>(),
    );
}

fn render_trained_model() {
    let _ = ModelPlan {
        metadata: any::<Value>(),
        status: any::<Value>(),
        listed: any::<Option<bool>>(),
    };
    implements!(ModelPlan: Debug);
    let _: &str = render::trained_model::holder(any::<&Value>());
    let _: Option<String> =
        render::trained_model::listing(any::<&str>(), any::<&[Value]>(), any::<&[ModelPlan]>());
    let _: Vec<ModelPlan> = render::trained_model::plan(
        any::<&[Value]>(),
        any::<Option<&Value>>(),
        any::<Option<&Verdict>>(),
        any::<&str>(),
    );
}

fn status() {
    use usher::status::Conditions as _;
    use usher::status::State as _;
    use usher::status::Verdict as _;
    let _ = Event {
        warning: any::<bool>(),
        reason: any::<String>(),
        message: any::<String>(),
    };
    let _: Event = Event::warning(any::<&str>(), any::<&str>());
    implements!(Event: Clone, Debug, Eq, PartialEq);
    let _: Vec<Event> = status::events(
        any::<&str>(),
        any::<&Verdict>(),
        any::<&Verdict>(),
        any::<bool>(),
    );
    let _: &[&str] = &[status::KNATIVE_MISSING];
}

fn status_conditions() {
    Conditions::set(any::<&mut Conditions>(), any::<&str>(), any::<Verdict>());
    let _: Verdict = Conditions::get(any::<&Conditions>(), any::<&str>());
    Conditions::write(any::<&Conditions>(), any::<&mut Value>(), any::<&str>());
    implements!(Conditions: Debug, Default);
    match any::<State>() {
        State::False | State::Unknown | State::True => {}
    }
    implements!(State: Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd);
    let _ = Verdict {
        state: any::<State>(),
        reason: any::<String>(),
        message: any::<String>(),
    };
    let _: Verdict = Verdict::new(any::<State>(), any::<&str>(), any::<&str>());
    let _: Verdict = Verdict::yes();
    let _: Verdict = Verdict::no(any::<&str>(), any::<&str>());
    let _: Verdict = Verdict::waiting(any::<&str>(), any::<&str>());
    let _: Verdict = Verdict::stopped();
    let _: Option<Verdict> = Verdict::find(any::<&Value>(), any::<&str>());
    let _: Verdict = Verdict::read(any::<&Value>());
    let _: Verdict = Verdict::ready(any::<&Value>());
    let _: bool = Verdict::is_true(any::<&Verdict>());
    let _: Verdict = Verdict::worst(any::<Vec<Verdict>>());
    implements!(Verdict: Clone, Debug, Default, Eq, PartialEq);
}

fn status_model() {
    let _ = Predictor {
        pods: any::<Option<Vec<&Value>>>(),
        serving: any::<bool>(),
        may_idle: any::<bool>(),
        failed: any::<bool>(),
    };
    status::model::follow(any::<&mut Value>(), any::<&Predictor>());
    status::model::invalid(any::<&mut Value>(), any::<&Obstacle>());
    let _: Option<Verdict> = status::model::trouble(any::<&Value>());
}

fn status_workload() {
    let _: Verdict = status::workload::deployment(any::<&str>(), any::<Option<&Value>>());
    status::workload::follow_revisions(any::<&mut Value>(), any::<&Value>());
    let _: Verdict = status::workload::http_route(any::<&str>(), any::<Option<&Value>>());
    let _: bool = status::workload::is_rolled_out(any::<&Value>());
    let _: Verdict =
        status::workload::knative(any::<&str>(), any::<Option<&Value>>(), any::<&str>());
    let _: Verdict = status::workload::not_created(any::<&str>());
}
