//! No template panics or outgrows its limit, in either dialect.
#![no_main]

use serde_json::{Value, json};
use std::sync::LazyLock;
use usher::api::{Budget, Size, Template, expand_in_container};

static DATA: LazyLock<Value> = LazyLock::new(|| {
    json!({
        "Name": "iris",
        "Labels": {"team": "a<b"},
        "Annotations": {"large": "x".repeat(20_000)},
    })
});

libfuzzer_sys::fuzz_target!(|source: &str| {
    let as_text = Template::parse(source).and_then(|template| template.render(&DATA));
    let in_container = expand_in_container(source, &DATA, &mut Budget::new(Size::text(1 << 20)));
    for output in [as_text, in_container].into_iter().flatten() {
        assert!(output.len() <= (1 << 20) + source.len());
        assert!(source.contains("{{") || output == source);
    }
});
