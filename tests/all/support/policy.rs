//! An administrator's policy that refuses one operation on one kind.

use super::{
    control_plane::{Cluster, TEAM, path},
    until,
};
use serde_json::json;
use usher::api::Kind;

pub struct Policy(String);

impl Cluster {
    /// Adds a ValidatingAdmissionPolicy that refuses each `DELETE` or `UPDATE` of a kind, and waits
    /// until the API server refuses that operation on the object `name`.
    pub fn forbid(&self, operation: &str, kind: Kind, name: &str) -> Policy {
        let resource = kind.plural();
        let text = format!(
            "apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: keep-{resource}}}
spec:
  validations: [{{expression: 'false'}}]
  matchConstraints:
    resourceRules:
      - {{apiGroups: ['*'], apiVersions: ['*'], operations: [{operation}], resources: [{resource}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: keep-{resource}}}
spec: {{policyName: keep-{resource}, validationActions: [Deny]}}"
        );
        self.appears(kind, name);
        self.kubectl(&["apply", "--filename=-"], &text).success();
        let trial = path(kind, TEAM, name) + "?dryRun=All";
        let (method, media) = match operation {
            "DELETE" => ("DELETE", "application/json"),
            _ => ("PATCH", "application/merge-patch+json"),
        };
        let body = json!({"dryRun": ["All"]});
        until("the policy", || {
            self.api.json(method, &trial, media, &body).is_err()
        });
        Policy(text)
    }

    pub fn allow(&self, policy: &Policy) {
        self.kubectl(&["delete", "--filename=-"], &policy.0)
            .success();
    }
}
