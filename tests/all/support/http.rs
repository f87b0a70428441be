//! A blocking client for servers on loopback, and certificates for them.

use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use serde_json::Value;
use std::{fs, path::Path, sync::LazyLock, time::Duration};
use tokio::runtime::{Builder, Runtime};

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()
        .unwrap()
});

pub struct Http(pub kube::Client);

impl Http {
    /// Returns a client for a port on loopback. It speaks plain HTTP if no CA is given.
    pub fn new(port: u16, authority: Option<&str>, token: Option<&str>) -> Http {
        let scheme = if authority.is_some() { "https" } else { "http" };
        let mut config = kube::Config::new(format!("{scheme}://127.0.0.1:{port}").parse().unwrap());
        let trusted = CertificateDer::pem_slice_iter(authority.unwrap_or_default().as_bytes());
        config.root_cert = Some(
            trusted
                .map(|certificate| certificate.unwrap().to_vec())
                .collect(),
        );
        config.auth_info.token = token.map(Into::into);
        config.default_retry = false;
        let _on_that_runtime = RUNTIME.enter();
        Http(config.try_into().unwrap())
    }

    /// Sends a request, and returns the status and the body. The status is 0 if there was no
    /// answer, and the text then says why.
    pub fn send(
        &self,
        method: &str,
        path: &str,
        content_type: &str,
        body: Vec<u8>,
    ) -> (u16, String) {
        let request = http::Request::builder()
            .method(method)
            .uri(path)
            .header("content-type", content_type);
        self.exchange(request, body)
    }

    pub fn exchange(&self, request: http::request::Builder, body: Vec<u8>) -> (u16, String) {
        let exchange = async {
            let response = self.0.send(request.body(body.into()).unwrap()).await?;
            let code = response.status().as_u16();
            Ok::<_, kube::Error>((
                code,
                String::from_utf8_lossy(&response.into_body().collect_bytes().await?).into_owned(),
            ))
        };
        let outcome = RUNTIME
            .block_on(async { tokio::time::timeout(Duration::from_secs(60), exchange).await });
        outcome
            .expect("no answer in a minute")
            .unwrap_or_else(|error| (0, format!("{error:?}")))
    }

    pub fn get(&self, path: &str) -> (u16, String) {
        self.send("GET", path, "application/json", Vec::new())
    }

    pub fn json(
        &self,
        method: &str,
        path: &str,
        content_type: &str,
        body: &Value,
    ) -> Result<Value, String> {
        let body = if body.is_null() {
            Vec::new()
        } else {
            body.to_string().into()
        };
        match self.send(method, path, content_type, body) {
            (200..300, text) => Ok(serde_json::from_str(&text).unwrap()),
            (code, text) => Err(format!("{code} {text}")),
        }
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Value, String> {
        self.json("POST", path, "application/json", body)
    }
}

/// Writes `tls.crt` and `tls.key` for loopback, and returns the new CA that signed them.
pub fn issue(directory: &Path) -> String {
    let authority_key = KeyPair::generate().unwrap();
    let key = KeyPair::generate().unwrap();
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority
        .distinguished_name
        .push(DnType::CommonName, "test CA");
    let trusted = authority.self_signed(&authority_key).unwrap().pem();
    let leaf = CertificateParams::new(["127.0.0.1".to_owned(), "localhost".to_owned()]).unwrap();
    let leaf = leaf
        .signed_by(&key, &Issuer::new(authority, authority_key))
        .unwrap();
    fs::create_dir_all(directory).unwrap();
    fs::write(directory.join("tls.crt"), leaf.pem()).unwrap();
    fs::write(directory.join("tls.key"), key.serialize_pem()).unwrap();
    trusted
}
