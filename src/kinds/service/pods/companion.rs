//! A transformer or an explainer: a container that is told where the predictor is.

use super::{
    annotations::mesh_address,
    oddities::FLAG_REPEATED,
    resolver::{Resolver, invalid, pod_of},
};
use crate::{
    json::{Json, without},
    object::{
        Mode, Obstacle,
        container::ContainerJson,
        keys,
        service::{self, Component, MODEL_FIELDS, Role},
        view::{Art, Container},
    },
    workload::Workload,
};
use serde_json::Value;

/// The values that a transformer or an explainer gets as flags, such as the predictor's host.
struct Directions<'a> {
    service: &'a str,
    host: String,
    protocol: Option<&'a str>,
    workers: Option<String>,
}

impl<'a> Resolver<'a> {
    pub fn companion(&mut self, component: Component<'_>) -> Result<Workload, Obstacle> {
        let annotations = self.annotations(component)?;
        let directions = self.directions(component)?;
        let mut pod = pod_of(component.spec);
        let is_art = component.server().is_set();
        if is_art {
            pod.set("containers", [self.art(component, &directions)?]);
        }
        let Some(container) = pod.each("containers").first_mut() else {
            return Err(invalid(
                component.path().field("containers"),
                "needs a container",
            ));
        };
        if !is_art {
            self.add_flags(component, container, &directions);
        }
        if component.role == Role::Transformer {
            container.set_env("INFERENCE_SERVICE_NAME", directions.service);
        }
        let mut workload =
            self.add_metadata(component, pod, &annotations, &Value::Null, &Value::Null)?;
        self.finish(component, &mut workload)?;
        Ok(workload)
    }

    fn directions(&self, component: Component<'_>) -> Result<Directions<'a>, Obstacle> {
        let service = self.service.name();
        let (host, protocol) =
            if component.role == Role::Transformer && self.mode == Mode::ModelMesh {
                let (host, protocol) = mesh_address(self.service)?;
                (host, Some(protocol))
            } else {
                let predictor = service::predictor(self.service.json());
                let predictor = self.naming.workload(predictor, service);
                (format!("{predictor}.{}", self.service.namespace()), None)
            };
        let workers = component.view().container_concurrency().get();
        Ok(Directions {
            service,
            host,
            protocol,
            workers: workers.map(|workers| workers.to_string()),
        })
    }

    fn add_flags(
        &mut self,
        component: Component<'_>,
        container: &mut Value,
        directions: &Directions<'_>,
    ) {
        let flags = [
            ("--protocol", directions.protocol),
            ("--model_name", Some(directions.service)),
            ("--predictor_host", Some(&directions.host)),
            ("--http_port", Some("8080")),
            ("--workers", directions.workers.as_deref()),
        ];
        for (flag, value) in flags {
            let given = container.has_flag(flag);
            let forced = flag == "--http_port" && component.role == Role::Explainer;
            if given && forced && Container::of(container).flag(flag) != value {
                let at = component.path().field("containers").index(0).field("args");
                let message =
                    "--http_port 8080 is always added after these; remove yours and listen on 8080";
                self.out.oddities.report(FLAG_REPEATED, at, message);
            }
            if let Some(value) = value
                && (!given || forced)
            {
                container.list("args").extend([flag.into(), value.into()]);
            }
        }
    }

    fn art(
        &mut self,
        component: Component<'_>,
        directions: &Directions<'_>,
    ) -> Result<Value, Obstacle> {
        let art = Art::of(component.server());
        let unless_given =
            |flag, value: Option<_>| (flag, if art.has_flag(flag) { None } else { value });
        let flags = [
            ("--model_name", Some(directions.service)),
            ("--http_port", Some("8080")),
            unless_given("--predictor_host", Some(directions.host.as_str())),
            unless_given("--workers", directions.workers.as_deref()),
            (
                "--storage_uri",
                component.storage_uri().map(|_| keys::MODEL_DIR),
            ),
            ("--adversary_type", Some(art.r#type().text())),
        ];
        let mut args: Vec<Value> = Vec::new();
        for (flag, value) in flags {
            if let Some(value) = value {
                args.extend([flag.into(), value.into()]);
            }
        }
        for (key, value) in art.config().iter() {
            args.extend([format!("--{key}").into(), value.json().clone()]);
        }
        let own = art.args().json().items();
        if !own.is_empty() {
            let at = component.path().field("art").field("args");
            let message = "are passed twice, as KServe passes them; use config to pass a flag once";
            self.out.oddities.report(FLAG_REPEATED, at, message);
        }
        args.extend([own, own].concat());

        let mut container = without(art.json(), MODEL_FIELDS);
        if art.image().is_missing() {
            let config = &self.cx.config.explainers.get()?.art;
            let version = art
                .runtime_version()
                .get()
                .unwrap_or(&config.default_image_version);
            container.set("image", format!("{}:{version}", config.image));
        }
        container.set("name", keys::MODEL_CONTAINER);
        container.set("args", args);
        Ok(container)
    }
}
