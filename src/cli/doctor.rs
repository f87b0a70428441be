//! `usher doctor`. It exits with 0 if all is well, 1 if not, and 2 if it could not look.

use super::{connect::Connection, flags, output::print};
use crate::{
    config::Site,
    doctor::{
        install::{self, Check, Outcome},
        service::{self, Node},
    },
    text::{printable, printable_json},
};
use serde_json::json;
use std::process::ExitCode;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Doctor {
    /// An object to look at, such as an InferenceService, in place of the install
    name: Option<String>,

    /// Its namespace [default: the context's], or the install's [default: kserve]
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
                (root.ready == Some(true), tree(&root, "", ""), json!(root))
            }
            None => {
                let checks =
                    install::examine(&client, &self.namespace.unwrap_or(Site::default().home))
                        .await?;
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
