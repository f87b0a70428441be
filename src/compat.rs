//! The public paths of the first release, for programs that were written against them. Nothing in
//! this crate imports them.

pub mod api {
    pub use crate::facts::catalog::Catalog;
    pub use crate::facts::fact::Fact;
    pub use crate::facts::source::Facts;
    pub use crate::go::quantity::Quantity;
    pub use crate::json::access::Json;
    pub use crate::object::findings::Findings;
    pub use crate::object::kind::Kind;
    pub use crate::object::path::FieldPath;
    pub use crate::text::quoted;

    pub mod container {
        pub use crate::object::container::{
            ContainerJson as Container, from_secret, gpu_resources, starved, variable, yield_to,
        };
    }

    pub mod facts {
        pub use crate::facts::catalog::Catalog;
        pub use crate::facts::fact::{Fact, Shelf, shelve, shelved};
        pub use crate::facts::given::{Given, Over};
        pub use crate::facts::source::Facts;
    }

    pub mod findings {
        pub use crate::object::findings::{Finding, Findings, Severity};
        pub use crate::object::obstacle::Obstacle;
        pub use crate::object::path::FieldPath;
        pub use crate::text::{nearest, quoted};
    }

    pub mod go {
        pub use crate::go::encoding::{
            Layout, canonicalize, encode, normalized, parse_bool, write_string,
        };
    }

    pub mod json {
        pub use crate::json::access::{Json, only, without};
    }

    pub mod keys {
        pub use crate::object::keys::{
            AGENT, AGENT_CONFIG_MAP, AGENT_CONFIG_PATH, AGENT_MODEL_DIR, AGENT_PORT, APP,
            AUTOSCALER_CLASS, AUTOSCALER_METRICS, AUTOSCALER_TARGET, BATCHER, BATCHER_MAX_LATENCY,
            BATCHER_MAX_SIZE, CLUSTER_LOCAL, COMPONENT, CONFIDENTIAL, CONFIDENTIAL_RESOURCE,
            CONFIG_MAP, CONTROL_PLANE, DEPLOYMENT_MODE, DISABLE_AUTO_UPDATE, DISABLE_LOCAL_MODEL,
            EXECUTOR_BACKEND, GENERATION, GKE_ACCELERATOR, GLOBAL_CA_BUNDLE, GPU_RESOURCE_TYPES,
            GRAPH, HTTP_PORT, INITIALIZER_CONTAINER, INITIALIZER_UID, KNATIVE_CLASS,
            KNATIVE_INITIAL_SCALE, KNATIVE_MAX_SCALE, KNATIVE_METRIC, KNATIVE_MIN_SCALE,
            KNATIVE_PASSTHROUGH, KNATIVE_REVISION, KNATIVE_ROLLOUT_DURATION, KNATIVE_TARGET,
            KNATIVE_VISIBILITY, LAST_APPLIED, LOCAL_MODEL, LOCAL_MODEL_CLAIM,
            LOCAL_MODEL_NAMESPACE, LOCAL_MODEL_SOURCE, LOGGER, LOGGER_ANNOTATIONS, LOGGER_HEADERS,
            LOGGER_MODE, LOGGER_URL, MANAGED_BY, MAX_SCALE, MESH_CONFIG_MAP, MESH_CONSTRAINTS_MAP,
            MESH_CONTROLLER, MESH_DEFAULTS_MAP, MESH_ENABLED, MESH_ETCD_SECRET, MESH_RUNTIME,
            MESH_SCHEMA_PATH, MESH_SECRET_KEY, MESH_SERVICE, METRIC_AGGREGATION, METRICS_PATH,
            METRICS_PORT, MIN_SCALE, MODEL_CONFIG_DIR, MODEL_CONTAINER, MODEL_DIR, MODEL_FORMAT,
            NODE_GROUP, NODE_ROLE, PARENT, PREDICTOR_HOST, PREDICTOR_PROTOCOL, PROMETHEUS_SCRAPING,
            PUBLIC, QUEUE_PROXY_CONTAINER, READ_ONLY, SERVER_TYPE, SERVICE, SERVICE_FINALIZER,
            SOURCE_URI, STOP, STORAGE_CONTAINER, STORAGE_SECRET_NAME, STORAGE_SPEC,
            STORAGE_SPEC_KEY, STORAGE_SPEC_PARAMETERS, TAG_ROUTING, TRAINED_MODEL_ALLOCATED,
            TRAINED_MODEL_FINALIZER, TRANSFORMER_CONTAINER, VISIBILITY, WORKER_CONTAINER,
            WORKLOAD_KIND,
        };
    }

    pub mod kind {
        pub use crate::object::kind::Kind;
    }

    pub mod merge {
        pub use crate::go::merge::{containers, inherit, strategic};
    }

    pub mod names {
        pub use crate::object::names::{
            LABEL_LIMIT, app, is_dns_label, is_host, is_service_name, is_subdomain, model_config,
            node_service, predict_path, worker,
        };
    }

    pub mod patch {
        pub use crate::json::patch::between;
    }

    pub mod quantity {
        pub use crate::go::quantity::{NotAQuantity, Quantity};
    }

    pub mod runtime {
        pub use crate::facts::runtime::{Runtime, Server};
        pub use crate::facts::runtime_choice::Wanted;
    }

    pub mod schema {
        pub use crate::kinds::shape_of;
        pub use crate::object::schema::shape::{Field, Shape, Strictness};
    }

    pub mod secret {
        pub use crate::facts::secret::{Position, Secret, StorageEntry};
    }

    pub mod service {
        pub use crate::object::legacy::{LEGACY, Legacy, modernize};
        pub use crate::object::mode::{Mode, Scaler, is_stopped};
        pub use crate::object::service::{
            COMPONENT_FIELDS, Component, MODEL_FIELDS, Place, Role, canaries, component,
            components, entry, predictor,
        };
    }

    pub mod storage {
        pub use crate::facts::local_cache::LocalCache;
        pub use crate::facts::storage_container::StorageContainer;
        pub use crate::object::uri::{
            BUILT_IN_SCHEMES, SCHEME_PLACEHOLDER, SPEC_BACKENDS, common_parent, parent_folder,
            scheme,
        };
    }

    pub mod template {
        pub use crate::go::template::error::TemplateError;
        pub use crate::go::template::{Template, expand_in_container};
    }
}

pub mod mesh {
    pub use crate::{
        kinds::mesh::served::check_served, object::reasons::NAMESPACE_NOT_SERVED as NOT_SERVED,
    };

    pub mod etcd {
        pub use crate::kinds::mesh::etcd::{
            Connection, KEY, PREFIX, Tls, address, copy, entry, same_documents,
        };
    }

    pub mod model {
        pub use crate::kinds::mesh::model::{Model, OWNERS, is_model, owner};
        pub use crate::object::reasons::INVALID_PREDICTOR_SPEC as INVALID;
    }

    pub mod namespace {
        pub use crate::kinds::mesh::{
            constraints::NO_RUNTIME,
            endpoints::addresses,
            namespace::{Demand, NamespacePlan as Outline, plan},
            overview::{Offer, Overview as View},
        };
    }

    pub mod runtime {
        pub use crate::kinds::mesh::rules::runtime::{check_scaling, check_spec};
        pub use crate::kinds::mesh::runtime::{
            Endpoint, Labels, MESH_CONTAINER, Scaling, in_namespace, is_reserved_volume,
            nothing_takes,
        };
    }

    pub mod status {
        pub use crate::kinds::mesh::status::{
            Outcome, Reading, plan, poll, stored, verdict, wants_loading,
        };
    }

    pub mod stock {
        pub use crate::kinds::mesh::stock::runtimes;
    }

    pub mod wire {
        pub use crate::kinds::mesh::wire::{
            Alias, AliasStatus, DELETE, Load, ModelCopy, ModelInfo, ModelStatus, SET, STATUS,
            SetAlias, Transition,
        };
    }
}

pub mod render {
    pub use crate::json::access::union;
    pub use crate::kinds::planner;
    pub use crate::plan::context::Context;
    pub use crate::plan::new_child::{ChildId, marks, missing_api};
    pub use crate::plan::observed::Observed;
    pub use crate::plan::wanted::{ConfigMap, Plan};
    pub use crate::workload::host::public_host;

    pub mod drift {
        pub use crate::plan::drift::adoption::{controller_of, is_adoptable, is_of_mesh};
        pub use crate::plan::drift::change::{changed, restarts_pods};
        pub use crate::plan::drift::ownership::{FIELD_MANAGER, claim};
    }

    pub mod graph {
        pub use crate::kinds::graph::plan::plan;
    }

    pub mod resolve {
        pub use crate::kinds::service::pods::components::resolve;
        pub use crate::kinds::service::pods::resolver::Resolved;
        pub use crate::workload::pods::Workload;
    }

    pub mod service {
        pub use crate::kinds::service::plan::{is_left_to_mesh, plan};
    }

    pub mod trained_model {
        pub use crate::kinds::trained_model::plan::{ModelPlan, holder, listing, plan};
    }
}

pub mod status {
    pub use crate::object::reasons::SERVERLESS_MODE_REJECTED as KNATIVE_MISSING;
    pub use crate::plan::conditions::{Conditions, State, Verdict};
    pub use crate::plan::event::{Event, events};

    pub mod conditions {
        pub use crate::plan::conditions::{Conditions, State, Verdict};
    }

    pub mod model {
        pub use crate::kinds::service::model_status::{Predictor, follow, invalid, trouble};
    }

    pub mod workload {
        pub use crate::plan::readiness::{
            deployment, follow_revisions, http_route, is_rolled_out, knative, not_created,
        };
    }
}
