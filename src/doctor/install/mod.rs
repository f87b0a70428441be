//! The checks of an install, whether usher's own or one that it took over.

mod config;
mod doctor;
mod entrance;
mod hooks;
mod manager;
mod permissions;

use super::report::{Check, Report};
use crate::{
    cluster::{self, Client, discovery},
    config::features::Features,
    install::{InstallError, Step},
};
use doctor::Doctor;

pub async fn examine(client: &Client, home: &str) -> Result<Vec<Check>, InstallError> {
    let kinds = [
        cluster::FOR_ADMISSION,
        &cluster::for_reconciling(Features::ALL),
    ]
    .concat();
    let mut doctor = Doctor {
        client,
        served: discovery::served(client, &kinds)
            .await
            .to("reach the cluster")?,
        report: Report::default(),
    };
    let manager = doctor.manager(home).await?;
    doctor.definitions(&manager);
    doctor.permissions(&manager).await?;
    doctor.config(&manager).await?;
    doctor.hooks(&manager).await?;
    if manager.features.mesh {
        doctor.mesh(&manager).await?;
    }
    Ok(doctor.report.0)
}
