//! Checks the config, and whether the cluster has what the config needs.

use super::doctor::{Doctor, Manager};
use crate::{
    cluster::Target,
    config::{
        Config, Site,
        features::Feature,
        mesh::{Mesh, MeshSite},
    },
    doctor::report::Outcome,
    install::{InstallError, Step},
    kinds::mesh::etcd,
    object::{Kind, Mode, keys, view::KeyValues},
};
use serde_json::Value;

impl Doctor<'_> {
    pub async fn config(&mut self, manager: &Manager) -> Result<(), InstallError> {
        let place = format!("{}/{}", manager.home, keys::CONFIG_MAP);
        let edit = format!(
            "kubectl -n {} edit configmap {}",
            manager.home,
            keys::CONFIG_MAP
        );
        let Some(map) = self
            .client
            .get(Target::new(
                Kind::ConfigMap,
                &manager.home,
                keys::CONFIG_MAP,
            ))
            .await
            .to("read the config")?
        else {
            self.report.note(
                "config",
                Outcome::Fail,
                format!("the ConfigMap {place} does not exist"),
                "run usher install, or restore it",
            );
            return Ok(());
        };
        let config = Config::load(KeyValues::of(&map).data().json(), Site::default(), None);
        for fault in &config.faults {
            self.report.note(
                "config",
                Outcome::Fail,
                format!("the key {} cannot be used: {}", fault.key, fault.problem),
                &edit,
            );
        }
        self.report
            .conclude("config", format!("every section of {place} is sound"));
        if manager.features.has(Feature::Main) {
            self.mode(&config, &edit);
            self.entrance(&config).await;
            self.rollouts(&config, &edit);
        }
        Ok(())
    }

    fn rollouts(&mut self, config: &Config, edit: &str) {
        if config
            .usher
            .get()
            .is_ok_and(|it| it.safe_rollouts.is_none())
        {
            let message =
                "safe roll-outs are off, so a roll-out in Standard mode may drop requests";
            let fix = format!(
                r#"add the key usher: '{{"safeRollouts": true}}', which restarts nothing: {edit}"#
            );
            self.report
                .note("rollouts", Outcome::Warn, message.into(), fix);
        }
    }

    /// Checks that the cluster has the APIs that the default mode and the routes need. `edit` is
    /// the command that opens the config.
    fn mode(&mut self, config: &Config, edit: &str) {
        let Ok(mode) = config.mode_of(&Value::Null) else {
            return;
        };
        let ingress = config.ingress.get().ok();
        if mode == Mode::Knative && self.lacks(Kind::KnativeService) {
            let fix = format!(
                "install Knative Serving, or set deploy.defaultDeploymentMode to Standard: {edit}"
            );
            self.report.note(
                "mode",
                Outcome::Fail,
                "the default mode is Knative, but Knative Serving is not installed".into(),
                fix,
            );
        } else if mode == Mode::Knative
            && self.lacks(Kind::VirtualService)
            && ingress.is_some_and(|ingress| !ingress.disable_istio_virtual_host)
        {
            self.report.note(
                "mode",
                Outcome::Warn,
                "Istio is not installed, so services get no host of their own".into(),
                format!("set ingress.disableIstioVirtualHost: {edit}"),
            );
        }
        if ingress.is_some_and(|ingress| ingress.enable_gateway_api) && self.lacks(Kind::HttpRoute)
        {
            self.report.note(
                "mode",
                Outcome::Fail,
                "the config asks for HTTPRoutes, which are not served".into(),
                format!("install the Gateway API, or unset ingress.enableGatewayApi: {edit}"),
            );
        }
        self.report.conclude(
            "mode",
            format!("the default mode, {mode}, has what it needs"),
        );
    }

    pub async fn mesh(&mut self, manager: &Manager) -> Result<(), InstallError> {
        let client = self.client;
        let home = &manager.home;
        let read = async |kind, name: &str| {
            client
                .get(Target::new(kind, home, name))
                .await
                .to(format!("read the {kind} {name}"))
        };
        let defaults = read(Kind::ConfigMap, keys::MESH_DEFAULTS_MAP).await?;
        let user = read(Kind::ConfigMap, keys::MESH_CONFIG_MAP).await?;
        let outcome = match Mesh::load(&MeshSite::default(), defaults.as_ref(), user.as_ref()) {
            Err(problem) => Err((
                problem,
                format!("kubectl -n {home} edit configmap {}", keys::MESH_CONFIG_MAP),
            )),
            Ok(mesh) => {
                let secret = read(Kind::Secret, &mesh.etcd_secret).await?.ok_or(format!(
                    "the Secret {home}/{} does not exist",
                    mesh.etcd_secret
                ));
                let example = r#"{"endpoints": "http://HOST:2379"}"#;
                let fix = format!(
                    "kubectl -n {home} create secret generic {} --from-literal={}='{example}'",
                    mesh.etcd_secret,
                    etcd::KEY
                );
                secret
                    .and_then(|secret| etcd::Connection::read(&secret))
                    .map_err(|problem| (problem, fix))
            }
        };
        if let Err((problem, fix)) = outcome {
            self.report.note("modelmesh", Outcome::Fail, problem, fix);
        }
        self.report.conclude(
            "modelmesh",
            "its config and its etcd secret are sound".into(),
        );
        Ok(())
    }
}
