//! The objects that have no owner and no watch: `tc-config`, and the Secrets that the mesh needs.

use crate::{
    cluster::{ApiError, Target},
    config::mesh::Mesh,
    controller::state::Controller,
    json::Json,
    kinds::mesh::etcd::{self, Connection, Tls},
    object::{Kind, keys},
    text::quoted,
};
use serde_json::Value;

fn is_ours(object: &Value) -> bool {
    object.label(keys::MANAGED_BY) == Some(keys::MESH_CONTROLLER)
}

/// The API server's words may quote the data.
fn failed(target: Target<'_>, error: &ApiError) -> String {
    let why = if let ApiError::Refused { code, .. } = error {
        format!("HTTP status {code}")
    } else {
        error.to_string()
    };
    format!(
        "The {} {} cannot be read or written: {why}",
        target.kind,
        quoted(target.name)
    )
}

impl Controller<'_> {
    /// Keeps `tc-config` and the etcd secret, or with no constraints removes them. Returns how the
    /// pods reach etcd.
    pub(super) async fn share(
        &self,
        namespace: &str,
        mesh: &Mesh,
        constraints: Option<&Value>,
    ) -> Result<Option<Connection>, String> {
        let map = self
            .keep(
                Target::new(Kind::ConfigMap, namespace, keys::MESH_CONSTRAINTS_MAP),
                "binaryData",
                constraints,
            )
            .await;
        let target = Target::new(Kind::Secret, namespace, &mesh.etcd_secret);
        let at_home = namespace == self.cluster.site.home;
        if constraints.is_none() {
            let copy = if at_home {
                Ok(None)
            } else {
                self.keep(target, "data", None).await
            };
            return map.and(copy).map(|_| None);
        }
        let source = self.secret_at_home(&mesh.etcd_secret).await;
        let secret = match source
            .clone()
            .and_then(|source| etcd::copy(&source, namespace))
        {
            _ if at_home => source?,
            Ok(copy) => self
                .keep(target, "data", Some(&copy))
                .await?
                .unwrap_or(copy),
            // The namespace's own, or an earlier copy, still serves.
            Err(trouble) => self
                .client
                .get(target)
                .await
                .ok()
                .flatten()
                .ok_or(trouble)?,
        };
        if map?.is_some_and(|map| !is_ours(&map)) {
            return Err(format!(
                "The name {} is taken by a ConfigMap that was not made for ModelMesh; delete it",
                keys::MESH_CONSTRAINTS_MAP
            ));
        }
        Connection::read(&secret).map(Some)
    }

    /// Returns the object that is there in the end. One that is somebody else's is left as it is.
    async fn keep(
        &self,
        target: Target<'_>,
        field: &str,
        wanted: Option<&Value>,
    ) -> Result<Option<Value>, String> {
        let write = async {
            match (self.client.get(target).await?, wanted) {
                (None, Some(wanted)) => self.client.create(target.kind, wanted).await.map(Some),
                (Some(live), None) if is_ours(&live) => {
                    self.client.delete(target.kind, &live).await.map(|()| None)
                }
                (Some(mut live), Some(wanted))
                    if is_ours(&live) && !etcd::same_documents(&live[field], &wanted[field]) =>
                {
                    live.set(field, wanted[field].clone());
                    self.client.replace(target.kind, &live).await.map(Some)
                }
                (live, _) => Ok(live),
            }
        };
        write.await.map_err(|error| failed(target, &error))
    }

    async fn secret_at_home(&self, name: &str) -> Result<Value, String> {
        let target = Target::new(Kind::Secret, &self.cluster.site.home, name);
        let found = self
            .client
            .get(target)
            .await
            .map_err(|error| failed(target, &error))?;
        found.ok_or_else(|| {
            format!(
                "The Secret {} does not exist in usher's namespace; ask the cluster's \
                 administrator to create it",
                quoted(name)
            )
        })
    }

    /// The mesh's pods and usher show each other the same certificate.
    pub(super) async fn client_identity(
        &self,
        namespace: &str,
        mesh: &Mesh,
    ) -> Result<Option<Tls>, String> {
        if mesh.tls_secret.is_empty() {
            return Ok(None);
        }
        let secret = self.secret_at_home(&mesh.tls_secret).await?;
        let [certificate, key, authority] = ["tls.crt", "tls.key", "ca.crt"]
            .map(|key| etcd::entry(&secret, key).unwrap_or_default());
        let trusted = format!("{certificate}\n{authority}");
        Ok(Some(Tls {
            trusted,
            identity: Some((certificate, key)),
            authority: Some(format!("{}.{namespace}", mesh.service)),
        }))
    }
}
