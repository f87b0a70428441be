//! The objects that have no owner and no watch: `tc-config`, and the Secrets that the mesh needs.

use super::site::{Etcd, MeshState};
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

/// Returns the message for a failed call. It leaves out the API server's own words, which may quote
/// a Secret's data.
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
    /// Writes a namespace's `tc-config` and etcd Secret, or removes them if there are no
    /// `constraints`. Returns the etcd that usher is to watch.
    pub(super) async fn share(
        &self,
        namespace: &str,
        site: &MeshState,
        mesh: &Mesh,
        constraints: Option<&Value>,
    ) -> Result<Etcd, String> {
        let target = Target::new(Kind::ConfigMap, namespace, keys::MESH_CONSTRAINTS_MAP);
        let map = self.keep(target, "binaryData", constraints).await;
        let at_home = namespace == self.cluster.site.home;
        if constraints.is_none() {
            let target = Target::new(Kind::Secret, namespace, &mesh.etcd_secret);
            let copy = if at_home {
                Ok(None)
            } else {
                self.keep(target, "data", None).await
            };
            site.drop_login().await;
            return map.and(copy).map(|_| Etcd::Unused);
        }
        let source = self.secret_at_home(&mesh.etcd_secret).await;
        let etcd = if at_home {
            Etcd::Ours(Connection::read(&source?)?)
        } else {
            self.copy_secret(namespace, site, mesh, source).await?
        };
        if map?.is_some_and(|map| !is_ours(&map)) {
            return Err(format!(
                "The name {} is taken by a ConfigMap that was not made for ModelMesh; delete it",
                keys::MESH_CONSTRAINTS_MAP
            ));
        }
        Ok(etcd)
    }

    /// Copies usher's etcd Secret into a namespace, with a login for that namespace if etcd allows
    /// one. usher connects only to the etcd that the original Secret names, since a tenant can edit
    /// the copy.
    async fn copy_secret(
        &self,
        namespace: &str,
        site: &MeshState,
        mesh: &Mesh,
        source: Result<Value, String>,
    ) -> Result<Etcd, String> {
        let target = Target::new(Kind::Secret, namespace, &mesh.etcd_secret);
        let live = self
            .client
            .get(target)
            .await
            .map_err(|error| failed(target, &error))?;
        if live.as_ref().is_some_and(|live| !is_ours(live)) {
            return Ok(Etcd::Foreign);
        }
        let read = |source: Value| {
            Ok((
                Connection::read(&etcd::copy(&source, namespace, None)?)?,
                source,
            ))
        };
        let (connection, source) = match source.and_then(read) {
            // An earlier copy still serves.
            Err(why) if live.is_some() => return Ok(Etcd::Unknown(why)),
            outcome => outcome?,
        };
        let stored = live
            .as_ref()
            .and_then(|live| Connection::read(live).ok()?.login);
        let password =
            stored.filter(|(user, password)| *user == connection.root && !password.is_empty());
        match site
            .login(&connection, password.map(|(_, password)| password))
            .await
        {
            Ok(login) => {
                let copy = etcd::copy(&source, namespace, login.as_ref())?;
                self.keep(target, "data", Some(&copy)).await?;
            }
            Err(why) if live.is_none() => return Err(why),
            // The watch tells why etcd does not answer.
            Err(_) => {}
        }
        Ok(Etcd::Ours(connection))
    }

    /// Creates an object or updates its `field`, or deletes it if nothing is `wanted`, and returns
    /// what is there in the end. An object that is somebody else's is left as it is.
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

    /// Returns the TLS settings for calls to the mesh's pods, or `None` if TLS is off. The pods and
    /// usher present the same certificate to each other.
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
