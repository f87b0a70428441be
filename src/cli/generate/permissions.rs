//! The page that gives the reason for each of usher's rights.

use crate::{
    config::features::Reach,
    install::manifests::grants::{self, Grant},
};

const HEAD: &str = "\
# Permissions

These are all the rights of usher's ServiceAccount. `usher doctor` checks an install against them, and
[What is missing](missing.md) says what still works without one.

Whoever can run code as this account can read any Secret whose name they know, and start any pod, in
the namespaces that usher serves. [Namespace scope](install.md#namespace-scope) limits those.
";

const PEOPLE: &str = "
## For people

Kubernetes' `admin` and `edit` roles gain every verb on InferenceServices, InferenceGraphs,
TrainedModels, ServingRuntimes and Predictors, and `view` gains `get`, `list` and `watch`. After a
takeover, `deploy/take-over/team-roles.yaml` adds the same.

After `helm uninstall`, the account `usher-uninstall` may get, list and patch InferenceServices and
TrainedModels for as long as its Job runs.
";

pub fn page() -> String {
    let mut for_certificates = vec![grants::FOR_OWN_CERTIFICATES];
    for_certificates.extend(grants::for_registrations());
    let in_namespace_scope = [
        grants::IN_NAMESPACE_SCOPE[0],
        grants::IN_NAMESPACE_SCOPE[1],
        grants::FOR_MESH_IN_NAMESPACE_SCOPE,
    ];
    let parts: [(&str, &[Grant]); 5] = [
        (
            "Cluster-wide, or in each watched namespace",
            &grants::for_serving(Reach::Cluster),
        ),
        ("With ModelMesh, in the same places", &grants::for_mesh()),
        ("In usher's namespace", &grants::AT_HOME),
        ("There too, in namespace scope", &in_namespace_scope),
        ("Without cert-manager", &for_certificates),
    ];
    let mut page = HEAD.to_owned();
    for (title, all) in parts {
        page += &format!(
            "\n## {title}\n\n| Group | Resource | Verbs | Why |\n| --- | --- | --- | --- |\n"
        );
        page.extend(all.iter().map(row));
    }
    page + PEOPLE
}

fn row(grant: &Grant) -> String {
    let only = match grant.name {
        "" => String::new(),
        name => format!(", only `{name}`"),
    };
    let (group, verbs) = (grant.kind.group(), grant.verbs.join(", "));
    format!(
        "| {group} | `{}`{only} | {verbs} | {} |\n",
        grant.resource(),
        grant.why
    )
}
