//! The TLS settings of the admission server.

use crate::certificates::served::Certificate;
use rustls::{ServerConfig, SupportedCipherSuite, crypto::aws_lc_rs, version};
use std::sync::Arc;
use tokio_rustls::TlsAcceptor;

#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    #[error("--tls-cipher-suites: none of these is supported; choose from {known}")]
    NoSuite { known: String },
    #[error(transparent)]
    Unusable(#[from] rustls::Error),
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TlsVersion {
    #[value(name = "1.2", alias = "VersionTLS12")]
    V12,
    #[value(name = "1.3", alias = "VersionTLS13")]
    V13,
}

/// Returns the name that IANA and Go give a cipher suite.
fn name(suite: &SupportedCipherSuite) -> String {
    format!("{:?}", suite.suite()).replace("TLS13_", "TLS_")
}

/// Returns the TLS acceptor for these settings. As in Go, a list of suites restricts TLS 1.2 only.
pub fn acceptor(
    certificate: Arc<Certificate>,
    oldest: TlsVersion,
    suites: &[String],
    offers_http2: bool,
) -> Result<TlsAcceptor, TlsError> {
    let mut provider = aws_lc_rs::default_provider();
    let known: Vec<String> = provider.cipher_suites.iter().map(name).collect();
    let unknown: Vec<&String> = suites
        .iter()
        .filter(|given| !known.contains(given))
        .collect();
    if !unknown.is_empty() {
        if unknown.len() == suites.len() {
            return Err(TlsError::NoSuite {
                known: known.join(", "),
            });
        }
        tracing::warn!(
            ?unknown,
            "--tls-cipher-suites names some that are not supported; the others are used"
        );
    }
    provider.cipher_suites.retain(|suite| {
        suites.is_empty() || suite.tls13().is_some() || suites.contains(&name(suite))
    });
    let versions: &[_] = match oldest {
        TlsVersion::V13 => &[&version::TLS13],
        TlsVersion::V12 => &[&version::TLS13, &version::TLS12],
    };
    let builder =
        ServerConfig::builder_with_provider(Arc::new(provider)).with_protocol_versions(versions)?;
    let mut config = builder
        .with_no_client_auth()
        .with_cert_resolver(certificate);
    config
        .alpn_protocols
        .extend(offers_http2.then(|| b"h2".to_vec()));
    config.alpn_protocols.push(b"http/1.1".to_vec());
    Ok(Arc::new(config).into())
}
