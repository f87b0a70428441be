//! Checks the manager that reconciles LLMInferenceServices, in a cluster that serves that kind.

use super::doctor::{Doctor, Manager};
use crate::{
    config::{
        features::Features,
        llm::{LlmSite, PREFIX_VARIABLE},
    },
    controller::lease::{self, Holder},
    doctor::{report::Outcome, service::visible},
    install::{
        InstallError, describe,
        take_over::{self, Controller},
    },
    json::Json,
    kinds::llm::presets,
    object::{Kind, view::Deployment},
};
use serde_json::Value;

impl Doctor<'_> {
    /// Returns the Deployment of KServe's controller for LLMInferenceService, whichever program
    /// runs in it. A Deployment in `home` is preferred.
    pub async fn llm_deployment(&self, home: &str) -> Result<Option<Value>, InstallError> {
        let all = take_over::deployments(self.client, Controller::Llm, "").await?;
        Ok(all.into_iter().min_by_key(|it| it.namespace() != home))
    }

    /// Checks the work on LLMInferenceServices. `own` is the Deployment of KServe's controller for
    /// them, and `main` the manager for the other kinds, which may do this work too.
    pub async fn llm(&mut self, own: Option<&Value>, main: &Manager) -> Result<(), InstallError> {
        let home = own.map_or(&*main.home, Json::namespace);
        let leader = Holder::read(self.client, home, lease::LLM_NAME).await;
        let is_leading = leader.is_ok_and(|it| it.is_some_and(|it| it.is_usher));
        let taken = own.filter(|deployment| take_over::is_taken(deployment));
        if taken.is_none() && !is_leading {
            self.llm_by_another(own);
            return Ok(());
        }
        let pod = Deployment::of(taken.unwrap_or(&Value::Null)).pod();
        if let Some(deployment) = taken {
            self.availability("llm", deployment);
        }
        self.leader("llm-leader", home, Controller::Llm).await;
        let account = pod.service_account_name().filled().unwrap_or("default");
        let manager = Manager {
            home: home.to_owned(),
            account: taken.map_or(&*main.account, |_| account).to_owned(),
            namespaces: taken.map_or_else(|| main.namespaces.clone(), |_| Vec::new()),
            features: Features::LLM,
        };
        self.permissions(&manager).await?;
        self.hooks(&manager).await?;
        let prefix = pod
            .containers()
            .iter()
            .find_map(|it| it.variable(PREFIX_VARIABLE));
        let mut site = LlmSite::default();
        site.preset_prefix = prefix.map_or(site.preset_prefix, str::to_owned);
        self.presets(home, &site).await
    }

    fn llm_by_another(&mut self, deployment: Option<&Value>) {
        let Some(deployment) = deployment else {
            let problem = "LLMInferenceService is served, and no controller for it was found";
            let fix = "install it from KServe's release, and run usher install --take-over --llm";
            return self.report.note("llm", Outcome::Warn, problem.into(), fix);
        };
        let message = format!(
            "{} runs {}; usher install --take-over --llm replaces that",
            describe(Kind::Deployment, deployment),
            take_over::image(deployment)
        );
        self.report.conclude("llm", message);
    }

    async fn presets(&mut self, home: &str, site: &LlmSite) -> Result<(), InstallError> {
        let configs = visible(self.client, Kind::LlmConfig, home, "").await?;
        let mut missing = Vec::from_iter(presets::shipped(site));
        missing.retain(|name| configs.iter().all(|config| config.name() != name));
        if !missing.is_empty() {
            let outcome = if configs.is_empty() {
                Outcome::Fail
            } else {
                Outcome::Warn
            };
            let problem = format!("{home} lacks the presets {}", missing.join(", "));
            let fix = "usher carries none; apply those of KServe's release";
            self.report.note("llm-presets", outcome, problem, fix);
        }
        self.report
            .conclude("llm-presets", format!("KServe's presets are in {home}"));
        Ok(())
    }
}
