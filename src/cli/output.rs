//! What the commands print, and where.

use crate::text::printable;
use std::io::{ErrorKind, IsTerminal, Write};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Writes to standard output. A reader that closes the pipe early, such as `head`, is no error.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write the output"))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error.
pub fn remark(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Writes a line of progress to standard output. Errors are ignored, since the work goes on whether
/// or not the line is read.
pub fn say(line: &str) {
    let _ = print(&format!("{}\n", printable(line)));
}
