//! `usher status`. It exits as `usher doctor` does.

use super::{
    connect::Connection,
    flags,
    output::{Format, counted, print, remark},
};
use crate::{
    doctor::fleet::{Fleet, Line},
    text::{printable, printable_json},
};
use serde_json::json;
use std::{cmp::Reverse, process::ExitCode};

const HEADS: [&str; 10] = [
    "NAMESPACE",
    "NAME",
    "KIND",
    "MODE",
    "RUNTIME",
    "REPLICAS",
    "READY",
    "ROLLOUT",
    "REASON",
    "HELD",
];

#[derive(clap::Args)]
pub struct Status {
    /// Only this namespace [default: the context's]
    #[arg(short, long, value_parser = flags::namespace)]
    namespace: Option<String>,

    /// Every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,

    /// How to print the answer
    #[arg(short, long, default_value = "text")]
    output: Format,

    #[command(flatten)]
    connection: Connection,
}

impl Status {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let (client, current) = self.connection.open().await?;
        let namespace = if self.all_namespaces {
            String::new()
        } else {
            self.namespace.unwrap_or(current)
        };
        let fleet = Fleet::read(&client, &namespace).await?;
        for kind in &fleet.hidden {
            remark(&format!(
                "usher: you may not list {}, so they are left out",
                kind.resource()
            ));
        }
        let healthy = fleet.is_healthy();
        print(&match self.output {
            Format::Json => printable_json(&json!({
                "healthy": healthy,
                "items": fleet.lines,
                "reasons": fleet.count_by_reason(),
            })),
            Format::Text if fleet.lines.is_empty() && self.all_namespaces => {
                "There are no services or graphs.\n".to_owned()
            }
            Format::Text if fleet.lines.is_empty() => {
                format!("There are no services or graphs in {namespace}; -A looks everywhere.\n")
            }
            Format::Text => {
                let columns = usize::from(!self.all_namespaces)..HEADS.len();
                printable(&(table(&fleet.lines, columns) + &summary(&fleet)))
            }
        })?;
        Ok(ExitCode::from(u8::from(!healthy)))
    }
}

fn cells(line: &Line) -> [String; 10] {
    let replicas = line
        .replicas
        .map(|it| format!("{}/{}", it.available, it.wanted));
    let all: [&str; 10] = [
        &line.namespace,
        &line.name,
        line.kind,
        line.mode.unwrap_or_default(),
        line.runtime.as_deref().unwrap_or_default(),
        &replicas.unwrap_or_default(),
        if line.ready { "True" } else { "False" },
        &format!("{:?}", line.rollout),
        &line.reason,
        &line.held.join(","),
    ];
    all.map(word)
}

/// Returns a cell's text as one word, so that a script can split a row at its spaces.
fn word(text: &str) -> String {
    match text {
        "" => "-".to_owned(),
        _ => text.replace(char::is_whitespace, "_"),
    }
}

fn table(lines: &[Line], columns: std::ops::Range<usize>) -> String {
    let mut rows = vec![HEADS.map(str::to_owned)];
    rows.extend(lines.iter().map(cells));
    let widths: [usize; 10] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].len()).max().unwrap_or(0));
    let mut text = String::new();
    for row in &rows {
        let padded = columns
            .clone()
            .map(|at| format!("{:1$}", row[at], widths[at].min(253)));
        text += Vec::from_iter(padded).join("  ").trim_end();
        text.push('\n');
    }
    text
}

fn summary(fleet: &Fleet) -> String {
    let broken = fleet.lines.iter().filter(|line| line.is_broken).count();
    let mut text = format!("\nNot ready or failed: {broken} of {}\n", fleet.lines.len());
    let mut counts = Vec::from_iter(fleet.count_by_reason());
    counts.sort_by_key(|(_, count)| Reverse(*count));
    for (reason, count) in counts {
        text += &format!("{count:6}  {}\n", word(reason));
    }
    let held: usize = fleet.lines.iter().map(|line| line.held.len()).sum();
    if held > 0 {
        let templates = counted(held, "pod template");
        text += &format!("Held: {templates}; usher diff --released shows what would change\n");
    }
    text
}
