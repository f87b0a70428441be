//! `usher render`.

use super::{
    files::Files,
    flags,
    output::{counted, print, remark, wants_colour},
};
use crate::{
    config::Config,
    facts::given::Given,
    inject,
    json::Json,
    kinds::{self, mesh::model::is_model, trained_model::view::TrainedModel},
    manifest::to_yaml,
    object::{FieldPath, Findings, Kind, Mode, Obstacle, keys},
    offline::{Input, mermaid, report, simulate},
    plan::Context,
    text::printable_json,
};
use serde_json::{Value, json};
use std::{collections::BTreeMap, io::Write, process::ExitCode, sync::Arc};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
    Mermaid,
}

#[derive(clap::Args)]
pub struct Render {
    #[command(flatten)]
    files: Files,

    /// Print each workload's pod as it leaves admission, in place of the children
    #[arg(long)]
    pods: bool,

    /// The mode of the objects that name none [default: the config's, else Standard]
    #[arg(long, value_parser = flags::mode)]
    mode: Option<Mode>,

    /// mermaid draws the path of a request
    #[arg(long, short = 'o', alias = "output", default_value = "yaml")]
    format: Format,
}

struct Admitted<'a> {
    input: &'a Input,
    object: Value,
    findings: Findings,
}

impl Admitted<'_> {
    fn is(&self, kind: Kind) -> bool {
        self.input.kind == Some(kind) && !self.findings.refuses()
    }

    fn fail(&mut self, obstacle: Obstacle) {
        self.findings.escalate(obstacle.path, obstacle.message);
    }
}

impl Render {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (mut inputs, whole) = self.files.read("default");
        inputs.mesh |= self.mode == Some(Mode::ModelMesh);
        let config = inputs.own_config(self.mode);
        let mut facts = inputs.facts();
        let admit = |input| {
            let (object, findings) = Input::admit(input, None, &config, &facts);
            Admitted {
                input,
                object,
                findings,
            }
        };
        let mut all: Vec<Admitted<'_>> = inputs
            .objects
            .iter()
            .filter(|input| input.is_checked())
            .map(admit)
            .collect();
        let output = match self.format {
            Format::Mermaid => mermaid::chart(
                all.iter()
                    .filter(|admitted| !admitted.findings.refuses())
                    .map(|admitted| &admitted.object),
            ),
            Format::Yaml => to_yaml(&self.objects(&mut all, &config, &mut facts)),
            Format::Json => printable_json(&json!({
                "apiVersion": "v1",
                "kind": "List",
                "items": self.objects(&mut all, &config, &mut facts),
            })),
        };
        let diagnostics = inputs.diagnose(
            all.iter()
                .map(|admitted| (admitted.input, &admitted.findings)),
        );
        let _ = write!(
            std::io::stderr(),
            "{}",
            report::text(
                &diagnostics,
                &inputs.files,
                wants_colour(&std::io::stderr())
            )
        );
        if all.is_empty() && inputs.unreadable.is_empty() {
            remark("usher: the inputs hold none of KServe's objects");
        }
        if let skipped @ 1.. = inputs
            .objects
            .iter()
            .filter(|input| input.kind.is_none() && !input.is_checked())
            .count()
        {
            remark(&format!(
                "usher: skipped {} of other kinds",
                counted(skipped, "document")
            ));
        }
        if !inputs.mesh && all.iter().any(|admitted| is_model(&admitted.object)) {
            remark(
                "usher: services in ModelMesh mode are left to the mesh; --modelmesh renders \
                 that too",
            );
        }
        print(&output)?;
        let refused =
            !inputs.unreadable.is_empty() || all.iter().any(|admitted| admitted.findings.refuses());
        Ok(ExitCode::from(if whole { u8::from(refused) } else { 2 }))
    }

    /// What ModelMesh would keep in each namespace that has a model. The runtimes that none of them
    /// needs are left out.
    fn meshes(&self, all: &mut [Admitted<'_>], cx: Context<'_>) -> Vec<Value> {
        let mut namespaces: BTreeMap<String, Vec<&mut Admitted<'_>>> = BTreeMap::new();
        let models = all.iter_mut().filter(|admitted| {
            (admitted.is(Kind::Predictor) || admitted.is(Kind::InferenceService))
                && is_model(&admitted.object)
        });
        for model in models.filter(|_| cx.config.site.mesh.is_some()) {
            namespaces
                .entry(model.object.namespace().into())
                .or_default()
                .push(model);
        }
        let mut objects = Vec::new();
        for (namespace, mut models) in namespaces {
            for child in simulate::mesh(
                &namespace,
                models.iter_mut().map(|model| &mut model.object).collect(),
                cx,
            ) {
                match self.shown(child, cx) {
                    Ok(shown) => objects.extend(shown),
                    Err(fault) => {
                        let message =
                            format!("a pod of its namespace's mesh would be refused: {fault}");
                        let obstacle = Obstacle::new(fault.reason, FieldPath::new("spec"), message);
                        models
                            .iter_mut()
                            .for_each(|model| model.fail(obstacle.clone()));
                    }
                }
            }
        }
        objects
    }

    /// What is printed for a child: itself, or with `--pods` its pods, if it has any.
    fn shown(&self, child: Value, cx: Context<'_>) -> Result<Vec<Value>, Obstacle> {
        let mut shown = match self.pods {
            true => simulate::pods(&child, cx)?,
            false => vec![child],
        };
        for object in &mut shown {
            if inject::conceal(object) {
                remark(&format!(
                    "usher: {} gets HTTP headers from a Secret, which are shown as (hidden)",
                    object.name()
                ));
            }
        }
        Ok(shown)
    }

    /// The services first, since a graph needs their addresses.
    fn objects(&self, all: &mut [Admitted<'_>], config: &Config, facts: &mut Given) -> Vec<Value> {
        let mut models: BTreeMap<(String, String), Vec<Value>> = BTreeMap::new();
        for model in all
            .iter()
            .filter(|admitted| admitted.is(Kind::TrainedModel))
            .map(|admitted| &admitted.object)
        {
            models
                .entry((
                    model.namespace().into(),
                    TrainedModel::of(model)
                        .spec()
                        .inference_service()
                        .text()
                        .into(),
                ))
                .or_default()
                .push(model.clone());
        }
        let mut objects = self.meshes(all, Context { config, facts });
        let mut bundles = std::collections::BTreeSet::new();
        for (kind, _) in kinds::parents(config.site.features()) {
            for admitted in all.iter_mut().filter(|admitted| admitted.is(kind)) {
                let (mut plan, _) =
                    simulate::until_ready(kind, &mut admitted.object, Context { config, facts });
                plan.obstacle
                    .take()
                    .into_iter()
                    .for_each(|obstacle| admitted.fail(obstacle));
                let own = models
                    .get(&(
                        admitted.object.namespace().into(),
                        admitted.object.name().into(),
                    ))
                    .map_or(&[][..], Vec::as_slice);
                for child in simulate::objects(plan, &admitted.object, own) {
                    if child.name() == keys::GLOBAL_CA_BUNDLE
                        && !bundles.insert(child.namespace().to_owned())
                    {
                        continue;
                    }
                    match self.shown(child, Context { config, facts }) {
                        Ok(shown) => objects.extend(shown),
                        Err(obstacle) => admitted.fail(obstacle),
                    }
                }
                facts.replace(kind, Arc::new(admitted.object.clone()));
            }
        }
        objects
    }
}
