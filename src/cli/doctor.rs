//! `usher doctor`. It exits with 0 if all is well, 1 if not, and 2 if it could not look.

use super::{
    connect::Connection,
    flags,
    output::{Format, print},
};
use crate::{
    cluster::Client,
    config::Site,
    doctor::{
        install,
        report::{Check, Outcome},
        service::{self, Node},
        team,
    },
    plan::standing::Stage,
    text::{printable, printable_json},
};
use serde_json::json;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Doctor {
    /// An object to look at, such as an InferenceService, in place of the install
    name: Option<String>,

    /// The object's namespace [default: the context's]. With no name, the namespace of the install
    /// [default: kserve], or a namespace whose services to check
    #[arg(short, long, value_parser = flags::namespace)]
    namespace: Option<String>,

    /// How to print the answer
    #[arg(short, long, default_value = "text")]
    output: Format,

    #[command(flatten)]
    connection: Connection,
}

impl Doctor {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let (client, current) = self.connection.open().await?;
        let (healthy, text, json) = match &self.name {
            Some(name) => {
                let root =
                    service::examine(&client, &self.namespace.unwrap_or(current), name).await?;
                let healthy = root.ready == Some(true) && root.rollout != Some(Stage::Failed);
                (healthy, tree(&root, "", ""), json!(root))
            }
            None => {
                let checks = checks(&client, self.namespace.as_deref()).await?;
                let healthy = checks.iter().all(|check| check.status != Outcome::Fail);
                (
                    healthy,
                    checks.iter().map(line).collect(),
                    json!({"healthy": healthy, "checks": checks}),
                )
            }
        };
        print(&if self.output == Format::Json {
            printable_json(&json)
        } else {
            printable(&text)
        })?;
        Ok(ExitCode::from(u8::from(!healthy)))
    }
}

async fn checks(client: &Client, namespace: Option<&str>) -> anyhow::Result<Vec<Check>> {
    let Some(namespace) = namespace else {
        return Ok(install::examine(client, &Site::default().home).await?);
    };
    Ok(match team::home_elsewhere(client, namespace).await? {
        Some(home) => team::examine(client, namespace, &home).await?,
        None => install::examine(client, namespace).await?,
    })
}

fn line(check: &Check) -> String {
    let status = match check.status {
        Outcome::Ok => "ok",
        Outcome::Warn => "warn",
        Outcome::Fail => "FAIL",
    };
    let fix = if check.fix.is_empty() {
        String::new()
    } else {
        format!("{:18}fix: {}\n", "", check.fix)
    };
    format!("{status:5} {:11} {}\n{fix}", check.check, check.message)
}

fn tree(node: &Node, branch: &str, trunk: &str) -> String {
    let state = node
        .ready
        .map_or("", |ready| if ready { ": ready" } else { ": not ready" });
    let why = [node.reason.as_str(), &node.message.replace('\n', " ")]
        .iter()
        .filter(|text| !text.is_empty())
        .map(|text| format!(": {text}"))
        .collect::<String>();
    let mut text = format!("{branch}{} {}{state}{why}\n", node.kind, node.name);
    for (index, child) in node.children.iter().enumerate() {
        let (fork, stem) = if index + 1 == node.children.len() {
            ("└─ ", "   ")
        } else {
            ("├─ ", "│  ")
        };
        text += &tree(child, &format!("{trunk}{fork}"), &format!("{trunk}{stem}"));
    }
    text
}
