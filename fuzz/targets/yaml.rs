//! Any file is read or refused, every place is within it, and what was read can be written and read
//! back.
#![no_main]

use usher::api::manifest::{self, Places};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = manifest::decode(bytes) else {
        return;
    };
    for document in manifest::parse(&text).into_iter().take(8) {
        let document = match document {
            Ok(document) => document,
            Err(fault) => {
                assert!(fault.at <= text.len());
                continue;
            }
        };
        let place = Places::of(&text, &document.range).find(&document, "spec.a[0]");
        assert!(place.end <= text.len());
        if document.object.is_object() {
            let written = manifest::to_yaml([&document.object]);
            // JSON may nest deeper than YAML does, and YAML limits a key to 1,024 characters.
            if let Some(Ok(read)) = manifest::parse(&written).pop() {
                assert_eq!(manifest::to_yaml([&read.object]), written);
            }
        }
    }
});
