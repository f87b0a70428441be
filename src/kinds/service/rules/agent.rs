//! Warnings about settings that the agent would not start with.

use super::candidate::{Candidate, Check};
use crate::{
    object::{Rule, uri::scheme},
    rules::Report,
};

pub const RULES: &[Rule<Check>] = &[Rule::warning(
    "agent-setting",
    "The agent could not batch or log with a setting.",
    agent_setting,
)];

fn agent_setting(service: &Candidate<'_>, out: &mut Report<'_>) {
    for spec in service.parts.iter().map(|part| part.view()) {
        for number in [
            spec.batcher().max_batch_size(),
            spec.batcher().max_latency(),
        ] {
            if number.get().is_some_and(|number| number < 1) {
                out.add(number, "the agent would exit; use 1 or more, or remove it");
            }
        }
        let url = spec.logger().url();
        if url.filled().is_some_and(|url| scheme(url).is_none()) {
            out.add(
                url,
                "has no scheme, so nothing would be logged; start it with http:// or https://",
            );
        }
    }
}
