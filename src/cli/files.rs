//! Finding and reading the files that a command is given.

use super::{flags, output::remark};
use crate::{
    manifest::{Allowance, LARGEST_FILE},
    offline::{Inputs, placed::STANDARD_INPUT},
};
use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
pub struct Files {
    /// Files, folders, or - for standard input
    #[arg(value_name = "FILE", required_unless_present = "filename")]
    paths: Vec<PathBuf>,

    /// Files, folders, or - for standard input, as kubectl takes them
    #[arg(short, long, value_name = "FILE")]
    filename: Vec<PathBuf>,

    /// Folders are always read with all that is below them
    #[arg(short = 'R', long, hide = true)]
    recursive: bool,

    /// The namespace of the objects that name none
    #[arg(short, long, value_parser = flags::namespace)]
    pub namespace: Option<String>,
    /// Apply the rules of ModelMesh mode. A Predictor or model-serving-config among the inputs
    /// implies this
    #[arg(long)]
    modelmesh: bool,
}

impl Files {
    pub fn are_given(&self) -> bool {
        !self.paths.is_empty() || !self.filename.is_empty()
    }

    pub fn read(&self, default_namespace: &str) -> (Inputs, bool) {
        let namespace = self.namespace.as_deref().unwrap_or(default_namespace);
        let (mut inputs, whole) = read(self.paths.iter().chain(&self.filename), namespace);
        inputs.mesh |= self.modelmesh;
        (inputs, whole)
    }
}

/// Reads the manifests in files and folders, and returns them with whether every file could be
/// opened. A file that cannot is reported, and the others are still read.
pub fn read<'a>(paths: impl Iterator<Item = &'a PathBuf>, namespace: &str) -> (Inputs, bool) {
    let mut inputs = Inputs::default();
    let mut whole = true;
    let mut found = Vec::new();
    let mut complain = |path: &Path, error: io::Error| {
        remark(&format!("usher: cannot read {}: {error}", path.display()));
        whole = false;
    };
    for path in paths {
        let before = found.len();
        match expand(path, &mut found) {
            Ok(()) if found.len() == before => complain(
                path,
                io::Error::other("it holds no .yaml, .yml or .json file"),
            ),
            outcome => outcome.unwrap_or_else(|error| complain(path, error)),
        }
    }
    let mut seen = std::collections::HashSet::new();
    let mut allowance = Allowance::default();
    for path in found.iter().filter(|path| seen.insert(*path)) {
        match contents(path) {
            Ok(bytes) => inputs.add(name(path), &bytes, namespace, &mut allowance),
            Err(error) => complain(path, error),
        }
    }
    (inputs, whole)
}

pub fn name(path: &Path) -> String {
    if path == "-" {
        STANDARD_INPUT.into()
    } else {
        path.display().to_string()
    }
}

/// Reads a file, or standard input for `-`. It stops one byte past the size limit, which is enough
/// to refuse even an endless file.
pub fn contents(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(fs::File::open(path)?)
    };
    let mut bytes = Vec::new();
    source
        .take(LARGEST_FILE as u64 + 1)
        .read_to_end(&mut bytes)
        .map(|_| bytes)
}

/// Adds a file, or every manifest below a folder, to `found`. Below a folder, hidden entries and
/// links to folders are skipped.
fn expand(path: &Path, found: &mut Vec<PathBuf>) -> io::Result<()> {
    if !path.is_dir() {
        found.push(path.to_owned());
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries
        .iter()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
    {
        let path = entry.path();
        let is_manifest = path.extension().is_some_and(|extension| {
            ["yaml", "yml", "json"]
                .iter()
                .any(|known| extension.eq_ignore_ascii_case(known))
        });
        if entry.file_type()?.is_dir() || (is_manifest && path.is_file()) {
            expand(&path, found)?;
        }
    }
    Ok(())
}
