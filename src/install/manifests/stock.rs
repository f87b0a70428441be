//! Builds the stock runtimes and storage container, adapted to an install's registry, its scope and
//! OpenShift. With ModelMesh and a registry, it also builds a ConfigMap of the sidecars' images.

use super::options::{Options, kept};
use crate::{
    config::mesh::{self, DEFAULTS_KEY},
    json::Json,
    object::{Kind, keys, names, view::Container},
    offline,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::sync::Arc;

/// The annotation with the digest of a stock object's spec as it was installed, which tells whether
/// someone has edited it.
pub const DIGEST: &str = "kserve-usher/installed-spec";

pub fn digest(spec: &Value) -> String {
    names::short_hash(&Sha256::digest(spec.to_string()), 16)
}

pub fn all(options: &Options) -> Vec<Value> {
    let mut all = Vec::new();
    for mut object in offline::stock(options.features.mesh).map(Arc::unwrap_or_clone) {
        let name = object.name().to_owned();
        fit(object.at("spec"), options);
        let digest = digest(object.at("spec"));
        object.at("metadata").at("annotations").set(DIGEST, digest);
        let mut object = kept(object);
        match Kind::of(&object) {
            Some(kind) if options.is_cluster_scoped() => {
                all.push(options.object(kind, &name, object))
            }
            Some(Kind::ClusterServingRuntime) => {
                for namespace in &options.namespaces {
                    object.at("metadata").set("namespace", namespace.as_str());
                    all.push(options.object(Kind::ServingRuntime, &name, object.clone()));
                }
            }
            _ => {}
        }
    }
    if options.features.mesh && options.values().registry().filled().is_some() {
        let data = json!({DEFAULTS_KEY: mesh_images(options).to_string()});
        let map = json!({"data": data});
        all.push(options.object(Kind::ConfigMap, keys::MESH_DEFAULTS_MAP, map));
    }
    all
}

fn fit(spec: &mut Value, options: &Options) {
    let fit_container = |container: &mut Value| {
        let image = options.mirrored(Container::of(container).image().text());
        container.set("image", image);
        if let Some(security) = container.get_mut("securityContext")
            && options.is_open_shift()
        {
            security.unset("runAsUser");
        }
    };
    spec.each("containers").iter_mut().for_each(fit_container);
    spec.get_mut("container")
        .into_iter()
        .for_each(fit_container);
    if let Some(workers) = spec.get_mut("workerSpec") {
        fit(workers, options);
    }
}

/// Returns the part of ModelMesh's config that names the images of its sidecars: the mesh, the REST
/// proxy and the storage helper.
pub fn mesh_images(options: &Options) -> Value {
    let built_in = mesh::built_in();
    let image = |of: &Value| json!({"name": options.mirrored(of["name"].text())});
    json!({
        "modelMeshImage": image(&built_in["modelMeshImage"]),
        "restProxy": {"image": image(&built_in["restProxy"]["image"])},
        "storageHelperImage": image(&built_in["storageHelperImage"]),
    })
}
