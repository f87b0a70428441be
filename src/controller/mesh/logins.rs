//! Gives the mesh of each namespace an etcd user that reaches only that namespace's records.
//!
//! The user and its role are named after the namespace's key prefix in etcd. The user's password is
//! kept only in the namespace's copy of the etcd Secret.

use super::{
    etcd::{Account, Grant, Granted, Permission},
    grpc::{self, Channel},
};
use crate::kinds::mesh::etcd::{Connection, OwnLogin, Tls};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use prost::Message;
use rustls::crypto::aws_lc_rs;
use tonic::{Code, Request, Status};

/// Logs in to etcd and returns the token, or `None` if etcd asks for no login.
pub async fn log_in(
    channel: &Channel,
    name: &str,
    password: &str,
) -> Result<Option<String>, Status> {
    let login = Request::new(account(name, password));
    match grpc::unary(channel.clone(), "/etcdserverpb.Auth/Authenticate", login).await {
        Err(status) if status.message().ends_with("authentication is not enabled") => Ok(None),
        outcome => outcome.map(|granted: Granted| Some(granted.token)),
    }
}

fn account(name: &str, detail: &str) -> Account {
    Account {
        name: name.to_owned(),
        detail: detail.to_owned(),
    }
}

/// Makes the etcd user for the key prefix `connection.root`, unless that user can already log in.
/// `password` is the namespace's current password, if it has one. Returns `None` if etcd does not
/// use authentication, or does not let usher make users.
pub async fn ensure(
    connection: &Connection,
    password: Option<String>,
) -> Result<Option<OwnLogin>, String> {
    if !connection.has_credentials() {
        return Ok(None);
    }
    let password = password.map_or_else(new_password, Ok)?;
    let mut trouble = String::new();
    for address in &connection.addresses {
        match ensure_at(address, connection, &password).await {
            Err(status) if status.code() == Code::PermissionDenied => return Ok(None),
            Err(status) => trouble = grpc::cause(&status),
            Ok(login) => return Ok(login),
        }
    }
    Err(format!(
        "No etcd login can be made for this namespace: {trouble}"
    ))
}

fn new_password() -> Result<String, String> {
    let mut bytes = [0; 32];
    let filled = aws_lc_rs::default_provider().secure_random.fill(&mut bytes);
    filled.map_err(|_| "No password can be made, since the system gives no random bytes")?;
    Ok(URL_SAFE_NO_PAD.encode(bytes))
}

async fn ensure_at(
    address: &str,
    connection: &Connection,
    password: &str,
) -> Result<Option<OwnLogin>, Status> {
    let name = &connection.root;
    let channel = grpc::open(address, connection.tls.as_ref()).map_err(Status::unavailable)?;
    match log_in(&channel, name, password).await {
        Ok(None) => return Ok(None),
        Ok(Some(_)) => {}
        Err(status) if grpc::is_unanswered(&status) => return Err(status),
        Err(_) => {
            Administrator::log_in(channel, connection)
                .await?
                .make(name, password)
                .await?
        }
    }
    // A client certificate may stand for an etcd user too, so the namespace gets it only if etcd
    // refuses a login without it.
    let mut needs_certificate = false;
    if let Some(tls) = connection.tls.as_ref().filter(|tls| tls.identity.is_some()) {
        let anonymous = Tls {
            identity: None,
            ..tls.clone()
        };
        let channel = grpc::open(address, Some(&anonymous)).map_err(Status::unavailable)?;
        needs_certificate = log_in(&channel, name, password).await.is_err();
    }
    Ok(Some(OwnLogin {
        password: password.to_owned(),
        needs_certificate,
    }))
}

/// Deletes the etcd user and role for `connection.root`. A user that cannot be deleted gets a new
/// password when a namespace of that name is next served.
pub async fn remove(connection: &Connection) {
    for address in &connection.addresses {
        if let Ok(channel) = grpc::open(address, connection.tls.as_ref())
            && let Ok(administrator) = Administrator::log_in(channel, connection).await
        {
            for method in [
                "/etcdserverpb.Auth/UserDelete",
                "/etcdserverpb.Auth/RoleDelete",
            ] {
                let _ = administrator
                    .call(method, account(&connection.root, ""))
                    .await;
            }
            return;
        }
    }
}

/// An etcd session that uses the login, or the client certificate, of usher's own Secret.
struct Administrator {
    channel: Channel,
    token: Option<String>,
}

impl Administrator {
    async fn log_in(channel: Channel, connection: &Connection) -> Result<Administrator, Status> {
        let token = match &connection.login {
            Some((name, password)) => log_in(&channel, name, password).await?,
            None => None,
        };
        Ok(Administrator { channel, token })
    }

    async fn call(
        &self,
        method: &'static str,
        message: impl Message + 'static,
    ) -> Result<(), Status> {
        let mut request = Request::new(message);
        if let Some(token) = self.token.as_ref().and_then(|token| token.parse().ok()) {
            request.metadata_mut().insert("token", token);
        }
        match grpc::unary(self.channel.clone(), method, request).await {
            Err(status) if status.message().ends_with("already exists") => Ok(()),
            // A client certificate that is only for the transport stands for no user.
            Err(status) if status.message().contains("user name") => {
                Err(Status::permission_denied(""))
            }
            outcome => outcome,
        }
    }

    /// Creates an etcd user and a role that may read and write the keys below `name`. The password
    /// is set last, so a login that works has all its rights.
    async fn make(&self, name: &str, password: &str) -> Result<(), Status> {
        // `0` is the character after `/`.
        let [from, until] = ['/', '0'].map(|end| format!("{name}{end}").into_bytes());
        let grant = Grant {
            role: name.to_owned(),
            permission: Permission {
                access: 2,
                from,
                until,
            },
        };
        let unknown = new_password().map_err(Status::internal)?;
        self.call("/etcdserverpb.Auth/RoleAdd", account(name, ""))
            .await?;
        self.call("/etcdserverpb.Auth/RoleGrantPermission", grant)
            .await?;
        self.call("/etcdserverpb.Auth/UserAdd", account(name, &unknown))
            .await?;
        self.call("/etcdserverpb.Auth/UserGrantRole", account(name, name))
            .await?;
        self.call(
            "/etcdserverpb.Auth/UserChangePassword",
            account(name, password),
        )
        .await
    }
}
