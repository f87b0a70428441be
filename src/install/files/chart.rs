//! The data that the chart's templates read: CRDs, rules, hooks, the config and the runtimes.

use super::text::{compact, yaml};
use crate::{
    admit::hooks::to_register,
    config::{
        builtin,
        features::{Features, Reach},
    },
    install::{
        manifests::{
            config, definitions,
            grants::{self, Grant},
            hooks, monitoring,
            options::{Options, keeping_annotations},
            stock, team_roles,
        },
        values,
    },
    json::Json,
    kinds::mesh,
    object::{Kind, view::KeyValues},
};
use serde_json::{Value, json};

/// The placeholder that the chart's templates replace with the release's namespace.
const NAMESPACE: &str = "RELEASE-NAMESPACE";

pub fn files() -> Vec<(String, String)> {
    let options = Options::default();
    let with_mesh = Options::new(NAMESPACE, &json!({"modelMesh": true}));
    let mut of_mesh = definitions::all(&with_mesh);
    of_mesh.retain(|definition| definition.name() == Kind::Predictor.resource());
    let runtimes = json!({
        "runtimes": builtin::runtimes(),
        "meshRuntimes": mesh::stock::runtimes(),
        "meshImages": stock::mesh_images(&options),
        "storageContainer": builtin::storage_container(),
    });
    let [.., alerts, dashboard] = monitoring::all(&with_mesh);
    let monitoring =
        json!({"alerts": alerts["spec"], "dashboard": KeyValues::of(&dashboard).data().json()});
    let files = [
        ("crds/crds.yaml", compact(&definitions::all(&options))),
        ("files/config.yaml", yaml([&config::defaults(&options)])),
        ("files/defaults.yaml", yaml([&values::defaults()])),
        ("files/hooks.yaml", yaml([&json!({"hooks": webhooks()})])),
        ("files/keep.yaml", yaml([&keeping_annotations()])),
        ("files/monitoring.yaml", yaml([&monitoring])),
        ("files/predictors.yaml", compact(&of_mesh)),
        ("files/rules.yaml", yaml([&rules()])),
        ("files/stock.yaml", yaml([&runtimes])),
        (
            "values.schema.json",
            format!("{:#}\n", values::json_schema()),
        ),
    ];
    Vec::from(files.map(|(path, text)| (format!("helm/usher/{path}"), text)))
}

fn rules() -> Value {
    let written = |all: &[Grant]| Vec::from_iter(all.iter().map(Grant::written));
    json!({
        "cluster": written(&grants::for_serving(Reach::Cluster)),
        "namespace": written(&grants::for_serving(Reach::Namespaces)),
        "mesh": written(&grants::for_mesh()),
        "registrations": written(&grants::for_registrations()),
        "home": written(&grants::AT_HOME),
        "ownCertificates": grants::FOR_OWN_CERTIFICATES.written(),
        "homeInNamespaceScope": written(&grants::IN_NAMESPACE_SCOPE),
        "homeForMeshInNamespaceScope": grants::FOR_MESH_IN_NAMESPACE_SCOPE.written(),
        "edit": team_roles::to_edit(),
        "view": team_roles::to_view(),
    })
}

fn webhooks() -> Vec<Value> {
    let usual = to_register(Reach::Cluster, Features::default());
    let all = to_register(Reach::Cluster, Features::INSTALLED).into_iter();
    all.map(|hook| {
        json!({
            "name": hooks::name(&hook),
            "path": hook.path,
            "mutates": hook.mutates(),
            "kind": hook.kind.name(),
            "namespaced": hook.kind.is_namespaced(),
            "mesh": usual.iter().all(|known| known.path != hook.path),
            "rule": hooks::rule(hook.kind),
        })
    })
    .collect()
}
