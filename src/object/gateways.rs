//! The annotation `kserve-usher/gateways`: the Gateways that a route attaches to.

use super::names;
use crate::text::quoted;

/// The Gateway API's limit on `parentRefs`.
const MOST: usize = 32;
const EXAMPLE: &str =
    r#"write NAMESPACE/NAME or NAMESPACE/NAME/LISTENER, as in "edge/public/https,edge/internal""#;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gateway {
    pub namespace: String,
    pub name: String,
    /// The listener to attach to. Without one, the route attaches to every listener that allows it.
    pub listener: Option<String>,
}

pub fn parse(text: &str) -> Result<Vec<Gateway>, String> {
    let mut all = Vec::<Gateway>::new();
    for entry in text.split(',').map(str::trim) {
        let wrong = |why: &str| Err(format!("{} {why}; {EXAMPLE}", quoted(entry)));
        let Some(gateway) = one(entry) else {
            return wrong("is not a Gateway");
        };
        if all.iter().any(|earlier| earlier.overlaps(&gateway)) {
            return wrong("repeats an earlier entry, and only different listeners may");
        }
        if all.len() == MOST {
            return wrong(&format!("is one more than the {MOST} that a route takes"));
        }
        all.push(gateway);
    }
    Ok(all)
}

fn one(entry: &str) -> Option<Gateway> {
    let mut parts = entry.splitn(3, '/');
    let namespace = parts.next().filter(|it| names::is_dns_label(it))?;
    let name = parts.next().filter(|it| names::is_subdomain(it))?;
    let listener = parts.next();
    listener.is_none_or(names::is_subdomain).then(|| Gateway {
        namespace: namespace.to_owned(),
        name: name.to_owned(),
        listener: listener.map(str::to_owned),
    })
}

impl Gateway {
    fn overlaps(&self, other: &Gateway) -> bool {
        let listeners = self.listener.as_ref().zip(other.listener.as_ref());
        self.namespace == other.namespace
            && self.name == other.name
            && listeners.is_none_or(|(one, another)| one == another)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_gateway_may_repeat_only_with_other_listeners() {
        let all = parse("edge/public/http, edge/public/https,\n edge/inner\n").unwrap();
        let listeners = Vec::from_iter(all.iter().map(|it| it.listener.as_deref()));
        assert_eq!(listeners, [Some("http"), Some("https"), None]);
        let many = Vec::from_iter((0..33).map(|index| format!("a/b{index}"))).join(",");
        for text in [
            "",
            "a",
            "a/",
            "a/b/",
            "a/b/c/d",
            "A/b",
            "a/b,",
            "a/b,a/b",
            "a/b,a/b/c",
            &many,
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_read_loses_nothing(text in "([ab.]{0,2}(/[ab-]{0,2}){0,3},?){1,3}") {
            let spell = |it: Gateway| Vec::from_iter([it.namespace, it.name].into_iter().chain(it.listener)).join("/");
            if let Ok(all) = parse(&text) {
                assert_eq!(Vec::from_iter(all.into_iter().map(spell)).join(","), text);
            }
        }
    }
}
