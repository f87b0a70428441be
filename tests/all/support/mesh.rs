//! A real etcd, and a stand-in for the mesh's gRPC service that keeps its records there as the mesh
//! does.

use super::{
    control_plane::{Cluster, TEAM, etcd, path},
    http::{Http, RUNTIME},
    manager::{HOME, Manager},
    objects::object,
    process::{Process, free_port},
    until,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;
use tonic::Code;
use usher::api::{
    Json, Kind, keys,
    wire::{self, Alias, AliasStatus, Load, ModelCopy, ModelStatus, SetAlias, Transition},
};

const PREFIX: &str = "root/mm_ns/team/mm/modelmesh-serving";

/// A client that writes to etcd through its JSON gateway.
pub struct Store(Http);

impl Store {
    pub fn call(&self, method: &str, body: &Value) -> Result<Value, String> {
        self.0.post(&format!("/v3/{method}"), body)
    }

    pub fn put(&self, key: &str, value: &str) -> Result<Value, String> {
        self.call(
            "kv/put",
            &json!({
                "key": STANDARD.encode(format!("{PREFIX}/{key}")),
                "value": STANDARD.encode(value),
            }),
        )
    }
}

struct State {
    store: Store,
    models: Mutex<BTreeMap<String, (SetAlias, Load)>>,
}

impl State {
    /// Answers the mesh's call that sets a model's alias. A load that one call starts has ended by
    /// the next call, and etcd does not record that end. The load fails if the model's path starts
    /// with `FAIL_`.
    fn set(&self, request: SetAlias) -> Result<Vec<u8>, Code> {
        let mut models = self.models.lock().unwrap();
        let name = request.name.clone();
        let error = request
            .info
            .as_ref()
            .unwrap()
            .path
            .strip_prefix("FAIL_")
            .map(|text| format!("INTERNAL: {text}"));
        let load = match models.get(&name) {
            Some((known, _)) if known.owner != request.owner => return Err(Code::AlreadyExists),
            Some((known, load)) if known.target_id == request.target_id => match load {
                Load::Loading => error.as_ref().map_or(Load::Loaded, |_| Load::Failed),
                Load::NotLoaded if request.load_now => Load::Loading,
                settled => *settled,
            },
            _ => {
                let record = json!({
                    "o": request.owner,
                    "amid": request.target_id,
                    "tmid": request.target_id,
                });
                self.store
                    .put(&format!("vmodels/{name}"), &record.to_string())
                    .or(Err(Code::Unavailable))?;
                if request.load_now {
                    Load::Loading
                } else {
                    Load::NotLoaded
                }
            }
        };
        let copies = Vec::from_iter((load != Load::NotLoaded).then(|| ModelCopy {
            location: "pod-1".into(),
            load: load.into(),
            milliseconds: 1,
        }));
        let active = Some(ModelStatus {
            load: load.into(),
            errors: if load == Load::Failed {
                Vec::from_iter(error)
            } else {
                Vec::new()
            },
            copies,
        });
        let active_id = request.target_id.clone();
        let target_id = request.target_id.clone();
        models.insert(name, (request, load));
        Ok(AliasStatus {
            transition: Transition::Defined.into(),
            active_id,
            target_id,
            target: active.clone(),
            active,
        }
        .encode_to_vec())
    }

    fn answer(&self, method: &str, message: &[u8]) -> Result<Vec<u8>, Code> {
        if method == wire::SET {
            return self.set(SetAlias::decode(message).unwrap());
        }
        let Alias { name, owner } = Alias::decode(message).unwrap();
        let mut models = self.models.lock().unwrap();
        if method == wire::DELETE
            && models
                .get(&name)
                .is_none_or(|(known, _)| known.owner == owner)
        {
            let key = STANDARD.encode(format!("{PREFIX}/vmodels/{name}"));
            self.store
                .call("kv/deleterange", &json!({"key": key}))
                .or(Err(Code::Unavailable))?;
            models.remove(&name);
        }
        Ok(Vec::new())
    }
}

pub struct Mesh {
    pub etcd: Process,
    pub etcd_port: u16,
    state: Arc<State>,
    port: u16,
    server: Option<AbortOnDropHandle<()>>,
}

impl Mesh {
    /// Installs and runs usher with the mesh in the team's namespace.
    pub fn start(cluster: &Cluster, scope: &[&str]) -> (Mesh, Manager) {
        let folder = cluster.directory.path().join("mesh");
        let etcd_port = free_port();
        std::fs::create_dir(&folder).unwrap();
        let etcd = Process::start(
            etcd(&folder, &format!("http://127.0.0.1:{etcd_port}")),
            &folder.join("etcd.log"),
        );
        let state = Arc::new(State {
            store: Store(Http::new(etcd_port, None, None)),
            models: Mutex::default(),
        });
        let mut mesh = Mesh {
            etcd,
            etcd_port,
            state,
            port: free_port(),
            server: None,
        };
        mesh.wait_for_etcd();
        mesh.serve();
        cluster.add_namespace(HOME);
        mesh.set_connection(
            cluster,
            &json!({"endpoints": format!("http://127.0.0.1:{etcd_port}")}),
            &json!({}),
        );
        mesh.configure(cluster, "");
        cluster.merge(
            &path(Kind::Namespace, "", TEAM),
            &json!({"metadata": {"labels": {keys::MESH_ENABLED: "true"}}}),
        );
        (mesh, cluster.run_usher(&[scope, &["--modelmesh"]].concat()))
    }

    pub fn set_connection(&self, cluster: &Cluster, settings: &Value, files: &Value) {
        let mut settings = settings.clone();
        let mut data = files.clone();
        settings.set("root_prefix", "root");
        data.set("etcd_connection", settings.to_string());
        cluster.apply(&object(
            Kind::Secret,
            keys::MESH_ETCD_SECRET,
            json!({"metadata": {"namespace": HOME}, "stringData": data}),
        ));
    }

    /// Writes ModelMesh's config, with `more` appended. The config gives the mesh's address, since
    /// an Endpoints object may not name loopback.
    pub fn configure(&self, cluster: &Cluster, more: &str) {
        let text = format!(
            "modelMeshEndpoint: 127.0.0.1:{}\nscaleToZero: {{gracePeriodSeconds: 1}}\n{more}",
            self.port
        );
        cluster.apply(&object(
            Kind::ConfigMap,
            keys::MESH_CONFIG_MAP,
            json!({"metadata": {"namespace": HOME}, "data": {"config.yaml": text}}),
        ));
    }

    pub fn store(&self) -> &Store {
        &self.state.store
    }

    pub fn wait_for_etcd(&self) {
        until("the mesh's etcd", || self.store().put("probe", "").is_ok());
    }

    pub fn holds(&self, name: &str) -> Option<SetAlias> {
        self.state
            .models
            .lock()
            .unwrap()
            .get(name)
            .map(|(request, _)| request.clone())
    }

    /// Unloads a model, as the mesh does when it needs memory. The only notice of the unloading is
    /// a write to etcd. Returns etcd's revision after that write.
    pub fn evict(&self, name: &str) -> Value {
        let mut models = self.state.models.lock().unwrap();
        let (request, load) = models.get_mut(name).unwrap();
        *load = Load::NotLoaded;
        self.store()
            .put(&format!("registry/{}", request.target_id), "{}")
            .unwrap()["header"]["revision"]
            .take()
    }

    pub fn stop(&mut self) {
        self.server = None;
    }

    pub fn serve(&mut self) {
        let listener = RUNTIME
            .block_on(tokio::net::TcpListener::bind(("127.0.0.1", self.port)))
            .unwrap();
        let state = self.state.clone();
        let service =
            hyper::service::service_fn(move |request: http::Request<hyper::body::Incoming>| {
                let state = state.clone();
                let method = request.uri().path().to_owned();
                async move {
                    let frame = request.into_body().collect().await?.to_bytes();
                    let answer =
                        tokio::task::spawn_blocking(move || state.answer(&method, &frame[5..]))
                            .await
                            .unwrap();
                    let frame = answer.as_ref().map(|message| {
                        [&[0], &(message.len() as u32).to_be_bytes()[..], message].concat()
                    });
                    let trailers = http::HeaderMap::from_iter([(
                        "grpc-status".parse().unwrap(),
                        (answer.as_ref().err().copied().unwrap_or(Code::Ok) as i32).into(),
                    )]);
                    let body = Full::new(Bytes::from(frame.unwrap_or_default()))
                        .with_trailers(async { Some(Ok(trailers)) });
                    Ok::<_, hyper::Error>(
                        http::Response::builder()
                            .header("content-type", "application/grpc")
                            .body(body)
                            .unwrap(),
                    )
                }
            });
        self.server = Some(AbortOnDropHandle::new(RUNTIME.spawn(async move {
            let server = hyper::server::conn::http2::Builder::new(TokioExecutor::new());
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                connections.spawn(server.serve_connection(TokioIo::new(stream), service.clone()));
            }
        })));
    }
}

pub fn predictor(name: &str, path: &str) -> Value {
    object(
        Kind::Predictor,
        name,
        json!({"spec": {"modelType": {"name": "sklearn"}, "storage": {"path": path}}}),
    )
}

impl Cluster {
    /// Waits until a Predictor's status has this text in it, and returns the status.
    #[track_caller]
    pub fn predictor_says(&self, name: &str, text: &str) -> Value {
        let status = || {
            Some(self.appears(Kind::Predictor, name)["status"].take())
                .filter(|status| status.to_string().contains(text))
        };
        super::eventually(&format!("{name} to say {text}"), status)
    }
}
