//! Keeps the token exchange of an AWS role away from the endpoint that is meant for S3.
//!
//! KServe's images read the S3 endpoint from `AWS_ENDPOINT_URL`. The AWS libraries apply that
//! variable to every AWS service that has no endpoint variable of its own, including STS.

use super::context::Context;
use crate::{
    json::Json,
    object::{Kind, container::ContainerJson, keys, view::PodSpec},
};
use serde_json::Value;

pub const ROLE: &str = "eks.amazonaws.com/role-arn";

pub fn keep_apart(spec: &mut Value, cx: &Context<'_>) {
    let account = PodSpec::of(spec).service_account_name().filled();
    let account = account.unwrap_or("default").to_owned();
    let downloaders = [
        ("initContainers", keys::INITIALIZER_CONTAINER),
        ("containers", keys::AGENT_CONTAINER),
    ];
    for (list, name) in downloaders {
        let Some(container) = spec.named_mut(list, name).filter(|it| lacks_keys(it)) else {
            continue;
        };
        let found = cx
            .facts
            .object(Kind::ServiceAccount, cx.namespace, &account);
        let role = found.known().and_then(|account| account.annotation(ROLE));
        if let Some(url) = role.and_then(|role| url(role, container.env("AWS_DEFAULT_REGION"))) {
            container.default_env("AWS_ENDPOINT_URL_STS", &url);
        }
    }
}

fn lacks_keys(container: &Value) -> bool {
    container.env("AWS_ENDPOINT_URL").is_some() && container.env("AWS_ACCESS_KEY_ID").is_none()
}

/// Returns the URL of AWS's token service for a role. A role of another provider, such as MinIO or
/// Ceph, has none, since one endpoint serves both tokens and S3 there.
fn url(role: &str, region: Option<&str>) -> Option<String> {
    let (partition, rest) = role.strip_prefix("arn:")?.split_once(":iam::")?;
    let (account, _) = rest.split_once(':')?;
    account.parse::<u64>().ok()?;
    match (partition, region) {
        ("aws", None) => Some("https://sts.amazonaws.com".to_owned()),
        ("aws" | "aws-us-gov", Some(region)) => Some(format!("https://sts.{region}.amazonaws.com")),
        ("aws-cn", Some(region)) => Some(format!("https://sts.{region}.amazonaws.com.cn")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_role_of_aws_has_a_token_service_elsewhere() {
        let role = "arn:aws:iam::123456789012:role/models";
        assert_eq!(url(role, None).unwrap(), "https://sts.amazonaws.com");
        assert_eq!(
            url(role, Some("eu-west-1")).unwrap(),
            "https://sts.eu-west-1.amazonaws.com"
        );
        for other in [
            "arn:minio:iam:::role/models",
            "arn:aws:iam:::role/models",
            "models",
        ] {
            assert_eq!(url(other, None), None);
        }
    }
}
