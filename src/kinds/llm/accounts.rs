//! The ServiceAccounts that an LLMInferenceService's pods run as, with their Roles and
//! RoleBindings.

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
    /// Whether the ServiceAccount is a child of the service.
    is_own: bool,
}

impl Account {
    /// Returns the ServiceAccount that a pod names, or fails if it does not exist.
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

    /// Returns the namespace's `default` ServiceAccount. If it is missing, a blank one stands in,
    /// since a new namespace gets it a moment later, with no Secrets.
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

    /// Builds a ServiceAccount as a child of the service. It lists the same Secrets and pull
    /// Secrets as the ServiceAccount `like`.
    pub fn own(name: &str, labels: &Value, like: &Value, input: PlanInput<'_>) -> Account {
        let (_, mut object) = input.child(Kind::ServiceAccount, name, labels, Value::Null);
        let live = input.live(Kind::ServiceAccount, name);
        // OpenShift gives every account a pull Secret with this prefix, and would put it back.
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

    /// Returns the existing ServiceAccount that `named` names. If `named` is `None` or equals
    /// `own`, builds a child ServiceAccount called `own`, with the Secrets of the `default`
    /// account.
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

    /// Returns the `subjects` and `roleRef` that bind this account to a Role or a ClusterRole.
    pub fn bound_to(&self, kind: Kind, role: &str, input: PlanInput<'_>) -> Value {
        let subject = Kind::ServiceAccount.name();
        json!({
            "subjects": [{"kind": subject, "name": self.name(), "namespace": input.namespace()}],
            "roleRef": {"apiGroup": kind.group(), "kind": kind.name(), "name": role},
        })
    }

    /// Builds a Role with `rules`, and its binding to this account. Their names start with the
    /// service's name and `stem`.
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

/// Returns the RBAC rules of the routing sidecar. It forwards only to pods of the pool, so it reads
/// pods and InferencePools.
fn sidecar_rules() -> Value {
    let groups = [Kind::AlphaInferencePool, Kind::InferencePool].map(Kind::group);
    let pools = rule(&groups, &["inferencepools"], &READ);
    json!([rule(&[""], &["pods"], &READ), pools])
}

/// Returns the ServiceAccount of a stage that runs as a Deployment. usher makes a ServiceAccount
/// only for a main stage whose pod has the routing sidecar.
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

/// Returns the ServiceAccount of a stage that runs as a LeaderWorkerSet. The leader and its workers
/// share it.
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

/// Returns the model servers' ServiceAccounts, Roles and RoleBindings. The list includes some
/// objects that no pod uses, since KServe makes them too, and would recreate them.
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
