//! Lays out a release so that the code which runs at the start lies together. The kernel maps a
//! program in large pieces, so scattered code would keep most of it in memory.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=.cargo/start.ld");
    let is = |name: &str, value: &str| var(name).is_ok_and(|it| it == value);
    if is("PROFILE", "release") && is("CARGO_CFG_TARGET_OS", "linux") {
        let package = env!("CARGO_MANIFEST_DIR");
        println!("cargo::rustc-link-arg-bins=-T{package}/.cargo/start.ld");
    }
}
