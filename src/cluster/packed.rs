//! JSON text as the caches hold it: compressed against the first object of its kind.
//!
//! The children of two services differ in little but their names, so this keeps about a tenth.

use crate::{json::size::Size, object::Kind};
use lz4_flex::block::{compress_with_dict, decompress_with_dict};
use std::sync::OnceLock;

/// The most bytes of a kind's first object that serve as its dictionary. Each compression reads the
/// whole sample.
const LONGEST_SAMPLE: usize = 8 << 10;

static SAMPLES: [OnceLock<Box<[u8]>>; Kind::ALL.len()] =
    [const { OnceLock::new() }; Kind::ALL.len()];

/// The compressed JSON text of an object. Equal texts of one kind give equal values.
#[derive(PartialEq)]
pub struct Packed {
    bytes: Box<[u8]>,
    kind: Kind,
    /// The size of the uncompressed text.
    pub size: Size,
}

impl Packed {
    pub fn new(kind: Kind, json: &[u8]) -> Packed {
        let start = || json[..json.len().min(LONGEST_SAMPLE)].into();
        let sample = SAMPLES[kind as usize].get_or_init(start);
        Packed {
            // The bytes are copied, since the allocator would not give back the buffer's unused
            // capacity.
            bytes: compress_with_dict(json, sample).as_slice().into(),
            kind,
            size: Size::of_json(json),
        }
    }

    /// Returns the uncompressed JSON text.
    pub fn text(&self) -> Vec<u8> {
        let sample = SAMPLES[self.kind as usize].get().map_or(&[][..], |it| it);
        decompress_with_dict(&self.bytes, self.size.bytes, sample).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, sample::select};

    #[test]
    fn what_is_like_the_first_takes_little_room() {
        let numbers = String::from_iter((0..900).map(|it| (it * 7919).to_string()));
        let [_, second] =
            ["a", "b"].map(|name| Packed::new(Kind::Lease, [name, &numbers].concat().as_bytes()));
        assert!(second.bytes.len() < second.size.bytes / 20);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_comes_back(
            kind in select(Kind::ALL),
            piece in "[ab{}é]{0,40}",
            times in 0..2000_usize,
        ) {
            // The samples belong to the process, and the test above needs to be first with this
            // kind.
            prop_assume!(kind != Kind::Lease);
            let text = piece.repeat(times).into_bytes();
            prop_assert_eq!(Packed::new(kind, &text).text(), text);
        }
    }
}
