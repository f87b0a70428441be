//! Manifests, and snapshots of what usher makes of them.

use crate::support::process::{Output, run, usher};
use std::{fs, path::Path};

fn on(file: &Path, arguments: &[&str]) -> Output {
    run(usher(arguments).arg("-"), fs::read(file).unwrap())
}

#[test]
fn findings() {
    insta::glob!("..", "cases/*.yaml", |file| {
        let output = on(file, &["check", "--deny-warnings"]);
        assert_eq!(output.code, 1, "{output:?}");
        insta::assert_snapshot!(output.out + &output.err);
    });
}

#[test]
fn examples() {
    insta::glob!("../..", "examples/*.yaml", |file| {
        assert_eq!(on(file, &["check", "--deny-warnings"]).success(), "");
        let pods = on(file, &["render", "--pods"]).success();
        assert!(
            !pods.contains("replace-me"),
            "a credential was copied into a pod"
        );
        insta::assert_snapshot!(on(file, &["render"]).success() + &pods);
    });
}
