//! `usher render`.

use super::{files::Files, print, remark, wants_colour};
use crate::{
    api::{Findings, Json, Kind, facts::Given, findings::Obstacle, keys, service::Mode},
    config::Config,
    manifest::to_yaml,
    mesh::model::is_model,
    offline::{Input, mermaid, report, simulate},
    render::Context,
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
    #[arg(long, value_parser = super::mode)]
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
        let (config, mut facts) = (inputs.own_config(self.mode), inputs.facts());
        let admit = |input| {
            let (object, findings) = Input::admit(input, None, &config, &facts);
            Admitted { input, object, findings }
        };
        let mut all: Vec<Admitted<'_>> = inputs.objects.iter().filter(|input| input.is_checked()).map(admit).collect();
        let output = match self.format {
            Format::Mermaid => mermaid::chart(
                all.iter().filter(|admitted| !admitted.findings.refuses()).map(|admitted| &admitted.object),
            ),
            Format::Yaml => to_yaml(&self.objects(&mut all, &config, &mut facts)),
            Format::Json => format!(
                "{:#}\n",
                json!({"apiVersion": "v1", "kind": "List", "items": self.objects(&mut all, &config, &mut facts)})
            ),
        };
        let diagnostics = inputs.diagnose(all.iter().map(|admitted| (admitted.input, &admitted.findings)));
        let _ = write!(
            std::io::stderr(),
            "{}",
            report::text(&diagnostics, &inputs.files, wants_colour(&std::io::stderr()))
        );
        if all.is_empty() && inputs.unreadable.is_empty() {
            remark("usher: the inputs hold none of KServe's objects");
        }
        if !inputs.mesh && all.iter().any(|admitted| is_model(&admitted.object)) {
            remark("usher: services in ModelMesh mode are left to the mesh; --modelmesh renders that too");
        }
        print(&output)?;
        let refused = !inputs.unreadable.is_empty() || all.iter().any(|admitted| admitted.findings.refuses());
        Ok(ExitCode::from(if whole { u8::from(refused) } else { 2 }))
    }

    /// What ModelMesh would keep in each namespace that has a model. The runtimes that none of them needs are left out.
    fn meshes(&self, all: &mut [Admitted<'_>], cx: Context<'_>) -> Vec<Value> {
        let mut namespaces: BTreeMap<String, Vec<&mut Value>> = BTreeMap::new();
        let models = all.iter_mut().filter(|admitted| {
            (admitted.is(Kind::Predictor) || admitted.is(Kind::InferenceService)) && is_model(&admitted.object)
        });
        for model in models.filter(|_| cx.config.site.mesh.is_some()) {
            namespaces.entry(model.object.namespace().into()).or_default().push(&mut model.object);
        }
        let children = namespaces.into_iter().flat_map(|(namespace, models)| simulate::mesh(&namespace, models, cx));
        children
            .filter_map(|child| if self.pods { simulate::pod(&child, cx.config, cx.facts)?.ok() } else { Some(child) })
            .collect()
    }

    /// The services first, since a graph needs their addresses.
    fn objects(&self, all: &mut [Admitted<'_>], config: &Config, facts: &mut Given) -> Vec<Value> {
        let mut models: BTreeMap<(String, String), Vec<Value>> = BTreeMap::new();
        for model in all.iter().filter(|admitted| admitted.is(Kind::TrainedModel)).map(|admitted| &admitted.object) {
            models
                .entry((model.namespace().into(), model["spec"]["inferenceService"].text().into()))
                .or_default()
                .push(model.clone());
        }
        let mut objects = self.meshes(all, Context { config, facts });
        let mut bundles = std::collections::BTreeSet::new();
        for kind in [Kind::InferenceService, Kind::InferenceGraph] {
            for admitted in all.iter_mut().filter(|admitted| admitted.is(kind)) {
                let mut plan = simulate::settle(kind, &mut admitted.object, Context { config, facts });
                plan.obstacle.take().into_iter().for_each(|obstacle| admitted.fail(obstacle));
                let own = models
                    .get(&(admitted.object.namespace().into(), admitted.object.name().into()))
                    .map_or(&[][..], Vec::as_slice);
                for child in simulate::objects(plan, &admitted.object, own) {
                    match self.pods.then(|| simulate::pod(&child, config, facts)) {
                        None if child.name() == keys::GLOBAL_CA_BUNDLE
                            && !bundles.insert(child.namespace().to_owned()) => {}
                        None => objects.push(child),
                        Some(Some(Ok(pod))) => objects.push(pod),
                        Some(Some(Err(obstacle))) => admitted.fail(obstacle),
                        Some(None) => {}
                    }
                }
                facts.replace(kind, Arc::new(admitted.object.clone()));
            }
        }
        objects
    }
}
