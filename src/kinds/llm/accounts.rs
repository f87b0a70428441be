//! The ServiceAccounts that a service's pods run as, and what those may read.

use super::{
    input::{Children, PlanInput},
    names,
    stage::Stage,
    view::StageSpec,
};
use crate::{
    json::Json,
    object::{
        FieldPath, Kind, Obstacle, reasons,
        view::{PodSpec, ServiceAccount},
    },
    text::quoted,
};
use serde_json::{Value, json};

pub const SIDECAR: &str = "llm-d-routing-sidecar";
pub const READ: [&str; 3] = ["get", "list", "watch"];

pub struct Account {
    pub object: Value,
    /// It is a child of the service.
    is_own: bool,
}

impl Account {
    /// One that a pod names.
    pub fn named(name: &str, input: PlanInput<'_>) -> Result<Account, Obstacle> {
        let object = find(name, input)?.ok_or_else(|| {
            let message = format!(
                "names the ServiceAccount {}, which does not exist; create it",
                quoted(name)
            );
            Obstacle::new(reasons::ACCOUNT_NOT_FOUND, FieldPath::new("spec"), message)
        })?;
        Ok(Account::foreign(object))
    }

    /// A new namespace gets it a moment later, with no Secrets.
    pub fn usual(input: PlanInput<'_>) -> Result<Account, Obstacle> {
        let found = find("default", input)?;
        let blank = || json!({"metadata": {"name": "default"}});
        Ok(Account::foreign(found.unwrap_or_else(blank)))
    }

    fn foreign(object: Value) -> Account {
        Account {
            object,
            is_own: false,
        }
    }

    /// With the Secrets of another.
    pub fn own(name: &str, labels: &Value, like: &Value, input: PlanInput<'_>) -> Account {
        let (_, mut object) = input.child(Kind::ServiceAccount, name, labels, Value::Null);
        let live = input.live(Kind::ServiceAccount, name);
        // OpenShift gives every account one of these, and would put it back.
        let registry = format!("{name}-dockercfg-");
        let pulled = ServiceAccount::of(live).image_pull_secrets().iter();
        let added = pulled.filter(|secret| secret.name().text().starts_with(&registry));
        for list in ["secrets", "imagePullSecrets"] {
            if !like[list].items().is_empty() || live[list].is_set() {
                object.set(list, like[list].items());
            }
        }
        for secret in added {
            object.add_named("imagePullSecrets", secret.json().clone());
        }
        Account {
            object,
            is_own: true,
        }
    }

    /// The one that is named, unless that is the service's `own`.
    fn choose(
        named: Option<&str>,
        own: &str,
        labels: &Value,
        input: PlanInput<'_>,
    ) -> Result<Account, Obstacle> {
        match named.filter(|name| *name != own) {
            Some(name) => Account::named(name, input),
            None => Ok(Account::own(
                own,
                labels,
                &Account::usual(input)?.object,
                input,
            )),
        }
    }

    pub fn name(&self) -> &str {
        self.object.name()
    }

    pub fn as_child(&self) -> Option<(Kind, Value)> {
        let child = (Kind::ServiceAccount, self.object.clone());
        self.is_own.then_some(child)
    }

    /// The body of a binding to a Role or a ClusterRole.
    pub fn bound_to(&self, kind: Kind, role: &str, input: PlanInput<'_>) -> Value {
        let subject = Kind::ServiceAccount.name();
        json!({
            "subjects": [{"kind": subject, "name": self.name(), "namespace": input.namespace()}],
            "roleRef": {"apiGroup": kind.group(), "kind": kind.name(), "name": role},
        })
    }

    /// A Role and its binding, whose names start with the service's and `stem`.
    pub fn grant(
        &self,
        stem: &str,
        rules: Value,
        labels: &Value,
        input: PlanInput<'_>,
    ) -> Children {
        let [role, binding] =
            ["-role", "-rb"].map(|end| names::child(input.name(), &[stem, end].concat()));
        let bound = self.bound_to(Kind::Role, &role, input);
        vec![
            input.child(Kind::Role, &role, labels, json!({"rules": rules})),
            input.child(Kind::RoleBinding, &binding, labels, bound),
        ]
    }
}

pub fn find(name: &str, input: PlanInput<'_>) -> Result<Option<Value>, Obstacle> {
    let facts = input.cx.facts;
    let found = facts.object(Kind::ServiceAccount, input.namespace(), name);
    Ok(found.certain()?.map(|it| Value::clone(it)))
}

pub fn rule(groups: &[&str], resources: &[&str], verbs: &[&str]) -> Value {
    json!({"apiGroups": groups, "resources": resources, "verbs": verbs})
}

pub fn has_sidecar(pod: PodSpec<'_>) -> bool {
    pod.init_containers().named(SIDECAR).is_some()
}

/// The routing sidecar forwards only to pods of the pool, so it reads those.
fn sidecar_rules() -> Value {
    let groups = [Kind::AlphaInferencePool, Kind::InferencePool].map(Kind::group);
    let pools = rule(&groups, &["inferencepools"], &READ);
    json!([rule(&[""], &["pods"], &READ), pools])
}

/// For a stage that is one Deployment. Only a main pod with the sidecar gets one of its own.
pub fn of_deployment(
    stage: Stage,
    pod: PodSpec<'_>,
    input: PlanInput<'_>,
) -> Result<Account, Obstacle> {
    let named = pod.service_account_name().filled();
    match named {
        _ if stage == Stage::Main && has_sidecar(pod) => {
            let labels = names::labels(input.name(), names::WORKLOAD);
            Account::choose(named, &stage.deployment(input.name()), &labels, input)
        }
        Some(name) => Account::named(name, input),
        None => Account::usual(input),
    }
}

/// For a stage that is a LeaderWorkerSet. A leader and its workers share it.
pub fn of_group(
    stage: Stage,
    spec: StageSpec<'_>,
    input: PlanInput<'_>,
) -> Result<Account, Obstacle> {
    let mut pods = [spec.template(), spec.worker()].into_iter();
    let named = pods.find_map(|pod| pod.service_account_name().filled());
    let labels = names::family(input.name());
    Account::choose(named, &stage.group(input.name()), &labels, input)
}

/// Those of the model servers, with their roles. KServe makes some that no pod uses, and would
/// make them again.
pub fn children(input: PlanInput<'_>) -> Result<Children, Obstacle> {
    let main = *input.spec;
    let mut all = Children::new();
    if has_sidecar(main.template()) {
        let account = of_deployment(Stage::Main, main.template(), input)?;
        let labels = names::labels(input.name(), names::WORKLOAD);
        all.extend(account.as_child());
        all.extend(account.grant("-kserve", sidecar_rules(), &labels, input));
    }
    for (stage, spec) in Stage::all_in(input.spec) {
        let routes = stage == Stage::Main
            && [spec.template(), spec.worker()]
                .map(has_sidecar)
                .contains(&true);
        if !routes && spec.worker().is_missing() {
            continue;
        }
        let account = of_group(stage, spec, input)?;
        if account.is_own && spec.worker().is_missing() {
            continue;
        }
        all.extend(account.as_child());
        if routes {
            let labels = names::family(input.name());
            all.extend(account.grant("-kserve-mn", sidecar_rules(), &labels, input));
        }
    }
    Ok(all)
}
