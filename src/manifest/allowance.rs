//! Limits on the memory that parsing files may take. A few lines of YAML aliases, or a long run of
//! tiny objects, could otherwise exhaust the memory.

use crate::json::size::{Budget, MIB, Size};

/// The limit on what all the files of one command may hold together. In YAML a key counts as a
/// value too.
const ALL_FILES: Size = Size {
    values: 3_000_000,
    maps: 400_000,
    bytes: 256 * MIB,
};
/// How many values the YAML aliases of one file may copy, plus one for each byte of the file. Every
/// 100 bytes of copied text count as one more value.
const COPIED: usize = 200_000;

pub struct Allowance {
    held: Budget,
    copied: usize,
    most_copied: usize,
}

impl Default for Allowance {
    fn default() -> Allowance {
        Allowance {
            held: Budget::new(ALL_FILES),
            copied: 0,
            most_copied: COPIED,
        }
    }
}

impl Allowance {
    pub(super) fn begin_file(&mut self, text: &str) {
        self.copied = 0;
        self.most_copied = COPIED + text.len();
    }

    pub(super) fn hold(&mut self, size: Size) -> Result<(), String> {
        self.held.spend(size).map_err(|excess| {
            format!(
                "the inputs hold {excess}, so the rest of this file was not read; give fewer at \
                 a time"
            )
        })
    }

    pub(super) fn copy(&mut self, size: Size) -> Result<(), String> {
        self.copied += size.values + size.bytes / 100;
        if self.copied > self.most_copied {
            return Err(format!(
                "the anchors and aliases of this file expand to more than {} values, so the rest \
                 of it was not read; write less with them",
                self.most_copied
            ));
        }
        self.hold(size)
    }

    pub(super) fn is_spent(&self) -> bool {
        self.copied > self.most_copied || self.held.check().is_err()
    }
}
