//! Faulty networks between usher and the API server, and another tool's hook. All on loopback.

use super::{
    control_plane::Cluster,
    http::{RUNTIME, issue},
    objects::{deployment, object},
    until,
};
use axum::{Router, body::Body};
use base64::{Engine, engine::general_purpose::STANDARD};
use http::{Request, Response};
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use serde_json::{Value, json};
use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering},
};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use usher::api::Kind;

/// A listener that accepts connections until it is dropped.
struct Server {
    port: u16,
    _task: AbortOnDropHandle<()>,
}

fn serve<F: Future<Output = ()> + Send + 'static>(
    talk: impl Fn(TcpStream) -> F + Send + 'static,
) -> Server {
    let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let port = listener.local_addr().unwrap().port();
    let accept = async move {
        let mut connections = tokio::task::JoinSet::new();
        while let Ok((stream, _)) = listener.accept().await {
            stream.set_nodelay(true).unwrap();
            connections.spawn(talk(stream));
        }
    };
    Server {
        port,
        _task: AbortOnDropHandle::new(RUNTIME.spawn(accept)),
    }
}

async fn speak_http(
    stream: impl tokio::io::AsyncRead + tokio::io::AsyncWrite + Unpin,
    routes: Router,
) {
    let server = hyper::server::conn::http1::Builder::new();
    let _ = server
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes))
        .await;
}

/// A TCP relay, which stands in for a load balancer in front of the API server.
pub struct Wire {
    server: Server,
    epoch: Arc<Mutex<CancellationToken>>,
}

impl Wire {
    pub fn to(port: u16) -> Wire {
        let epoch = Arc::new(Mutex::new(CancellationToken::new()));
        let current = epoch.clone();
        let server = serve(move |mut near| {
            let silenced = current.lock().unwrap().clone();
            async move {
                let Ok(mut far) = TcpStream::connect(("127.0.0.1", port)).await else {
                    return;
                };
                far.set_nodelay(true).unwrap();
                if silenced
                    .run_until_cancelled(tokio::io::copy_bidirectional(&mut near, &mut far))
                    .await
                    .is_none()
                {
                    std::future::pending::<()>().await;
                }
            }
        });
        Wire { server, epoch }
    }

    pub fn port(&self) -> u16 {
        self.server.port
    }

    /// Makes the open connections carry nothing, though they stay open. New connections work.
    pub fn silence(&self) {
        std::mem::take(&mut *self.epoch.lock().unwrap()).cancel();
    }
}

#[derive(Clone, Copy)]
pub enum Fault {
    Status(u16),
    /// A 429 response, with a `Retry-After` of this many seconds.
    Pause(u32),
    NoAnswer,
}

type Rule = Box<dyn Fn(&str) -> Option<Fault> + Send>;

#[derive(Default)]
struct Traffic {
    rule: Mutex<Option<Rule>>,
    calls: Mutex<Vec<String>>,
    faults: AtomicUsize,
}

/// A proxy that speaks plain HTTP/1. It knows each call by its method and URI, as in `GET /apis`.
pub struct Proxy {
    server: Server,
    traffic: Arc<Traffic>,
}

impl Proxy {
    pub fn new(cluster: &Cluster) -> Proxy {
        let traffic = Arc::new(Traffic::default());
        let seen = traffic.clone();
        let upstream = cluster.anonymous();
        let routes = Router::new().fallback(async move |request: Request<Body>| {
            let call = format!("{} {}", request.method(), request.uri());
            let fault = seen
                .rule
                .lock()
                .unwrap()
                .as_ref()
                .and_then(|rule| rule(&call));
            seen.calls.lock().unwrap().push(call);
            seen.faults
                .fetch_add(fault.is_some().into(), Ordering::Relaxed);
            let refusal = match fault {
                Some(Fault::Status(code)) => Response::builder().status(code),
                Some(Fault::Pause(seconds)) => Response::builder()
                    .status(429)
                    .header("retry-after", seconds),
                Some(Fault::NoAnswer) => std::future::pending().await,
                None => {
                    let (head, body) = request.into_parts();
                    let body = axum::body::to_bytes(body, usize::MAX)
                        .await
                        .unwrap_or_default();
                    match upstream.send(Request::from_parts(head, body.into())).await {
                        Ok(answer) => return answer.map(Body::new),
                        Err(_) => Response::builder().status(502),
                    }
                }
            };
            refusal
                .body(Body::from(r#"{"message": "injected"}"#))
                .unwrap()
        });
        Proxy {
            server: serve(move |stream| speak_http(stream, routes.clone())),
            traffic,
        }
    }

    pub fn port(&self) -> u16 {
        self.server.port
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port())
    }

    /// Makes each later call whose method and URI have all of these parts meet the fault.
    pub fn fail(&self, parts: &'static [&str], fault: Fault) {
        let rule = move |call: &str| {
            parts
                .iter()
                .all(|part| call.contains(part))
                .then_some(fault)
        };
        *self.traffic.rule.lock().unwrap() = Some(Box::new(rule));
    }

    pub fn recover(&self) {
        *self.traffic.rule.lock().unwrap() = None;
    }

    pub fn faults(&self) -> usize {
        self.traffic.faults.load(Ordering::Relaxed)
    }

    pub fn calls(&self) -> Vec<String> {
        self.traffic.calls.lock().unwrap().clone()
    }
}

/// A mutating hook, which gives a JSON Patch for each object.
pub struct Hook {
    _server: Server,
}

impl Hook {
    /// Serves and registers a mutating hook for Deployments.
    pub fn register(cluster: &Cluster, patch: fn(&Value) -> Value) -> Hook {
        let probe = deployment("probe", "default", &json!({"name": "a", "image": "a"}));
        Hook::register_for(cluster, &probe, patch)
    }

    /// Serves and registers a mutating hook for the kind of `probe`, which is any valid object.
    pub fn register_for(cluster: &Cluster, probe: &Value, patch: fn(&Value) -> Value) -> Hook {
        let kind = Kind::of(probe).unwrap();
        let folder = cluster.directory.path().join("hook");
        let authority = issue(&folder);
        let chain = vec![CertificateDer::from_pem_file(folder.join("tls.crt")).unwrap()];
        let key = PrivateKeyDer::from_pem_file(folder.join("tls.key")).unwrap();
        let tls = rustls::ServerConfig::builder_with_provider(
            rustls::crypto::aws_lc_rs::default_provider().into(),
        );
        let tls = tls
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(chain, key);
        let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(tls.unwrap()));
        let reviews = Arc::new(AtomicUsize::new(0));
        let counted = reviews.clone();
        let routes = Router::new().fallback(async move |body: String| {
            counted.fetch_add(1, Ordering::Relaxed);
            let request = serde_json::from_str::<Value>(&body).unwrap()["request"].take();
            let patch = STANDARD.encode(patch(&request["object"]).to_string());
            let response = json!({
                "uid": request["uid"],
                "allowed": true,
                "patchType": "JSONPatch",
                "patch": patch,
            });
            let review = json!({
                "apiVersion": "admission.k8s.io/v1",
                "kind": "AdmissionReview",
                "response": response,
            });
            ([("content-type", "application/json")], review.to_string())
        });
        let server = serve(move |stream| {
            let acceptor = acceptor.clone();
            let routes = routes.clone();
            async move {
                if let Ok(stream) = acceptor.accept(stream).await {
                    speak_http(stream, routes).await;
                }
            }
        });
        let hook = json!({
            "name": "other.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"],
            "clientConfig": {
                "url": format!("https://127.0.0.1:{}/", server.port),
                "caBundle": STANDARD.encode(authority),
            },
            "rules": [
                {
                    "apiGroups": [kind.group()],
                    "apiVersions": [kind.version()],
                    "resources": [kind.plural()],
                    "operations": ["CREATE", "UPDATE"],
                },
            ],
        });
        cluster.apply(&object(
            Kind::MutatingWebhookConfiguration,
            "other",
            json!({"webhooks": [hook]}),
        ));
        until("the hook to be called", || {
            let _ = cluster.try_create(probe);
            reviews.load(Ordering::Relaxed) > 0
        });
        Hook { _server: server }
    }
}
