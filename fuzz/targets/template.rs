//! No template panics or outgrows its limit, in either dialect.
#![no_main]

use serde_json::{Value, json};
use std::sync::LazyLock;
use usher::api::{Template, expand_in_container};

static DATA: LazyLock<Value> = LazyLock::new(|| {
    json!({
        "Name": "iris",
        "Labels": {"team": "a<b"},
        "Annotations": {"large": "x".repeat(20_000)},
    })
});

libfuzzer_sys::fuzz_target!(|source: &str| {
    let as_text = Template::parse(source).and_then(|template| template.render(&DATA));
    for output in [as_text, expand_in_container(source, &DATA)]
        .into_iter()
        .flatten()
    {
        assert!(output.len() <= (1 << 20) + source.len());
        assert!(source.contains("{{") || output == source);
    }
});
