//! The Secret with the mesh's etcd connection, and the copies of it for namespaces other than
//! usher's.
//!
//! No error message quotes the Secret's contents.

use crate::{
    json::Json,
    object::{keys, view::KeyValues},
    text::quoted,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

pub const KEY: &str = "etcd_connection";
/// The prefix of the mesh's keys in etcd, below a namespace's root.
pub const PREFIX: &str = "mm";
const PEM_FIELDS: [&str; 3] = ["certificate", "client_certificate", "client_key"];

/// The TLS settings of a connection. Certificates and keys are PEM text.
#[derive(Clone, Default, PartialEq)]
pub struct Tls {
    /// The certificates to trust besides the system's.
    pub trusted: String,
    /// The client certificate and its key.
    pub identity: Option<(String, String)>,
    /// The name to expect in the server's certificate, if not the host of its address.
    pub authority: Option<String>,
}

#[derive(Clone, PartialEq)]
pub struct Connection {
    pub addresses: Vec<String>,
    pub tls: Option<Tls>,
    /// A user and a password.
    pub login: Option<(String, String)>,
    pub root: String,
}

/// An etcd login that reaches only the records of one namespace. Its user's name is the root prefix
/// of those records.
#[derive(Clone, PartialEq)]
pub struct OwnLogin {
    pub password: String,
    /// Whether etcd demands a client certificate besides the password.
    pub needs_certificate: bool,
}

/// Returns the text under one key of a Secret, from `stringData` or else from `data`.
pub fn entry(secret: &Value, key: &str) -> Option<String> {
    let stored = || {
        String::from_utf8(
            STANDARD
                .decode(KeyValues::of(secret).data().get(key).get()?)
                .ok()?,
        )
        .ok()
    };
    let text = KeyValues::of(secret)
        .string_data()
        .get(key)
        .get()
        .map(str::to_owned)
        .or_else(stored)?;
    Some(text.trim_start_matches('\u{feff}').to_owned())
}

fn faulty(secret: &Value, problem: &str) -> String {
    format!(
        "The key {KEY} of the Secret {} {problem}",
        quoted(secret.name())
    )
}

fn settings(secret: &Value) -> Result<Value, String> {
    let text = entry(secret, KEY).ok_or_else(|| faulty(secret, "is missing; add it"))?;
    let settings: Value = serde_json::from_str(&text).map_err(|error| {
        faulty(
            secret,
            &format!(
                "is not JSON; see line {}, column {}",
                error.line(),
                error.column()
            ),
        )
    })?;
    settings["endpoints"]
        .filled()
        .ok_or_else(|| faulty(secret, "has no endpoints; add them, separated by commas"))?;
    Ok(settings)
}

impl Connection {
    pub fn has_credentials(&self) -> bool {
        self.login.is_some() || self.tls.as_ref().is_some_and(|tls| tls.identity.is_some())
    }

    pub fn read(secret: &Value) -> Result<Connection, String> {
        let settings = settings(secret)?;
        let text = |field: &str| settings[field].filled().map(str::to_owned);
        let [trusted, certificate, key] =
            PEM_FIELDS.map(|field| match text(&format!("{field}_file")) {
                Some(file) => entry(secret, &file).map(Some).ok_or_else(|| {
                    faulty(
                        secret,
                        &format!("has a {field}_file that is no key of the Secret; add that key"),
                    )
                }),
                None => Ok(text(field)),
            });
        let trusted = trusted?;
        let certificate = certificate?;
        let key = key?;
        if certificate.is_some() != key.is_some() {
            return Err(faulty(
                secret,
                "has only one of client_key and client_certificate; give both",
            ));
        }
        let endpoints = settings["endpoints"].text().trim_start();
        let secure = trusted.is_some() || key.is_some() || endpoints.starts_with("https://");
        let tls = Tls {
            trusted: trusted.unwrap_or_default(),
            identity: certificate.zip(key),
            authority: text("override_authority"),
        };
        Ok(Connection {
            addresses: endpoints
                .split(',')
                .map(address)
                .filter(|address| !address.is_empty())
                .collect(),
            tls: secure.then_some(tls),
            login: text("userid").map(|user| (user, text("password").unwrap_or_default())),
            root: text("root_prefix").unwrap_or_default(),
        })
    }
}

/// Returns the host and port of a target, without a scheme such as `https://` or `dns:///`.
pub fn address(target: &str) -> String {
    target
        .split_once("://")
        .map_or(target, |(_, rest)| rest)
        .trim()
        .trim_matches('/')
        .to_owned()
}

/// Returns the copy of the etcd Secret for another namespace, whose records go below a root of
/// their own. If `login` is given, the copy holds that in place of the source's login.
pub fn copy(source: &Value, namespace: &str, login: Option<&OwnLogin>) -> Result<Value, String> {
    let mut settings = settings(source)?;
    let root = format!("{}/mm_ns/{namespace}", settings["root_prefix"].text());
    if let Some(login) = login {
        settings.set("userid", &*root);
        settings.set("password", &*login.password);
    }
    if login.is_some_and(|login| !login.needs_certificate) {
        for field in ["client_certificate", "client_key"] {
            settings.unset(field);
            settings.unset(&format!("{field}_file"));
        }
    }
    settings.set("root_prefix", root);
    let mut data = json!({KEY: STANDARD.encode(settings.to_string())});
    for file in PEM_FIELDS
        .iter()
        .filter_map(|field| settings[format!("{field}_file")].filled())
        .filter(|file| *file != KEY)
    {
        data.set_some(file, KeyValues::of(source).data().get(file).get());
    }
    let metadata = json!({
        "name": source.name(),
        "namespace": namespace,
        "labels": {keys::MANAGED_BY: keys::MESH_CONTROLLER},
    });
    Ok(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data}))
}

/// Whether two maps of base64 values, such as a Secret's `data`, are equal. A value that decodes to
/// JSON is compared as JSON, so whitespace and key order do not matter.
pub fn same_documents(one: &Value, other: &Value) -> bool {
    let document =
        |encoded: &Value| serde_json::from_slice(&STANDARD.decode(encoded.text()).ok()?).ok();
    let decoded = |map: &Value| {
        map.entries()
            .map(|(key, value)| (key, document(value).unwrap_or_else(|| value.clone())))
            .collect::<Value>()
    };
    decoded(one) == decoded(other)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secret(connection: &str) -> Value {
        json!({
            "metadata": {"name": "etcd"},
            "data": {
                KEY: STANDARD.encode(connection),
                "ca.pem": STANDARD.encode("PEM"),
                "other": "AA==",
            },
        })
    }

    #[test]
    fn a_copy_has_its_own_root_and_the_files_that_it_names() {
        let source = secret(
            "\u{feff}{\"endpoints\": \"http://a:1, b:2/\", \"root_prefix\": \
             \"r\",\r\n\"certificate_file\": \"ca.pem\"}",
        );
        let copied = copy(&source, "team", None).unwrap();
        let connection = Connection::read(&copied).unwrap();
        assert_eq!(
            (connection.addresses.join(" "), connection.root),
            ("a:1 b:2".into(), "r/mm_ns/team".into())
        );
        assert!(connection.tls.unwrap().trusted == "PEM" && copied["data"]["other"].is_null());
    }

    #[test]
    fn a_copy_with_a_login_of_its_own_holds_none_of_the_sources_credentials() {
        let settings = json!({"endpoints": "a:1", "userid": "root", "password": "hunter2", "client_certificate": "PEM", "client_key_file": "other"});
        let login = OwnLogin {
            password: "own".into(),
            needs_certificate: false,
        };
        let copied = copy(&secret(&settings.to_string()), "team", Some(&login)).unwrap();
        let connection = Connection::read(&copied).unwrap();
        assert_eq!(connection.login, Some(("/mm_ns/team".into(), "own".into())));
        assert!(connection.tls.is_none() && copied["data"]["other"].is_null());
    }

    #[test]
    fn no_fault_quotes_the_secret() {
        for connection in [
            r#"{"password": hunter2}"#,
            r#""hunter2""#,
            r#"{"endpoints": "hunter2", "client_key": "hunter2"}"#,
            r#"{"endpoints": "hunter2", "certificate_file": "hunter2"}"#,
        ] {
            let fault = Connection::read(&secret(connection)).err().unwrap();
            assert!(fault.contains(KEY) && !fault.contains("hunter2"), "{fault}");
        }
    }
}
