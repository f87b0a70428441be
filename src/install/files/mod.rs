//! The files under `deploy/` that are made from the installer's own manifests, so that they cannot
//! drift.

mod chart;
mod kustomize;
mod text;

use super::{
    manifests::{options::Options, roles, team_roles},
    session::MARK,
    take_over,
};
use crate::json::Json;
use std::collections::BTreeMap;

/// Returns the text of each generated file, by its path below `deploy/`.
pub fn all() -> BTreeMap<String, String> {
    let options = Options::default();
    let budgets = roles::for_budgets(take_over::MANAGER, &options.home);
    let mut teams = team_roles::all(&options);
    // No install makes these roles, so they lose the label by which an uninstall finds its own.
    for role in &mut teams {
        role.at("metadata").at("labels").unset(MARK);
    }
    let after_takeover = [
        (
            "take-over/disruption-budgets.yaml".into(),
            text::yaml(&budgets),
        ),
        ("take-over/team-roles.yaml".into(), text::yaml(&teams)),
    ];
    kustomize::files()
        .into_iter()
        .chain(chart::files())
        .chain(after_takeover)
        .collect()
}
