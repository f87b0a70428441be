//! Checks the services in a team's namespace, which is a namespace that usher is not installed in.

use super::{
    fleet::Fleet,
    report::{Check, Outcome, Report},
};
use crate::{
    certificates::names::NAME,
    cluster::{ApiError, Client, Target},
    install::{InstallError, Step, take_over},
    json::Json,
    object::{Kind, keys},
    plan::standing::Stage,
};

const MOST_NAMED: usize = 20;

/// Returns where usher is installed, or `None` if that is in `namespace`. It also returns `None` if
/// there is no install anywhere, since the user evidently expects an install in `namespace`.
pub async fn home_elsewhere(
    client: &Client,
    namespace: &str,
) -> Result<Option<String>, InstallError> {
    let signs = [
        (Kind::ConfigMap, keys::CONFIG_MAP),
        (Kind::Deployment, NAME),
        (Kind::Deployment, take_over::MANAGER),
    ];
    for (kind, name) in signs {
        let found = match client.get(Target::new(kind, namespace, name)).await {
            Err(ApiError::Forbidden(_)) => None,
            outcome => outcome.to("look for an install")?,
        };
        if found.is_some() {
            return Ok(None);
        }
    }
    let query = format!("fieldSelector=metadata.name%3D{}", keys::CONFIG_MAP);
    match client.all(Kind::ConfigMap, "", &query).await {
        Err(ApiError::Forbidden(_)) => Ok(Some("another namespace".to_owned())),
        outcome => {
            let configs = outcome.to("look for an install")?;
            let homes = Vec::from_iter(configs.iter().map(Json::namespace));
            Ok((!homes.is_empty()).then(|| homes.join(" and ")))
        }
    }
}

pub async fn examine(
    client: &Client,
    namespace: &str,
    home: &str,
) -> Result<Vec<Check>, InstallError> {
    let mut report = Report::default();
    let message = format!("the install is in {home}, so only the services here are checked");
    report.conclude("scope", message);
    let fleet = Fleet::read(client, namespace).await?;
    let broken = Vec::from_iter(fleet.lines.iter().filter(|line| line.is_broken));
    for line in broken.iter().take(MOST_NAMED) {
        let outcome = match line.rollout {
            Stage::Failed => Outcome::Fail,
            _ => Outcome::Warn,
        };
        let cause = line.message.replace('\n', " ");
        let message = format!("{} {}: {}: {cause}", line.kind, line.name, line.reason);
        let fix = format!("see usher doctor -n {namespace} {}", line.name);
        report.note("services", outcome, message, fix);
    }
    if broken.len() > MOST_NAMED {
        let message = format!("{} more need attention", broken.len() - MOST_NAMED);
        let fix = format!("see usher status -n {namespace}");
        report.note("services", Outcome::Warn, message, fix);
    }
    let message = format!(
        "nothing is broken among {} in {namespace}",
        fleet.lines.len()
    );
    report.conclude("services", message);
    Ok(report.0)
}
