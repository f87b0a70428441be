//! Finds the presets and the configs that a service is made from.

use super::{convert, layer, view::Llm};
use crate::{
    json::size::{Budget, Size},
    object::{FieldPath, Kind, Obstacle, outline, reasons},
    plan::Context,
    text::quoted,
};
use serde_json::{Value, json};
use std::sync::Arc;

/// The most `baseRefs` that one service may have. Each is read and merged at every reconcile.
pub const MOST_BASE_REFS: usize = 64;

pub struct Found {
    pub spec: Value,
    /// The config's entry in the service's `status.appliedConfigs`.
    pub reference: Value,
    /// Whether the config is in usher's own namespace, where only administrators write.
    pub is_at_home: bool,
}

pub struct Finder<'a> {
    pub service: Llm<'a>,
    pub cx: Context<'a>,
    /// Whether to pass over the configs in the service's own namespace.
    pub only_at_home: bool,
    /// The service's size budget. Each config's size is deducted before the config is copied, since
    /// a service may name the same config many times.
    pub budget: Budget,
}

impl<'a> Finder<'a> {
    pub fn new(service: Llm<'a>, cx: Context<'a>) -> Finder<'a> {
        Finder {
            service,
            cx,
            only_at_home: false,
            budget: Budget::new(Size::RENDERED),
        }
    }

    /// Looks up a config in the service's namespace, and then in usher's. That order lets a team
    /// put a config of its own in a preset's place.
    fn find(&mut self, name: &str, source: &str) -> Result<Option<Found>, Obstacle> {
        self.budget.check()?;
        let home = &*self.cx.config.site.home;
        let own = (!self.only_at_home).then_some(self.service.namespace());
        for namespace in own.into_iter().chain([home]) {
            let config = self.cx.facts.object(Kind::LlmConfig, namespace, name);
            let Some(config) = config.certain()?.map(Arc::as_ref) else {
                continue;
            };
            if let Some(obstacle) = outline::obstacle(config) {
                let message = format!("needs the config {name}, which {}", obstacle.message);
                return Err(Obstacle::new(
                    obstacle.reason,
                    FieldPath::new("spec"),
                    message,
                ));
            }
            self.budget.spend(Size::of(Llm::of(config).spec().json()))?;
            return Ok(Some(Found {
                spec: layer::of(Llm::of(&convert::to_stored(config)).spec().json()),
                reference: json!({"name": name, "namespace": namespace, "source": source}),
                is_at_home: namespace == home,
            }));
        }
        Ok(None)
    }

    /// Returns, for each entry of `baseRefs`, the LLMInferenceServiceConfig or the obstacle to
    /// reading it. Fails as a whole if there are too many entries.
    pub fn bases(&mut self) -> Result<Vec<Result<Found, Obstacle>>, Vec<Obstacle>> {
        let Finder { service, cx, .. } = *self;
        let references = service.spec().base_refs();
        if references.len() > MOST_BASE_REFS {
            let message = format!("has more than {MOST_BASE_REFS} entries; combine some configs");
            let path = references.path_within(service.json());
            return Err(vec![Obstacle::new(reasons::TOO_LARGE, path, message)]);
        }
        let each = references.iter().map(|reference| {
            let name = reference.name().text();
            self.find(name, "UserRef")?.ok_or_else(|| {
                let message = format!(
                    "there is no LLMInferenceServiceConfig {} in this namespace or in {}; create it",
                    quoted(name),
                    cx.config.site.home
                );
                let path = reference.path_within(service.json());
                Obstacle::new(reasons::CONFIG_NOT_FOUND, path, message)
            })
        });
        Ok(each.collect())
    }

    pub fn preset(&mut self, name: &str) -> Result<Found, Obstacle> {
        self.find(name, "Preset")?.ok_or_else(|| {
            let way_out = if name.ends_with("-pipeline-parallel") {
                "KServe ships none for pipeline parallelism, so write one of that name"
            } else {
                "usher carries no presets, so install KServe's, or add them to the files"
            };
            let message = format!(
                "needs the preset {}, and no such LLMInferenceServiceConfig is in this namespace or \
                 in {}; {way_out}",
                quoted(name),
                self.cx.config.site.home
            );
            Obstacle::new(reasons::CONFIG_NOT_FOUND, FieldPath::new("spec"), message)
        })
    }
}
