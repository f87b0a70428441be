//! What the tests share.

pub mod control_plane;
pub mod http;
pub mod llm;
pub mod manager;
pub mod mesh;
pub mod objects;
pub mod policy;
pub mod process;
pub mod relay;
pub mod tools;

use std::time::{Duration, Instant};

/// Polls until `probe` returns a value. The timeout is only there to end a test that has failed.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(
            started.elapsed() < Duration::from_secs(90),
            "gave up waiting for {what}"
        );
        std::thread::sleep(
            (started.elapsed() / 5).clamp(Duration::from_millis(10), Duration::from_millis(300)),
        );
    }
}

#[track_caller]
pub fn until(what: &str, mut probe: impl FnMut() -> bool) {
    eventually(what, || probe().then_some(()));
}

#[track_caller]
pub fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is missing from:\n{text}");
    }
}
