use super::*;

const POLICY: Policy = Policy {
    lifetime: 900,
    rotates_authority: true,
};
const START: i64 = 1_800_000_000;

#[test]
fn a_leaf_is_only_ever_signed_by_a_ca_that_was_published_before() {
    let mut material = Material::default()
        .advanced("usher.test", POLICY, Bundle::Unpublished, START)
        .unwrap();
    let mut authorities = std::collections::BTreeSet::new();
    for now in (START..START + 10_000).step_by(60) {
        let next = material
            .advanced("usher.test", POLICY, Bundle::Published, now)
            .unwrap();
        let trusted = |by: &Material, signer: &Material| {
            String::from_utf8(STANDARD.decode(by.bundle()).unwrap())
                .unwrap()
                .contains(signer.get("ca.crt"))
        };
        assert!(
            trusted(&material, &next) && trusted(&next, &material),
            "at {now}"
        );
        assert!(next.left(CERTIFICATE_FILE, now) > 200 && next.left("ca.crt", now) > 200);
        authorities.insert(next.get("ca.crt").to_owned());
        material = next;
    }
    assert!(authorities.len() >= 4);
}

#[test]
fn a_successor_waits_until_it_is_published() {
    let first = Material::default()
        .advanced("a", POLICY, Bundle::Unpublished, START)
        .unwrap();
    let waiting = [2500, 2900, 3300]
        .iter()
        .fold(first.clone(), |material, age| {
            material
                .advanced("a", POLICY, Bundle::Unpublished, START + age)
                .unwrap()
        });
    assert!(waiting.get("ca.crt") == first.get("ca.crt") && !waiting.get("next.crt").is_empty());
}

#[test]
fn a_bundle_that_another_tool_injects_is_left_alone() {
    for key in [
        "cert-manager.io/inject-ca-from",
        "service.beta.openshift.io/inject-cabundle",
    ] {
        let mut registration = serde_json::json!({
            "metadata": {"annotations": {key: "x"}},
            "webhooks": [{"clientConfig": {}}],
        });
        assert!(!entrust(&mut registration, "bundle"));
        registration.unset("metadata");
        assert!(entrust(&mut registration, "bundle") && !entrust(&mut registration, "bundle"));
    }
}

fn fresh() -> Material {
    Material::default()
        .advanced("a", POLICY, Bundle::Unpublished, START)
        .unwrap()
}

/// Returns copies of a sound Secret's data, damaged in each way that leaves its leaf working.
fn damaged() -> Vec<Material> {
    let sound = fresh();
    let other = fresh();
    let with = |keys: &[&str], source: Option<&Material>| {
        let mut material = sound.clone();
        for key in keys {
            material.0.insert(
                key.to_string(),
                source
                    .map_or("damaged", |source| source.get(key))
                    .to_owned(),
            );
        }
        material
    };
    vec![
        with(&["ca.key"], None),
        with(&["ca.crt"], None),
        with(&["ca.key"], Some(&other)),
        with(&["ca.crt"], Some(&other)),
        with(&["ca.crt", "ca.key"], Some(&other)),
    ]
}

#[test]
fn where_no_ca_can_be_published_a_working_leaf_is_kept() {
    let policy = Policy {
        rotates_authority: false,
        ..POLICY
    };
    for material in damaged() {
        assert!(
            material
                .advanced("a", policy, Bundle::Unpublished, START + 800)
                .unwrap()
                == material
        );
    }
    assert!(
        !Material::default()
            .advanced("a", policy, Bundle::Unpublished, START)
            .unwrap()
            .has_leaf(START)
    );
}

#[test]
fn a_ca_that_cannot_sign_is_replaced_only_once_its_successor_is_trusted() {
    for material in damaged()
        .into_iter()
        .filter(|material| !material.can_sign(START))
    {
        let waiting = material
            .advanced("a", POLICY, Bundle::Unpublished, START)
            .unwrap();
        let still = waiting
            .advanced("a", POLICY, Bundle::Unpublished, START + 700)
            .unwrap();
        assert_eq!(still.get(CERTIFICATE_FILE), material.get(CERTIFICATE_FILE));
        let done = still
            .advanced("a", POLICY, Bundle::Published, START + 700)
            .unwrap();
        assert!(
            done.is_coherent(START + 700)
                && vouches(
                    waiting.get("next.crt"),
                    done.get(CERTIFICATE_FILE),
                    START + 700
                )
        );
    }
}

#[test]
fn nothing_is_signed_with_the_key_of_another_ca() {
    let mut material = damaged().remove(2);
    material.0.remove(CERTIFICATE_FILE);
    let next = material
        .advanced("a", POLICY, Bundle::Published, START)
        .unwrap();
    assert!(vouches(
        &next.authorities(),
        next.get(CERTIFICATE_FILE),
        START
    ));
}

#[test]
fn a_ca_from_printed_manifests_signs_a_new_leaf_at_once() {
    let mut stored = fresh();
    let mut printed = Material::default();
    printed.mend(START).unwrap();
    stored.0.extend(printed.0.clone());
    let next = stored
        .advanced(
            "a",
            Policy {
                rotates_authority: false,
                ..POLICY
            },
            Bundle::Unpublished,
            START,
        )
        .unwrap();
    assert!(vouches(
        printed.get("ca.crt"),
        next.get(CERTIFICATE_FILE),
        START
    ));
}
