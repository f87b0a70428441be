//! `usher render`.

use super::{
    files::Files,
    flags,
    listing::Listing,
    output::{counted, print, remark, wants_colour},
};
use crate::{
    config::Config,
    facts::given::Given,
    json::Json,
    kinds::{self, Link, mesh::model::is_model, trained_model::view::TrainedModel},
    object::{FieldPath, Findings, Kind, Mode, Obstacle, keys},
    offline::{Input, mermaid, report, simulate},
    plan::Context,
    trial::CANNOT_RENDER,
};
use serde_json::Value;
use std::{
    collections::{BTreeMap, BTreeSet},
    io::Write,
    process::ExitCode,
    sync::Arc,
};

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

    /// How to print the result; mermaid draws the path of a request
    #[arg(long, short = 'o', alias = "output", default_value = "yaml")]
    format: Format,
}

struct Admitted<'a> {
    input: &'a Input,
    /// The object with its defaults, or null for a parent that does not run in ModelMesh, unless
    /// the format is mermaid. There may be thousands of such parents, so they are not kept, and
    /// each is defaulted again when it is rendered.
    object: Value,
    findings: Findings,
}

impl Admitted<'_> {
    fn is(&self, kind: Kind) -> bool {
        self.input.kind == Some(kind) && !self.findings.refuses()
    }

    fn links(&self) -> Vec<Link> {
        if self.findings.refuses() {
            return Vec::new();
        }
        let row = self.input.kind.and_then(kinds::row_of);
        row.map_or(Vec::new(), |row| (row.depends_on)(&self.input.object))
    }

    fn fail(&mut self, obstacle: Obstacle) {
        self.findings
            .escalate(CANNOT_RENDER.id, obstacle.path, obstacle.message);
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
            let is_parent =
                kinds::parents(config.site.features()).any(|it| input.kind == Some(it.0));
            let is_kept = !is_parent || is_model(&object) || self.format == Format::Mermaid;
            Admitted {
                input,
                object: if is_kept { object } else { Value::Null },
                findings,
            }
        };
        let mut all: Vec<Admitted<'_>> = inputs
            .objects
            .iter()
            .filter(|input| input.is_checked())
            .map(admit)
            .collect();
        match self.format {
            Format::Mermaid => {
                let sound = all.iter().filter(|it| !it.findings.refuses());
                print(&mermaid::chart(sound.map(|it| &it.object)))?
            }
            Format::Yaml => self.list(&mut all, &config, &mut facts, Listing::yaml())?,
            Format::Json => self.list(&mut all, &config, &mut facts, Listing::json()?)?,
        }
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
        let refused =
            !inputs.unreadable.is_empty() || all.iter().any(|admitted| admitted.findings.refuses());
        Ok(ExitCode::from(if whole { u8::from(refused) } else { 2 }))
    }

    /// Returns the objects that ModelMesh would keep in each namespace that has a model. Runtimes
    /// that no model needs are left out.
    fn meshes(&self, all: &mut [Admitted<'_>], cx: Context<'_>) -> Vec<Value> {
        let mut namespaces: BTreeMap<String, Vec<&mut Admitted<'_>>> = BTreeMap::new();
        let models = all.iter_mut().filter(|admitted| {
            (admitted.is(Kind::Predictor) || admitted.is(Kind::InferenceService))
                && is_model(&admitted.object)
        });
        if cx.config.site.mesh.is_some() {
            for model in models {
                namespaces
                    .entry(model.object.namespace().into())
                    .or_default()
                    .push(model);
            }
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

    /// Returns what to print for a child: the child itself, or with `--pods` its pods, if any.
    fn shown(&self, child: Value, cx: Context<'_>) -> Result<Vec<Value>, Obstacle> {
        if self.pods {
            simulate::pods(&child, cx)
        } else {
            Ok(vec![child])
        }
    }

    /// Prints the children of every admitted object. Services come before graphs, since a graph
    /// needs their addresses.
    fn list(
        &self,
        all: &mut [Admitted<'_>],
        config: &Config,
        facts: &mut Given,
        mut listing: Listing,
    ) -> anyhow::Result<()> {
        let models = trained_models(all);
        let needed = BTreeSet::from_iter(all.iter().flat_map(Admitted::links));
        listing.add(&self.meshes(all, Context { config, facts }))?;
        let mut bundles = BTreeSet::new();
        for (kind, _) in kinds::parents(config.site.features()) {
            for admitted in all.iter_mut().filter(|admitted| admitted.is(kind)) {
                let cx = Context { config, facts };
                let mut object = match &admitted.object {
                    Value::Null => admitted.input.admit(None, config, facts).0,
                    kept => kept.clone(),
                };
                let (mut plan, _) = simulate::until_ready(kind, &mut object, cx);
                if let Some(obstacle) = plan.obstacle.take() {
                    admitted.fail(obstacle);
                }
                let own = models.get(&(object.namespace().into(), object.name().into()));
                for child in simulate::objects(plan, &object, own.map_or(&[], Vec::as_slice)) {
                    if child.name() == keys::GLOBAL_CA_BUNDLE
                        && !bundles.insert(child.namespace().to_owned())
                    {
                        continue;
                    }
                    match self.shown(child, cx) {
                        Ok(shown) => listing.add(&shown)?,
                        Err(obstacle) => admitted.fail(obstacle),
                    }
                }
                if needed.contains(&Link::Parent(kind, object.name().into())) {
                    facts.replace(kind, Arc::new(object));
                }
            }
        }
        listing.end()
    }
}

/// Returns the admitted TrainedModels, by the namespace and the name of their service.
fn trained_models(all: &[Admitted<'_>]) -> BTreeMap<(String, String), Vec<Value>> {
    let mut models = BTreeMap::<_, Vec<_>>::new();
    for Admitted { object, .. } in all.iter().filter(|it| it.is(Kind::TrainedModel)) {
        let service = TrainedModel::of(object).spec().inference_service().text();
        let key = (object.namespace().into(), service.into());
        models.entry(key).or_default().push(object.clone());
    }
    models
}
