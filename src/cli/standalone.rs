//! `usher serve --standalone`: the hooks with no cluster behind them, for trying usher out.

use crate::{
    certificates::authority::{CERTIFICATE_FILE, KEY_FILE},
    config::Site,
    facts::given::Given,
    kinds::{graph, pod, row::Hook, service},
    offline,
    server::hooks::Source,
};
use anyhow::Context;
use std::{fs, io::Write, net::SocketAddr, os::unix::fs::OpenOptionsExt, path::Path, sync::Arc};

/// Returns the config and the facts of an empty cluster that has the stock runtimes.
pub fn source(site: Site) -> Source {
    let facts = Given::new(offline::stock(site.mesh.is_some()));
    Source::Fixed(Arc::new((offline::built_in_config(site), facts)))
}

/// Makes a self-signed certificate for loopback, unless the folder holds a certificate or a key
/// already.
pub fn ensure_certificate(directory: &Path) -> anyhow::Result<()> {
    if [CERTIFICATE_FILE, KEY_FILE]
        .iter()
        .any(|name| directory.join(name).exists())
    {
        return Ok(());
    }
    let made =
        rcgen::generate_simple_self_signed(["localhost", "127.0.0.1", "::1"].map(String::from))?;
    let write = |name: &str, mode: u32, pem: String| {
        fs::create_dir_all(directory)?;
        fs::OpenOptions::new()
            .write(true)
            .create_new(true)
            .mode(mode)
            .open(directory.join(name))?
            .write_all(pem.as_bytes())
    };
    write(KEY_FILE, 0o600, made.signing_key.serialize_pem())
        .and_then(|()| write(CERTIFICATE_FILE, 0o644, made.cert.pem()))
        .with_context(|| {
            format!(
                "cannot write a certificate to {}; choose another folder with --cert-dir",
                directory.display()
            )
        })
}

pub fn greet(address: SocketAddr, directory: &Path) {
    let tries = [
        (
            "A service gets its defaults, as a base64 JSON Patch",
            service::DEFAULTING,
            include_str!("reviews/service.json"),
        ),
        (
            "A faulty service is refused, with every fault at once",
            service::VALIDATION,
            include_str!("reviews/faulty-service.json"),
        ),
        (
            "A graph with a cycle is refused",
            graph::VALIDATION,
            include_str!("reviews/graph.json"),
        ),
        (
            "A model's pod gets its storage initializer",
            pod::INJECTION,
            include_str!("reviews/pod.json"),
        ),
    ];
    let host = if address.ip().is_unspecified() {
        format!("localhost:{}", address.port())
    } else {
        address.to_string()
    };
    let mut text =
        "usher is serving with no cluster. In another terminal, from this folder:\n".to_owned();
    for (what, Hook { path, .. }, review) in tries {
        let trust = directory
            .join(CERTIFICATE_FILE)
            .display()
            .to_string()
            .replace('\'', r"'\''");
        // The review goes into the command itself, since an installed usher has no project folder.
        let body = String::from_iter(review.lines().map(str::trim));
        text +=
            &format!("\n# {what}\ncurl -sS --cacert '{trust}' -d '{body}' https://{host}{path}\n");
    }
    let _ = writeln!(std::io::stdout(), "{text}");
}
