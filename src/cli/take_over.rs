//! `usher install --take-over`: checks what would change, swaps the image of KServe's manager, and
//! puts the old image back if usher does not come up.

use super::{diff, output::counted};
use crate::{
    cluster::discovery,
    config::features::Feature,
    install::{
        Session, describe,
        take_over::{self, Controller, Release},
    },
    json::Json,
    object::Kind,
};
use anyhow::{Context, bail};
use serde_json::Value;
use std::time::Duration;

/// The most lines that the preflight prints of each list.
const MOST_SHOWN: usize = 20;

pub struct TakeOver<'a> {
    pub session: &'a Session<'a>,
    /// Whether to go on whatever the preflight finds.
    pub forces: bool,
    /// Whether to stop after the preflight, and change nothing.
    pub only_looks: bool,
    /// How long to wait for usher before the old image is put back. `None` does not wait.
    pub patience: Option<Duration>,
}

/// Returns the Deployments to take over: KServe's manager, and with `llm` its controller for
/// LLMInferenceService, which may be installed without the manager.
pub async fn find_managers(
    session: &Session<'_>,
    namespace: Option<&str>,
    llm: bool,
) -> anyhow::Result<Vec<Value>> {
    let main = take_over::find(session.client, Controller::Main, namespace).await?;
    let (needed, subject, way_out) = if llm {
        (
            take_over::find(session.client, Controller::Llm, namespace).await?,
            "KServe's controller for LLMInferenceService",
            "install it from KServe's release, or run this without --llm",
        )
    } else {
        (
            main.clone(),
            "KServe's manager",
            "run this without --take-over",
        )
    };
    let needed = needed.with_context(|| match namespace {
        Some(namespace) => format!(
            "{subject} is not in the namespace {namespace}; leave out --namespace to look for it"
        ),
        None => format!("{subject} is not installed; {way_out}"),
    })?;
    Ok(match main {
        Some(main) if llm => vec![main, needed],
        _ => vec![needed],
    })
}

impl TakeOver<'_> {
    /// Puts `image` into each manager's Deployment, once the preflight has looked at them all.
    pub async fn run(&self, managers: &[Value], image: &str) -> anyhow::Result<()> {
        let session = self.session;
        let mut risks = Vec::new();
        for manager in managers {
            risks.extend(self.preflight(manager).await?);
        }
        if !risks.is_empty() && !self.forces {
            bail!(
                "nothing was changed, because of these risks:\n  {}\n--force goes on",
                abridged(risks).join("\n  ")
            );
        }
        for risk in abridged(risks) {
            (session.say)(&format!("warning: {risk}"));
        }
        if !self.only_looks {
            for manager in managers {
                self.swap(manager, image).await?;
            }
        }
        Ok(())
    }

    async fn swap(&self, manager: &Value, image: &str) -> anyhow::Result<()> {
        let session = self.session;
        take_over::take(session, manager, image).await?;
        let Some(patience) = self.patience else {
            return Ok(());
        };
        if let Err(awaited) = take_over::await_usher(session, manager, patience).await {
            let late = format!(
                "after {} s it was still waiting for {awaited}",
                patience.as_secs()
            );
            let old = take_over::image(manager);
            let restored = take_over::restore(session, manager).await;
            restored.with_context(|| format!("{late}; set the image back to {old} yourself"))?;
            bail!("{old} was put back, since {late}; check --image, or raise --timeout");
        }
        (session.say)(match Controller::of(manager) {
            Controller::Main => "usher has taken over",
            Controller::Llm => "usher has taken over the LLMInferenceServices",
        });
        Ok(())
    }

    /// Prints what taking over a manager would change, and returns the risks of going on.
    async fn preflight(&self, manager: &Value) -> anyhow::Result<Vec<String>> {
        let Session { client, say } = *self.session;
        let home = manager.namespace();
        let name = describe(Kind::Deployment, manager);
        let image = take_over::image(manager);
        let controller = Controller::of(manager);
        let mut risks = Vec::new();
        if take_over::is_taken(manager) {
            say(&format!("{name} runs usher already, as {image}"));
        } else if controller == Controller::Llm {
            say(&format!("{name} runs {image}"));
            if !discovery::features(client, false).await.has(Feature::Llm) {
                risks.push(format!(
                    "nothing would be reconciled, since LLMInferenceService is not served as {}; \
                     upgrade KServe to v0.20 first",
                    Kind::LlmService.version()
                ));
            }
        } else {
            let release = Release::find(client, image).await?;
            say(&format!("{name} runs {image}, which is {release}"));
            risks.extend(release.has_no_way_back().then(|| {
                "there is no way back, since that release cannot read the modes as usher writes \
                 them; you could return only to v0.16 or later"
                    .to_owned()
            }));
        }
        for hook in take_over::unserved_hooks(client, controller, home).await? {
            let fault = format!(
                "usher does not serve {}, where {} is sent",
                hook.path, hook.name
            );
            if hook.blocks {
                risks.push(format!(
                    "a hook would fail: {fault}; delete its registration"
                ))
            } else {
                say(&format!("warning: a hook would be passed over: {fault}"))
            }
        }
        match diff::of_cluster(client, home, controller.work()).await {
            Ok(changes) => {
                let held = changes.held.iter();
                let held = held.map(|workload| format!("{workload} is held, and keeps its pods"));
                for line in abridged(changes.objects.clone())
                    .into_iter()
                    .chain(abridged(held.collect()))
                {
                    say(&line);
                }
                say(&format!(
                    "{} would change, and {} would be held; usher diff shows how",
                    counted(changes.objects.len(), "object"),
                    counted(changes.held.len(), "pod template")
                ));
                risks.extend(changes.restarts.into_iter().chain(changes.deletions));
            }
            Err(error) => risks.push(format!("what would change is not known: {error:#}")),
        }
        Ok(risks)
    }
}

fn abridged(mut lines: Vec<String>) -> Vec<String> {
    let more = lines.len().saturating_sub(MOST_SHOWN);
    lines.truncate(MOST_SHOWN);
    lines.extend((more > 0).then(|| format!("and {more} more")));
    lines
}
