//! The checks of an install, whether usher's own or one that it took over.

mod config;
mod doctor;
mod entrance;
mod hooks;
mod llm;
mod manager;
mod permissions;

use super::report::{Check, Report};
use crate::{
    cluster::{self, Client, discovery},
    config::features::{Feature, Features},
    install::{InstallError, Step},
    json::Json,
    object::Kind,
};
use doctor::{Doctor, Manager};

pub async fn examine(client: &Client, home: &str) -> Result<Vec<Check>, InstallError> {
    let mut kinds = Vec::new();
    for features in [Features::INSTALLED, Features::LLM] {
        kinds.extend(cluster::for_admission(features));
        kinds.extend(cluster::for_reconciling(features));
    }
    let mut doctor = Doctor {
        client,
        served: discovery::served(client, &kinds)
            .await
            .to("reach the cluster")?,
        report: Report::default(),
    };
    let serves_llm = doctor.served.get(&Kind::LlmService) == Some(&true);
    let second = if serves_llm {
        doctor.llm_deployment(home).await?
    } else {
        None
    };
    let manager = match &second {
        // KServe's second controller may be installed without the first.
        Some(alone) if doctor.lacks(Kind::InferenceService) => Manager {
            home: alone.namespace().to_owned(),
            account: String::new(),
            namespaces: Vec::new(),
            features: Features::LLM,
        },
        _ => doctor.manager(home).await?,
    };
    if manager.features.has(Feature::Main) {
        doctor.definitions(&manager);
        doctor.permissions(&manager).await?;
    }
    doctor.config(&manager).await?;
    if manager.features.has(Feature::Main) {
        doctor.hooks(&manager).await?;
    }
    if manager.features.mesh {
        doctor.mesh(&manager).await?;
    }
    if serves_llm {
        doctor.llm(second.as_ref(), &manager).await?;
    }
    Ok(doctor.report.0)
}
