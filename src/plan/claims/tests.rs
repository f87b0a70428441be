use super::*;
use crate::{
    json::Json,
    object::{
        Kind,
        claim::{Claim, Claims},
    },
};
use proptest::{collection::vec, prelude::*};
use serde_json::{Value, json};

fn ingress(places: &[(String, String)]) -> Value {
    let rules = places
        .iter()
        .map(|(host, path)| json!({"host": host, "http": {"paths": [{"path": path}]}}));
    let hosts = Value::from_iter(places.iter().map(|(host, _)| host.as_str()));
    json!({"spec": {"rules": Value::from_iter(rules), "tls": [{"hosts": hosts}]}})
}

fn http_route(places: &[(String, String)]) -> Value {
    let rules = places
        .iter()
        .map(|(_, path)| json!({"matches": [{"path": {"value": path}}]}));
    let hosts = Value::from_iter(places.iter().map(|(host, _)| host.as_str()));
    let spec = json!({
        "parentRefs": [{"name": "door", "namespace": "edge"}],
        "hostnames": hosts,
        "rules": Value::from_iter(rules),
    });
    json!({"metadata": {"name": "iris", "namespace": "team"}, "spec": spec})
}

fn llm_route(places: &[(String, String)]) -> Value {
    let mut route = http_route(places);
    let owner = json!({
        "apiVersion": "serving.kserve.io/v1alpha2",
        "kind": "LLMInferenceService",
        "controller": true,
    });
    route.at("metadata").set("ownerReferences", [owner]);
    route
}

#[test]
fn a_route_that_loses_its_last_host_or_match_goes_instead_of_taking_everything() {
    let places = [("a.test".to_owned(), "/a".to_owned())];
    for route in [http_route(&places), llm_route(&places)] {
        let claims = of_route(Kind::HttpRoute, &route);
        assert!(!claims.is_empty());
        for claim in claims {
            assert_eq!(
                restricted(Kind::HttpRoute, &route, &Claims::from([claim])),
                None
            );
        }
    }
}

#[test]
fn a_path_is_the_same_claim_with_and_without_its_last_slash() {
    assert_eq!(Claim::path("a.test", "/a/"), Claim::path("a.test", "/a"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_restricted_route_has_nothing_that_was_lost_and_nothing_new(
        places in vec(("[a-c]", "/[a-c]?"), 1..5),
        is_lost in vec(any::<bool>(), 16),
    ) {
        for (kind, route) in [
            (Kind::Ingress, ingress(&places)),
            (Kind::HttpRoute, http_route(&places)),
            (Kind::HttpRoute, llm_route(&places)),
        ] {
            let all = of_route(kind, &route);
            let lost = all.iter().zip(&is_lost).filter(|(_, is_lost)| **is_lost);
            let lost = Claims::from_iter(lost.map(|(claim, _)| claim.clone()));
            let rest = restricted(kind, &route, &lost);
            let kept = rest.as_ref().map(|it| of_route(kind, it)).unwrap_or_default();
            prop_assert!(kept.is_disjoint(&lost) && kept.is_subset(&all));
            prop_assert!(!lost.is_empty() || rest == Some(route));
        }
    }
}
