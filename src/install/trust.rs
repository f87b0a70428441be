//! The installer's part in the certificates. In namespace scope usher has no right to update the
//! registrations' `caBundle`, so the installer makes the CA, and replaces a broken one.

use super::{
    existing,
    manifests::options::Options,
    session::{InstallError, Session, Step},
};
use crate::{
    certificates::authority::{Material, REGISTRATIONS, SECRET, entrust},
    cluster::Target,
    json::Json,
    object::Kind,
};

/// Returns the CA bundle that the registrations are to trust, which is empty if it is not known. In
/// namespace scope a missing or broken CA is made and stored first.
pub async fn ca_bundle(session: &Session<'_>, options: &Options) -> Result<String, InstallError> {
    let client = session.client;
    let now = jiff::Timestamp::now().as_second();
    loop {
        let secret = client
            .get(Target::new(Kind::Secret, &options.home, SECRET))
            .await
            .to("read the certificates")?;
        if options.cert_manager {
            return Ok(String::new());
        }
        let Some(mut secret) = secret else {
            return Ok(String::new());
        };
        let mut material = Material::of(&secret);
        if material.is_coherent(now) {
            return Ok(material.bundle());
        }
        if options.is_cluster_scoped() {
            return Ok(String::new());
        }
        mend(&mut material)?;
        let mut registered = Vec::new();
        for kind in REGISTRATIONS {
            for live in existing::registrations(client, kind, &options.home).await? {
                material.keep_trusting(&live, now);
                registered.push((kind, live));
            }
        }
        // The registrations trust the CA before it is stored, since the replicas sign with it as
        // soon as they see it.
        for (kind, mut registration) in registered {
            if entrust(&mut registration, &material.bundle()) {
                client
                    .replace(kind, &registration)
                    .await
                    .to("publish the CA")?;
            }
        }
        secret.set("data", material.data());
        match client.replace(Kind::Secret, &secret).await {
            Err(error) if error.is_conflict() => {}
            outcome => return outcome.to("store the CA").map(|_| material.bundle()),
        }
    }
}

pub fn mend(material: &mut Material) -> Result<(), InstallError> {
    let outcome = material.mend(jiff::Timestamp::now().as_second());
    outcome.map_err(|error| InstallError::Stopped(format!("cannot make a CA: {error}")))
}
