//! `usher generate`: writes the files that are made from the code, so that they cannot drift from
//! it.

mod pages;
mod permissions;

use crate::install::files;
use anyhow::Context;
use std::{fs, path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct Generate {
    directory: PathBuf,

    /// Write the reference pages, in place of the kustomize and Helm files
    #[arg(long)]
    pages: bool,
}

impl Generate {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let files = if self.pages {
            pages::all()
        } else {
            files::all()
        };
        for (name, text) in files {
            let path = self.directory.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&self.directory))
                .and_then(|()| fs::write(&path, text))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
