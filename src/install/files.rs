//! The kustomize base, its overlays and the Helm chart, made from the installer's own manifests so
//! that they cannot drift.

use super::{
    manifests::{
        self,
        options::{DEFAULT_IMAGE, Options},
        roles,
    },
    take_over,
};
use crate::{
    certificates::names::NAME,
    json::Json,
    manifest::to_yaml,
    object::{Kind, Mode},
};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const HEADER: &str =
    "# Made by `usher generate deploy`. Change src/install/manifests, not this file.\n";

/// An option that is on or off: its overlay, its Helm value, and how to switch it on.
struct Switch(&'static str, &'static str, fn(&mut Options));

const SWITCHES: [Switch; 5] = [
    Switch("cert-manager", "certManager", |options| {
        options.cert_manager = true
    }),
    Switch("kubeflow", "kubeflow", |options| options.kubeflow = true),
    Switch("modelmesh", "modelMesh", |options| {
        options.features.mesh = true
    }),
    Switch("monitoring", "monitoring", |options| {
        options.monitoring = true
    }),
    Switch("network-policy", "networkPolicy", |options| {
        options.network_policy = true
    }),
];

fn switched(base: &Options, switch: &Switch) -> Vec<Value> {
    let mut options = base.clone();
    switch.2(&mut options);
    manifests::all(&options)
}

fn counterpart<'a>(object: &Value, among: &'a [Value]) -> Option<&'a Value> {
    among
        .iter()
        .find(|other| other["kind"] == object["kind"] && other.name() == object.name())
}

fn is(kind: Kind) -> impl Fn(&&Value) -> bool {
    move |object| Kind::of(object) == Some(kind)
}

/// The text of each file, by its path below `deploy/`.
pub fn all() -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    kustomize(&mut files);
    chart(&mut files);
    let budgets = roles::for_budgets(take_over::MANAGER, &Options::default().home);
    files.insert(
        "take-over/disruption-budgets.yaml".into(),
        to_yaml(&budgets),
    );
    files
        .into_iter()
        .map(|(path, text)| (path, format!("{HEADER}{text}")))
        .collect()
}

fn kustomization(fields: &Value) -> String {
    let mut file =
        json!({"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"});
    file.extend_with(fields);
    to_yaml([&file])
}

/// One line each: spelled out as YAML, the schemas would be most of the repository.
fn compact<'a>(definitions: impl Iterator<Item = &'a Value>) -> String {
    definitions
        .map(|definition| format!("---\n{definition}\n"))
        .collect()
}

fn kustomize(files: &mut BTreeMap<String, String>) {
    let base = manifests::all(&Options::default());
    files.insert(
        "kustomize/crds/crds.yaml".into(),
        compact(base.iter().filter(is(Kind::Definition))),
    );
    files.insert(
        "kustomize/crds/kustomization.yaml".into(),
        kustomization(&json!({"resources": ["crds.yaml"]})),
    );
    files.insert(
        "kustomize/base/usher.yaml".into(),
        to_yaml(base.iter().filter(|object| !is(Kind::Definition)(object))),
    );
    files.insert(
        "kustomize/base/kustomization.yaml".into(),
        kustomization(&json!({"resources": ["../crds", "usher.yaml"]})),
    );
    for switch in &SWITCHES {
        let changed = switched(&Options::default(), switch);
        let patches = base.iter().filter_map(|before| {
            let patch = match counterpart(before, &changed) {
                Some(after) if after == before => return None,
                Some(after) => json!(json_patch::diff(before, after)),
                None => json!({
                    "$patch": "delete",
                    "apiVersion": before["apiVersion"],
                    "kind": before["kind"],
                    "metadata": {"name": before.name()},
                }),
            };
            Some(json!({
                "target": {"kind": before["kind"], "name": before.name()},
                "patch": format!("{patch:#}"),
            }))
        });
        let mut fields = json!({"resources": ["../../base", "added.yaml"]});
        fields.set_some(
            "patches",
            Some(patches.collect::<Vec<_>>()).filter(|patches| !patches.is_empty()),
        );
        let added = changed
            .iter()
            .filter(|object| counterpart(object, &base).is_none());
        files.insert(
            format!("kustomize/overlays/{}/added.yaml", switch.0),
            to_yaml(added),
        );
        files.insert(
            format!("kustomize/overlays/{}/kustomization.yaml", switch.0),
            kustomization(&fields),
        );
    }
}

fn chart(files: &mut BTreeMap<String, String>) {
    // Stand-ins that occur nowhere else, and that become template actions below.
    let options = Options {
        home: "the-home".into(),
        image: "the-image".into(),
        default_mode: Mode::ModelMesh,
        ..Options::default()
    };
    let base = manifests::all(&options);
    let variants: Vec<_> = SWITCHES
        .iter()
        .map(|switch| (switch.1, switched(&options, switch)))
        .collect();
    let mut text = String::new();
    for object in base
        .iter()
        .filter(|object| !is(Kind::Definition)(object) && !is(Kind::Namespace)(object))
    {
        let changes = SWITCHES
            .iter()
            .zip(&variants)
            .filter(|(_, (_, changed))| counterpart(object, changed) != Some(object));
        text += &branches(
            object,
            &options,
            &Vec::from_iter(changes.map(|(switch, _)| switch)),
        );
    }
    files.insert("helm/usher/templates/usher.yaml".into(), text);
    let mut values = json!({"image": DEFAULT_IMAGE, "defaultMode": Mode::Standard.as_str()});
    for (switch, (value, changed)) in SWITCHES.iter().zip(&variants) {
        let added: String = changed
            .iter()
            .filter(|object| counterpart(object, &base).is_none())
            .map(template)
            .collect();
        files.insert(
            format!("helm/usher/templates/{}.yaml", switch.0),
            format!("{{{{- if .Values.{value} }}}}\n{added}{{{{- end }}}}\n"),
        );
        values.set(value, false);
    }
    let version = env!("CARGO_PKG_VERSION");
    let about = json!({
        "apiVersion": "v2",
        "name": NAME,
        "description": env!("CARGO_PKG_DESCRIPTION"),
        "version": version,
        "appVersion": version,
    });
    files.insert("helm/usher/Chart.yaml".into(), to_yaml([&about]));
    files.insert("helm/usher/values.yaml".into(), to_yaml([&values]));
    files.insert(
        "helm/usher/crds/crds.yaml".into(),
        compact(
            manifests::all(&Options::default())
                .iter()
                .filter(is(Kind::Definition)),
        ),
    );
}

/// The object under each setting of the switches that change it.
fn branches(object: &Value, options: &Options, switches: &[&Switch]) -> String {
    let Some((switch, rest)) = switches.split_first() else {
        return counterpart(object, &manifests::all(options))
            .map(template)
            .unwrap_or_default();
    };
    let mut on = options.clone();
    switch.2(&mut on);
    let [then, otherwise] = [&on, options].map(|options| branches(object, options, rest));
    format!(
        "{{{{- if .Values.{} }}}}\n{then}{{{{- else }}}}\n{otherwise}{{{{- end }}}}\n",
        switch.1
    )
}

fn template(object: &Value) -> String {
    let text = to_yaml([object])
        .replace("{{", "{{ `{{` }}")
        .replace(": the-home\n", ": {{ .Release.Namespace | quote }}\n");
    let text = text
        .replace("the-home", "{{ .Release.Namespace }}")
        .replace("the-image", "{{ .Values.image | quote }}");
    text.replace("ModelMesh", "{{ .Values.defaultMode }}")
}
