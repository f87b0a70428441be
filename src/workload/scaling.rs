//! What scales a Deployment: an HPA, KEDA, or nothing.

use super::{collector::collected_metrics, hpa, keda, pods::Workload};
use crate::{
    json::Json,
    object::{
        FieldPath, Kind, Obstacle, Scaler, keys, options::Options, reasons, view::Deployment,
    },
    plan::{Context, Observed, child, drift},
    text::quoted,
};
use serde_json::Value;

pub fn scaler(workload: &Workload) -> Result<Scaler, Obstacle> {
    match Scaler::of(&workload.annotations) {
        // KEDA has nothing to scale on, and its CRD refuses an object without triggers.
        Ok(Scaler::Keda)
            if workload.settings().auto_scaling().is_missing()
                && workload.settings().max_replicas().is_missing() =>
        {
            Ok(Scaler::None)
        }
        Ok(scaler) => Ok(scaler),
        Err(class) => {
            let message = format!("{} is not {}", quoted(class), Scaler::CHOICES);
            Err(Obstacle::new(
                reasons::INVALID_ANNOTATION,
                FieldPath::annotation(keys::AUTOSCALER_CLASS),
                message,
            ))
        }
    }
}

/// Returns the replica count to set on the Deployment, or `None` if that is left to an autoscaler
/// or a person.
pub fn replicas(workload: &Workload, scaler: Scaler, observed: &Observed) -> Option<i64> {
    match scaler {
        Scaler::None => Some(workload.settings().min_replicas().get().unwrap_or(1)),
        // An HPA does nothing for a Deployment with no replicas. That is also how people pause one,
        // which is respected.
        Scaler::Hpa => {
            let idle = observed
                .get(Kind::Deployment, &workload.name)
                .filter(|live| Deployment::of(live).is_scaled_to_zero())?;
            let is_paused =
                observed.get(Kind::Hpa, &workload.name).is_some() && drift::is_scaled_by_hand(idle);
            (!is_paused).then(|| workload.bounds(1).0)
        }
        Scaler::Keda | Scaler::External => None,
    }
}

pub fn autoscaler(
    workload: &Workload,
    scaler: Scaler,
    labels: &Value,
    options: Options<'_>,
    cx: Context<'_>,
) -> Result<Option<(Kind, Value)>, Obstacle> {
    let owner = options.object();
    let (kind, spec) = match scaler {
        Scaler::Hpa => (Kind::Hpa, hpa::spec(workload, options, cx)?),
        Scaler::Keda => (
            Kind::ScaledObject,
            keda::spec(workload, owner.namespace(), cx)?,
        ),
        Scaler::External | Scaler::None => return Ok(None),
    };
    let mut object = child(kind, &workload.name, owner, labels, &workload.annotations);
    object.set("spec", spec);
    Ok(Some((kind, object)))
}

impl Workload {
    /// Returns the kinds from optional CRDs that the workload needs in Standard mode: KEDA's
    /// ScaledObject and the OpenTelemetryCollector.
    pub fn optional_kinds(&self) -> impl Iterator<Item = Kind> {
        let keda =
            (Scaler::of(&self.annotations) == Ok(Scaler::Keda)).then_some(Kind::ScaledObject);
        keda.into_iter()
            .chain((!collected_metrics(self).is_empty()).then_some(Kind::Collector))
    }
}
