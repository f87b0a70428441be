//! A service's own scheduler: its account and rights, its Deployment, its Service and its pool.

use super::{rewrites, settings};
use crate::{
    config::Config,
    json::{Json, union},
    kinds::llm::{
        accounts::{self, Account, READ, rule},
        convert,
        input::{Children, PlanInput},
        merged::Merged,
        names,
        pods::{
            model::{Loader, Reader, TOKENIZER},
            tracing,
        },
        rights::Rights,
        view::Llm,
        workloads,
    },
    object::{
        FieldPath, Kind, Obstacle,
        names::short_hash,
        reasons,
        view::{Container, Deployment, Object},
    },
    plan::marks,
    rules::writer::AUTH_DELEGATOR,
    text::quoted,
};
use semver::Version;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const VERSION: &str = "app.kubernetes.io/version";

/// Whether the scheduler's ServiceAccount is bound to `system:auth-delegator`. The binding lets the
/// scheduler authenticate callers of its metrics. It also lets any pod in the namespace use that
/// account to look up any user's permissions, cluster-wide.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Granted,
    /// No binding is made, and one that exists stays as it is.
    Withheld,
}

impl Binding {
    /// Decides whether a service's scheduler gets the `system:auth-delegator` binding. A tenant can
    /// edit a config in its namespace with no review of the services that use it, so a scheduler
    /// that only such a config requests needs an explicit grant.
    pub fn of(service: Llm<'_>, merged: &Merged, config: &Config) -> Binding {
        let is_for_all = config
            .usher
            .get()
            .is_ok_and(|it| it.scheduler_auth_delegation);
        if is_for_all
            || Rights::of(service)
                .binding
                .unwrap_or(!merged.has_local_scheduler)
        {
            Binding::Granted
        } else {
            Binding::Withheld
        }
    }
}

/// Returns the children of the service's own scheduler, if it has one. `config` is the text of the
/// scheduler's config, if the spec gives one.
pub fn all(
    config: Option<&str>,
    binding: Binding,
    input: PlanInput<'_>,
) -> Result<Children, Obstacle> {
    if !input.spec.scheduler().is_own() {
        return Ok(Children::new());
    }
    let labels = names::labels(input.name(), names::SCHEDULER);
    let account = account(&labels, input)?;
    let mut all = Children::from_iter(account.as_child());
    all.extend(account.grant("-epp", rules(), &labels, input));
    if binding == Binding::Granted {
        all.push(delegation(&account, &labels, input));
    }
    all.push(deployment(config, &account, &labels, input)?);
    all.push(service(&labels, input));
    all.extend(pools(&labels, input));
    Ok(all)
}

/// Returns the scheduler's ServiceAccount. One that usher makes gets the credentials of the model
/// servers' account, for the tokenizer's download.
fn account(labels: &Value, input: PlanInput<'_>) -> Result<Account, Obstacle> {
    let own = names::scheduler_account(input.name());
    let named = input.spec.scheduler().template().service_account_name();
    if named != &own {
        return Account::named(named.text(), input);
    }
    let Some(of_servers) = input.spec.template().service_account_name().filled() else {
        return Ok(Account::own(
            &own,
            labels,
            &Account::usual(input)?.object,
            input,
        ));
    };
    let like = accounts::find(of_servers, input)?.unwrap_or_default();
    let mut account = Account::own(&own, labels, &like, input);
    let annotations = Object::of(&like).annotations().json();
    marks(account.object.at("metadata"), labels, annotations);
    Ok(account)
}

fn rules() -> Value {
    let (new, old) = (
        Kind::InferencePool.group(),
        Kind::AlphaInferencePool.group(),
    );
    let pools = ["inferencepools", "inferenceobjectives", "inferencemodels"];
    let elect = [&READ[..], &["create", "update", "patch", "delete"]].concat();
    json!([
        rule(&[""], &["pods"], &READ),
        rule(&[new, old], &pools, &READ),
        rule(
            &[old],
            &["inferencemodelrewrites", "inferencepoolimports"],
            &READ
        ),
        rule(
            &["llm-d.ai"],
            &["inferenceobjectives", "inferencemodelrewrites"],
            &READ
        ),
        rule(&["discovery.k8s.io"], &["endpointslices"], &READ),
        rule(&[Kind::Lease.group()], &["leases"], &elect),
    ])
}

/// Builds the ClusterRoleBinding that lets the scheduler check who asks for its metrics.
fn delegation(account: &Account, labels: &Value, input: PlanInput<'_>) -> (Kind, Value) {
    let kind = Kind::ClusterRoleBinding;
    let (namespace, service) = (input.namespace(), input.name());
    // KServe's name is the same for a-b/c and a/b-c, so the second of them gets another.
    let usual = names::child(namespace, &format!("-{service}-epp-auth-rb"));
    let hash = short_hash(&Sha256::digest(format!("{namespace}/{service}")), 4);
    let other = format!("{usual}-{hash}");
    let failure = input.observed.failure(kind, &usual);
    let is_taken = failure.is_some_and(|it| it.reason == reasons::NAME_TAKEN);
    let name = if is_taken || input.live(kind, &other).is_set() {
        other
    } else {
        usual
    };
    let mut binding = account.bound_to(Kind::ClusterRole, AUTH_DELEGATOR, input);
    binding.set("apiVersion", kind.api_version());
    binding.set("kind", kind.name());
    binding.set("metadata", json!({"name": name, "labels": labels}));
    (kind, binding)
}

fn unusable(field: &str, message: impl Into<String>) -> Obstacle {
    let path = FieldPath::new("spec.router.scheduler").field(field);
    Obstacle::new(reasons::COMBINE_BASE_ERROR, path, message)
}

fn deployment(
    config: Option<&str>,
    account: &Account,
    labels: &Value,
    input: PlanInput<'_>,
) -> Result<(Kind, Value), Obstacle> {
    const ELECT: &str = "--ha-enable-leader-election";
    let scheduler = input.spec.scheduler();
    let name = names::scheduler(input.name());
    let live = Deployment::of(input.live(Kind::Deployment, &name));
    let mut pod = scheduler.template().json().clone();
    if let Some(main) = pod.named_mut("containers", names::MAIN) {
        let given = Container::of(main).args();
        let elects = given.contains(ELECT) || given.contains(&ELECT[1..]);
        let mut arguments = settings::arguments(config, live.pod(), input);
        if scheduler.replicas().get() > Some(1) && !elects {
            arguments.insert(0, ELECT.to_owned());
        }
        main.list("args")
            .extend(arguments.into_iter().map(Value::from));
        tracing::add_to_scheduler(main, input);
    }
    if scheduler.template().containers().named(TOKENIZER).is_some() {
        let loader = Loader {
            reader: Reader::Tokenizer,
            account: &account.object,
            live: live.pod(),
            input,
        };
        loader.add_to(&mut pod)?;
    }
    let version = scheduler
        .annotations()
        .get(VERSION)
        .filled()
        .unwrap_or("0.0.0");
    let version = Version::parse(version).map_err(|_| {
        let message = format!(
            "has the {VERSION} {}; write one such as 0.9.0",
            quoted(version)
        );
        unusable("annotations", message)
    })?;
    rewrites::apply(&mut pod, &version).map_err(|message| unusable("template", message))?;

    let labels = union(&[labels, scheduler.labels().json()]);
    let selector = workloads::selector(&labels, live);
    let mut body = json!({"strategy": {"type": "Recreate"}, "selector": selector});
    body.set(
        "template",
        workloads::template(&labels, scheduler.annotations().json(), pod),
    );
    body.set_some("replicas", scheduler.replicas().get());
    Ok(input.labelled(Kind::Deployment, &name, &labels, body))
}

fn service(labels: &Value, input: PlanInput<'_>) -> (Kind, Value) {
    let containers = input.spec.scheduler().template().containers();
    let offered = |name: &'static str| {
        let mut all = containers.iter().flat_map(Container::ports);
        let port = all.rfind(|port| port.name() == name)?;
        let (number, protocol) = (port.container_port().get(), port.transport());
        Some(json!({"name": name, "port": number, "protocol": protocol, "targetPort": name}))
    };
    let ports = ["grpc", "grpc-health", "metrics", "zmq"].into_iter();
    let body = json!({"selector": labels, "ports": Value::from_iter(ports.filter_map(offered))});
    input.labelled(Kind::Service, &input.picker(), labels, body)
}

/// Builds the InferencePool once for each of its two API groups that the cluster serves. A Gateway
/// supports one or both API groups, so the cluster need not serve both.
fn pools(labels: &Value, input: PlanInput<'_>) -> Children {
    let spec = input.spec.scheduler().pool().spec();
    let catalog = input.cx.facts.catalog();
    let mut all = Children::new();
    let mut add = |kind, spec| all.push(input.labelled(kind, &input.pool(), labels, spec));
    let has_alpha = !catalog.lacks(Kind::AlphaInferencePool);
    if !has_alpha || !catalog.lacks(Kind::InferencePool) {
        add(Kind::InferencePool, spec.json().clone());
    }
    if has_alpha {
        add(Kind::AlphaInferencePool, convert::pool_down(spec));
    }
    all
}
