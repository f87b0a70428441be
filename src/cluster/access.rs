//! Asks the API server what somebody else may do.

use super::{client::Client, error::ApiError};
use crate::{
    json::{Json, only},
    object::Kind,
};
use serde_json::{Value, json};

impl Client {
    /// Creates an authentication or authorization review of this kind, such as a
    /// SubjectAccessReview, and returns its `status`.
    pub async fn review(&self, kind: Kind, spec: Value) -> Result<Value, ApiError> {
        let question = json!({"apiVersion": kind.api_version(), "kind": kind.name(), "spec": spec});
        Ok(self.create(kind, &question).await?.at("status").take())
    }

    /// Asks by SubjectAccessReview whether a user may make a call. `user` is a UserInfo, and
    /// `field` names the field of the review's spec that holds `call`.
    pub async fn allows(&self, user: &Value, field: &str, call: Value) -> Result<bool, ApiError> {
        let mut spec = only(user, &["extra", "groups", "uid"]);
        spec.set("user", user["username"].clone());
        spec.set(field, call);
        Ok(self.review(Kind::AccessReview, spec).await?["allowed"] == true)
    }
}
