//! Values from several sources, laid over each other as Helm lays them.

use super::{image, view::defaults};
use crate::json::Json;
use serde_json::Value;

/// Lays the values `above` over `below`: maps merge, and anything else replaces. A null is kept,
/// since it is to remove a default.
pub fn overlay(below: &mut Value, above: &Value) {
    if let Some((old, new)) = below.get_mut("image").zip(above.get("image"))
        && new.is_object()
    {
        *old = image::parts_under(old, new);
    }
    lay(below, above);
}

fn lay(below: &mut Value, above: &Value) {
    for (key, value) in above.entries() {
        match below.at(key) {
            slot if slot.is_object() && value.is_object() => lay(slot, value),
            slot => *slot = value.clone(),
        }
    }
}

/// Returns the given values merged over the defaults, with no nulls. A nested null, as in
/// `resources.limits: null`, removes that part of the default. A top-level null, as in
/// `resources: null`, brings the whole default back.
pub fn complete(given: &Value) -> Value {
    let mut all = defaults();
    let set = given.entries().filter(|(_, value)| value.is_set());
    json_patch::merge(
        &mut all,
        &set.map(|(key, value)| (key, value.clone())).collect(),
    );
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    #[test]
    fn a_new_tag_keeps_the_repository_and_drops_the_digest() {
        let mut values = json!({"image": "example.com:5000/usher:1@sha256:0"});
        overlay(&mut values, &json!({"image": {"tag": 2}}));
        assert_eq!(
            image::reference(&values["image"], "mirror"),
            "example.com:5000/usher:2"
        );
    }

    #[test]
    fn a_null_removes_part_of_a_default_and_restores_a_whole_one() {
        let all = complete(&json!({"resources": {"limits": null}, "replicas": null}));
        assert!(all["resources"].get("limits").is_none() && all["resources"]["requests"].is_set());
        assert_eq!(all["replicas"], 2);
    }

    fn layer() -> impl Strategy<Value = Value> {
        let leaf = prop::option::of(0..3).prop_map(Value::from);
        let tree = leaf.prop_recursive(3, 12, 3, |inner| {
            prop::collection::btree_map("[ab]", inner, 0..3).prop_map(Value::from_iter)
        });
        tree.prop_map(|tree| json!({"config": tree}))
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn repeating_an_install_changes_nothing(mut stored in layer(), given in layer()) {
            overlay(&mut stored, &given);
            let once = stored.clone();
            overlay(&mut stored, &given);
            overlay(&mut stored, &json!({}));
            prop_assert_eq!(stored, once);
        }
    }
}
