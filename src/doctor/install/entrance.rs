//! Whether the IngressClass or the Gateway that the config names exists.

use super::doctor::Doctor;
use crate::{
    config::Config, doctor::report::Outcome, install::describe, json::Json,
    kinds::service::routes::entrance::Entrance, object::Mode,
};
use serde_json::Value;

impl Doctor<'_> {
    pub async fn entrance(&mut self, config: &Config) {
        if config.ingress.get().is_ok_and(|it| !it.publishes_unasked()) {
            let state =
                "only services that ask are published, until ingress.ingressDomain is chosen";
            return self.report.conclude("routes", state.to_owned());
        }
        let Some(entrance) = config.ingress.get().ok().and_then(Entrance::of) else {
            return;
        };
        let Ok(all) = self.client.all(entrance.kind, "", "").await else {
            let problem = format!("you may not list {}", entrance.kind.resource());
            return self.report.note(
                "routes",
                Outcome::Warn,
                problem,
                "run this as a user who may",
            );
        };
        let is_it =
            |one: &&Value| one.namespace() == entrance.namespace && one.name() == entrance.name;
        if let Some(found) = all.iter().find(is_it) {
            return self.report.conclude(
                "routes",
                format!("{} exists", describe(entrance.kind, found)),
            );
        }
        let set = format!(
            "set {} in the config, or with --set config.{0}=NAME",
            entrance.key
        );
        // A cluster with no IngressClass or Gateway at all may be meant to be reached only from
        // inside, so that only warns.
        let is_used = config
            .mode_of(&Value::Null)
            .is_ok_and(|mode| mode == Mode::Standard);
        let (outcome, fix) = match all.first() {
            Some(other) if is_used => (
                Outcome::Fail,
                format!("there is the {}; {set}", describe(entrance.kind, other)),
            ),
            Some(_) => (Outcome::Warn, format!("for Standard mode, {set}")),
            None => (
                Outcome::Warn,
                format!(
                    "install a controller with such a {}, and {set}",
                    entrance.kind
                ),
            ),
        };
        self.report.note("routes", outcome, entrance.absence(), fix);
    }
}
