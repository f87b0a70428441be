//! `usher wait`. It exits with 0 once this generation serves, 1 if it does not, and 2 if it could
//! not look.

use super::{
    connect::Connection,
    flags,
    output::{print, remark},
};
use crate::{
    cluster::Target,
    doctor::service::{find, standing},
    plan::standing::Stage,
    text::printable,
};
use anyhow::Context;
use std::{process::ExitCode, time::Duration};
use tokio::time::{Instant, sleep, timeout};

const PERIOD: Duration = Duration::from_millis(500);
/// The timeout of one read, so that a silent API server cannot hold the command far past --timeout.
const LONGEST_LOOK: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Wait {
    /// An InferenceService, an LLMInferenceService, a graph or a Predictor
    name: String,

    /// The object's namespace [default: the context's]
    #[arg(short, long, value_parser = flags::namespace)]
    namespace: Option<String>,

    /// How long to wait in all
    #[arg(long, default_value = "10m", value_name = "DURATION", value_parser = flags::duration)]
    timeout: Duration,

    /// How long a failure must last to count. Raise it where nodes are added on demand
    // After a rollback, Kubernetes goes on telling of the failed version for a moment.
    #[arg(long, default_value = "2s", value_name = "DURATION", value_parser = flags::duration)]
    patience: Duration,

    #[command(flatten)]
    connection: Connection,
}

impl Wait {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let (client, current) = self.connection.open().await?;
        let namespace = self.namespace.as_deref().unwrap_or(&current);
        let started = Instant::now();
        let (row, mut object) = find(&client, namespace, &self.name).await?;
        let subject = format!("{} {}", row.kind, self.name);
        let mut failing_since = None;
        let mut shown = String::new();
        loop {
            let standing = standing(&object);
            let stage = standing.stage();
            let verdict = if standing.latest.is_true() {
                &standing.ready
            } else {
                &standing.latest
            };
            let state = format!("{}: {}", verdict.reason, verdict.message).replace('\n', " ");
            failing_since =
                (stage == Stage::Failed).then(|| failing_since.unwrap_or(Instant::now()));
            let has_failed = failing_since.is_some_and(|since| since.elapsed() >= self.patience);
            if stage == Stage::Complete {
                print(&format!("{subject} serves its latest generation\n"))?;
                return Ok(ExitCode::SUCCESS);
            } else if has_failed || stage == Stage::Stopped {
                return Ok(give_up(&subject, &format!("cannot serve: {state}")));
            } else if started.elapsed() >= self.timeout {
                let seconds = self.timeout.as_secs();
                return Ok(give_up(
                    &subject,
                    &format!("is not done after {seconds} s: {state}"),
                ));
            } else if state != shown {
                print(&printable(&format!(
                    "{:4} s  {state}\n",
                    started.elapsed().as_secs()
                )))?;
                shown = state;
            }
            sleep(PERIOD).await;
            let look = client.get(Target::new(row.kind, namespace, &self.name));
            match timeout(LONGEST_LOOK, look).await {
                Ok(Ok(Some(now))) => object = now,
                Ok(Ok(None)) => return Ok(give_up(&subject, "has been deleted")),
                Ok(Err(error)) if !error.is_transient() => {
                    return Err(error).context(format!("cannot read the {subject}"));
                }
                // The failure that was seen last may be over by now.
                Ok(Err(_)) | Err(_) => failing_since = None,
            }
        }
    }
}

fn give_up(subject: &str, why: &str) -> ExitCode {
    remark(&format!("usher: the {subject} {why}"));
    ExitCode::FAILURE
}
