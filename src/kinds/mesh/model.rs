//! Turns a Predictor, or an InferenceService in ModelMesh mode, into the model that usher registers
//! with the mesh.
//!
//! The mesh identifies a loaded model by its id, and compares the model's key, a JSON string, as
//! text. So both must match what upstream's Go controller produces, byte for byte.

use super::{
    view::{MeshPredictor, MeshSpec},
    wire::{ModelInfo, SetAlias},
};
use crate::{
    go::{
        self, Layout,
        encoding::Layout::{Plain, Struct},
    },
    json::{Json, only},
    object::{
        FieldPath, Kind, Mode, Obstacle, keys, names, reasons,
        view::{Framework, InferenceService, Node, Object, StringMap, Text},
    },
    text::quoted,
};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use sha1::{Digest, Sha1};

/// The kinds that can be a model, each with the `owner` string that identifies the kind in the
/// mesh's API.
pub const OWNERS: [(Kind, &str); 2] = [(Kind::Predictor, "ksp"), (Kind::InferenceService, "isvc")];
/// The keys under which a predictor may name its framework. The first that is present counts.
const FRAMEWORKS: [&str; 8] = [
    "xgboost",
    "lightgbm",
    "sklearn",
    "tensorflow",
    "onnx",
    "pytorch",
    "triton",
    "pmml",
];

const STORAGE: Layout = Struct(&[
    ("path", Plain),
    ("schemaPath", Plain),
    ("parameters", Plain),
    ("key", Plain),
    ("s3", Struct(&[("secretKey", Plain), ("bucket", Plain)])),
]);
const SPEC: Layout = Struct(&[
    ("serviceAccountName", Plain),
    ("modelType", Struct(&[("name", Plain), ("version", Plain)])),
    ("path", Plain),
    ("schemaPath", Plain),
    ("storage", STORAGE),
    ("gpu", Plain),
    ("runtime", Struct(&[("name", Plain)])),
    ("protocolVersion", Plain),
]);
const KEY: Layout = Struct(&[
    ("storage_key", Plain),
    ("storage_params", Plain),
    ("model_type", Plain),
    ("schema_path", Plain),
]);

#[derive(Debug)]
pub struct Model {
    pub name: String,
    pub owner: &'static str,
    /// The runtime labels that the model needs, joined by `|`.
    pub model_type: String,
    /// The faults in the spec for which the model can never load.
    pub faults: Vec<Obstacle>,
    /// The field in which the model's type is written.
    pub at: FieldPath,
    /// The model's spec in a Predictor's form, even if it comes from an InferenceService.
    spec: Value,
}

pub fn owner(kind: Kind) -> &'static str {
    OWNERS[usize::from(kind == Kind::InferenceService)].1
}

pub fn is_model(object: &Value) -> bool {
    Object::of(object).is(Kind::Predictor) || Mode::annotated(object) == Some(Mode::ModelMesh)
}

fn model_type(spec: MeshSpec<'_>) -> String {
    if let Some(runtime) = spec.runtime().name().filled() {
        return format!("rt:{runtime}");
    }
    let suffix = |mark: &str, part: Text<'_>| {
        part.get()
            .map(|text| format!("{mark}{text}"))
            .unwrap_or_default()
    };
    let name = spec.model_type().name().text();
    let version = suffix(":", spec.model_type().version());
    let protocol = suffix("|pv:", spec.protocol_version());
    format!("mt:{name}{version}{protocol}")
}

fn invalid(path: FieldPath, message: impl Into<String>) -> Obstacle {
    Obstacle::new(reasons::INVALID_PREDICTOR_SPEC, path, message)
}

impl Model {
    /// Reads the model from an object for which [`is_model`] holds.
    pub fn new(object: &Value) -> Model {
        let mut faults = Vec::new();
        let (kind, (mut spec, at)) = if Object::of(object).is(Kind::Predictor) {
            (
                Kind::Predictor,
                of_predictor(MeshPredictor::of(object).spec(), &mut faults),
            )
        } else {
            (
                Kind::InferenceService,
                of_service(InferenceService::of(object), &mut faults),
            )
        };
        spec.set_default("path", "");
        let model_type = model_type(MeshSpec::of(&spec));
        Model {
            name: object.name().to_owned(),
            owner: owner(kind),
            model_type,
            faults,
            at,
            spec,
        }
    }

    /// Returns the id by which the mesh knows this version of the model.
    pub fn id(&self) -> String {
        let hash = names::short_hash(&Sha1::digest(go::encode(&self.spec, &SPEC)), 5);
        format!("{}__{}-{hash}", self.name, self.owner)
    }

    pub fn claim(&self) -> Option<&str> {
        let parameters = MeshSpec::of(&self.spec).storage().parameters();
        if parameters.get("type") != "pvc" {
            return None;
        }
        parameters.get("name").filled()
    }

    pub fn request(&self, load_now: bool) -> SetAlias {
        let spec = MeshSpec::of(&self.spec);
        let storage = spec.storage();
        let mut key = json!({"model_type": only(spec.model_type().json(), &["name", "version"])});
        // Upstream sends neither path without `storage`, and the mesh refuses a known id with other
        // details.
        let mut path = None;
        if storage.is_set() {
            let parameters = match storage.parameters().json() {
                Value::Null => only(storage.s3().json(), &["bucket"]),
                given => given.clone(),
            };
            if parameters.entries().next().is_some() {
                key.set("storage_params", parameters);
            }
            key.set_some(
                "storage_key",
                storage.key().get().or(storage.s3().secret_key().get()),
            );
            key.set_some(
                "schema_path",
                storage.schema_path().get().or(spec.schema_path().get()),
            );
            path = storage.path().get().or(spec.path().get());
        }
        let info = ModelInfo {
            model_type: self.model_type.clone(),
            path: path.unwrap_or_default().to_owned(),
            key: go::encode(&key, &KEY),
        };
        SetAlias {
            name: self.name.clone(),
            owner: self.owner.into(),
            target_id: self.id(),
            info: Some(info),
            auto_delete: true,
            load_now,
        }
    }
}

fn of_predictor(spec: MeshSpec<'_>, faults: &mut Vec<Obstacle>) -> (Value, FieldPath) {
    let storage = spec.storage();
    let mut fault =
        |key, message| faults.push(invalid(FieldPath::new("spec.storage").field(key), message));
    if spec.path().filled().is_some() && storage.path().is_set() {
        fault("path", "is given as spec.path too; remove that");
    }
    if spec.schema_path().is_set() && storage.schema_path().is_set() {
        fault("schemaPath", "is given as spec.schemaPath too; remove that");
    }
    if storage.claim().is_set() {
        fault(
            "persistentVolumeClaim",
            "is not supported; set parameters to {type: pvc, name: CLAIM}",
        );
    }
    let others = [
        *storage.path(),
        *storage.schema_path(),
        *storage.parameters(),
        *storage.key(),
    ];
    if storage.s3().is_set() && others.into_iter().any(Node::is_set) {
        fault(
            "s3",
            "cannot be mixed with the other storage fields; use key, and parameters.bucket",
        );
    }
    let at = if spec.runtime().is_set() {
        "spec.runtime"
    } else {
        "spec.modelType"
    };
    (spec.json().clone(), FieldPath::new(at))
}

fn of_service(service: InferenceService<'_>, faults: &mut Vec<Obstacle>) -> (Value, FieldPath) {
    let predictor = service.spec().predictor();
    let at = FieldPath::new("spec.predictor");
    let annotated_runtime = service.annotations().get(keys::MESH_RUNTIME);
    let model = predictor.model();
    let under = |key| predictor.field::<Framework<'_>>(key);
    let framework = FRAMEWORKS.into_iter().find(|key| under(key).is_set());
    let (key, format, runtime) = match framework {
        Some(key) if model.is_missing() => (key, json!({"name": key}), annotated_runtime),
        _ => (
            "model",
            only(model.model_format().json(), &["name", "version"]),
            model.runtime(),
        ),
    };
    let server = under(key);
    let mut spec = json!({"modelType": format});
    spec.at("modelType").set_default("name", "");
    spec.set_some("runtime", runtime.get().map(|name| json!({"name": name})));
    spec.set_some("protocolVersion", server.protocol_version().filled());
    if server.is_missing() {
        faults.push(invalid(
            at.clone(),
            "ModelMesh loads models and runs no containers of yours; add model",
        ));
        return (spec, at);
    }
    if let Some(other) = framework
        && key == "model"
    {
        faults.push(invalid(
            at.field(other),
            "cannot be given beside model; remove it",
        ));
    }
    if key == "model" && annotated_runtime.is_set() {
        faults.push(invalid(
            FieldPath::annotation(keys::MESH_RUNTIME),
            "cannot be given beside model; use model.runtime",
        ));
    }
    match storage(server, service.annotations()) {
        Ok(storage) => spec.set("storage", storage),
        Err(message) => faults.push(invalid(at.field(key).field("storageUri"), message)),
    }
    (spec, at.field(key))
}

fn storage(server: Framework<'_>, annotations: StringMap<'_>) -> Result<Value, String> {
    let mut storage = only(
        server.storage().json(),
        &["path", "schemaPath", "parameters", "key"],
    );
    storage.set_default("parameters", json!({}));
    for (field, annotation) in [
        ("key", keys::MESH_SECRET_KEY),
        ("schemaPath", keys::MESH_SCHEMA_PATH),
    ] {
        if let Some(value) = annotations.get(annotation).get() {
            storage.set_default(field, value);
        }
    }
    match (server.storage_uri().get(), server.storage().path().is_set()) {
        (None, true) => {}
        (None, false) => return Err("is needed to find the model; add it, or storage.path".into()),
        (Some(_), true) => return Err("cannot be given beside storage.path; keep one".into()),
        (Some(uri), false) => {
            let (path, parameters) = split(uri)?;
            storage.set("path", path);
            storage.at("parameters").extend_with(&parameters);
        }
    }
    Ok(storage)
}

/// Splits a storage URI into a path and storage parameters. For example, `s3://b/p` gives the path
/// `p`, the type `s3` and the bucket `b`.
fn split(uri: &str) -> Result<(String, Value), String> {
    let (scheme, rest) = uri.split_once("://").unwrap_or_default();
    let (place, tail) = rest.split_at(rest.find(['?', '#']).unwrap_or(rest.len()));
    let (authority, path) = place.split_once('/').unwrap_or((place, ""));
    let is_escape = |after: &str| {
        after
            .get(..2)
            .is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
    };
    if !path.split('%').skip(1).all(is_escape) {
        return Err("has a % that starts no escape; write it as %25".into());
    }
    let host = authority.rsplit('@').next().unwrap_or_default();
    let path = percent_decode_str(path).decode_utf8_lossy();
    let scheme = scheme.to_lowercase();
    let parameters = match scheme.as_str() {
        "s3" => json!({"type": "s3", "bucket": host}),
        "gs" => json!({"type": "gcs", "bucket": host}),
        "pvc" => json!({"type": "pvc", "name": host}),
        "http" | "https" if host.ends_with("blob.core.windows.net") => {
            let (container, path) = path.split_once('/').unwrap_or((&path, ""));
            return Ok((
                path.into(),
                json!({
                    "type": "azure",
                    "account_name": host.split('.').next(),
                    "container": container,
                }),
            ));
        }
        "http" | "https" => json!({"type": "http", "url": format!("{scheme}://{authority}{tail}")}),
        _ => {
            return Err(format!(
                "ModelMesh cannot load the scheme {}; use s3, gs, pvc, http or https",
                quoted(&scheme)
            ));
        }
    };
    Ok((path.into(), parameters))
}

/// Whether an object of this kind is a model for the mesh to load. The kind matters, since an
/// InferenceGraph may also be annotated with ModelMesh mode, but is not a model.
pub fn is_model_of(kind: Kind, object: &Value) -> bool {
    OWNERS.iter().any(|(owner, _)| *owner == kind) && is_model(object)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn service(predictor: Value) -> Model {
        let metadata =
            json!({"name": "mnist", "annotations": {keys::MESH_SECRET_KEY: "localMinIO"}});
        Model::new(&json!({"metadata": metadata, "spec": {"predictor": predictor}}))
    }

    /// The three ids are printed in the documentation of kserve/modelmesh-serving.
    #[test]
    fn ids_are_upstreams() {
        let path = "sklearn/mnist-svm.joblib";
        assert_eq!(
            service(json!({"sklearn": {"storage": {"path": path}}})).id(),
            "mnist__isvc-6b2eb0b8bf"
        );
        let uri = format!("s3://modelmesh-example-models/{path}");
        assert_eq!(
            service(json!({"model": {"modelFormat": {"name": "sklearn"}, "storageUri": uri}})).id(),
            "mnist__isvc-3642375d03"
        );
        let spec = json!({
            "modelType": {"name": "sklearn"},
            "path": path,
            "storage": {"s3": {"secretKey": "localMinIO"}},
        });
        let request =
            Model::new(&json!({"kind": "Predictor", "metadata": {"name": "mnist"}, "spec": spec}))
                .request(true);
        assert_eq!(request.target_id, "mnist__ksp-7702c1b55a");
        let key = r#"{"storage_key":"localMinIO","model_type":{"name":"sklearn"}}"#.into();
        assert_eq!(
            request.info,
            Some(ModelInfo {
                model_type: "mt:sklearn".into(),
                path: path.into(),
                key
            })
        );
    }

    #[test]
    fn a_uri_becomes_a_path_and_parameters() {
        for (uri, path, parameters) in [
            (
                "gs://b/a%20b/c",
                "a b/c",
                json!({"type": "gcs", "bucket": "b"}),
            ),
            ("pvc://claim", "", json!({"type": "pvc", "name": "claim"})),
            (
                "https://acme.blob.core.windows.net/box/m/1",
                "m/1",
                json!({"type": "azure", "account_name": "acme", "container": "box"}),
            ),
            (
                "HTTP://host:80/m?v=1",
                "m",
                json!({"type": "http", "url": "http://host:80?v=1"}),
            ),
        ] {
            assert_eq!(split(uri), Ok((path.into(), parameters)));
        }
        assert!(
            ["hf://a/b", "models/a", "s3://b/100%", "s3://b/%é"]
                .iter()
                .all(|uri| split(uri).is_err())
        );
    }
}
