//! Serves the newest valid key pair found in the certificate directory.
//!
//! The kubelet updates a Secret by swapping a symlink, so the directory is watched and not the
//! files. A pair that fails to load is logged, and the last good one stays in use.

use super::authority::{CERTIFICATE_FILE, KEY_FILE, expiry};
use crate::telemetry::metrics::METRICS;
use arc_swap::ArcSwapOption;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rustls::{
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};
use std::{
    convert::Infallible,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};
use tokio::sync::Notify;

/// How often the certificate files are read without an event. This covers file systems that send no
/// events, and a directory that was replaced whole.
const POLL: Duration = Duration::from_secs(10);
const POLL_WHILE_MISSING: Duration = Duration::from_millis(500);
/// The pause after a file event, which lets a writer finish the second file of a pair.
const WRITE_PAUSE: Duration = Duration::from_millis(50);

#[derive(Debug, Default)]
pub struct Certificate(ArcSwapOption<CertifiedKey>);

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0.load_full()
    }
}

fn without_bom(pem: &[u8]) -> &[u8] {
    pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(pem)
}

impl Certificate {
    pub fn is_loaded(&self) -> bool {
        self.0.load().is_some()
    }

    /// Serves this pair from now on, if it is sound. The errors leave out the parser's words, which
    /// may quote the key.
    pub fn offer(&self, chain: &[u8], key: &[u8]) -> Result<(), String> {
        let chain = CertificateDer::pem_slice_iter(without_bom(chain))
            .collect::<Result<Vec<_>, _>>()
            .unwrap_or_default();
        let expiry = chain
            .first()
            .and_then(|leaf| expiry(leaf))
            .ok_or(format!("{CERTIFICATE_FILE} is no whole PEM certificate"))?;
        let key = PrivateKeyDer::from_pem_slice(without_bom(key))
            .map_err(|_| format!("{KEY_FILE} is no whole, unencrypted PEM key"))?;
        let pair = CertifiedKey::from_der(chain, key, &aws_lc_rs::default_provider()).map_err(
            |error| format!("{KEY_FILE} is not a usable key for {CERTIFICATE_FILE}: {error}"),
        )?;
        self.0.store(Some(Arc::new(pair)));
        METRICS.certificate_expiry.set(expiry);
        tracing::info!(
            expires = %jiff::Timestamp::from_second(expiry).unwrap_or_default(),
            "serving a new certificate"
        );
        Ok(())
    }

    pub async fn follow(&self, directory: PathBuf) -> Infallible {
        let touched = Arc::new(Notify::new());
        let mut last = None;
        let on_event = {
            let touched = touched.clone();
            move |_| touched.notify_one()
        };
        // By default opening a file is an event too, and each reload would cause the next.
        let watcher = RecommendedWatcher::new(
            on_event,
            notify::Config::default().with_event_kinds(EventKindMask::CORE),
        );
        let mut watcher = watcher
            .inspect_err(
                |error| tracing::warn!(%error, "cannot watch for certificates; polling instead"),
            )
            .ok();
        loop {
            let _ = watcher
                .as_mut()
                .map(|watcher| watcher.watch(&directory, RecursiveMode::NonRecursive));
            let files = read(&directory, CERTIFICATE_FILE)
                .and_then(|chain| Ok((chain, read(&directory, KEY_FILE)?)));
            if last.as_ref() != Some(&files) {
                METRICS.certificate_reads.inc();
                if let Err(problem) = files
                    .clone()
                    .and_then(|(chain, key)| self.offer(&chain, &key))
                {
                    METRICS.certificate_errors.inc();
                    tracing::error!(
                        directory = %directory.display(),
                        problem,
                        keeping_previous = self.is_loaded(),
                        "cannot load the certificate"
                    );
                }
                last = Some(files);
            }
            if tokio::time::timeout(
                if self.is_loaded() {
                    POLL
                } else {
                    POLL_WHILE_MISSING
                },
                touched.notified(),
            )
            .await
            .is_ok()
            {
                tokio::time::sleep(WRITE_PAUSE).await;
            }
        }
    }
}

fn read(directory: &Path, name: &str) -> Result<Vec<u8>, String> {
    fs::read(directory.join(name)).map_err(|error| format!("{name}: {error}"))
}
