//! LoRA adapters: the folder and the volume of each adapter in a pod, and the flags that make vLLM
//! load them.

use crate::{
    go::{self, Layout},
    json::Json,
    kinds::llm::{input::PlanInput, names, view::Weights},
    object::{
        names::{is_dns_label, short_hash},
        view::Container,
    },
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const FLAG: &str = "--lora-modules";

pub fn folder(adapter: Weights<'_>) -> String {
    let is_kept = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let name = adapter.name().text().replace(|c| !is_kept(c), "-");
    format!("/mnt/lora/{name}")
}

/// Returns the name of the volume for an adapter on a PersistentVolumeClaim. KServe always derives
/// it from the adapter's name. Where that gives an invalid volume name, usher uses a hash instead.
pub fn volume(adapter: Weights<'_>) -> String {
    const STEM: &str = "lora-pvc-";
    let name = adapter.name().text();
    Some(names::child(STEM, name))
        .filter(|volume| is_dns_label(volume))
        .unwrap_or_else(|| STEM.to_owned() + &short_hash(&Sha256::digest(name), 8))
}

fn lists_its_own(server: Container<'_>) -> bool {
    let words = server.command().texts().chain(server.args().texts());
    let mut all = words.chain(server.variable("VLLM_ADDITIONAL_ARGS"));
    all.any(|text| text.contains(FLAG))
}

/// Adds vLLM's flags for the adapters, unless the server already has `--lora-modules`. Each adapter
/// is served under two names: `NAME` and `publishers/NAMESPACE/models/NAME`.
pub fn announce(server: &mut Value, input: PlanInput<'_>) {
    let model = input.spec.model();
    let lora = model.lora();
    if lora.adapters().is_empty() || lists_its_own(Container::of(server)) {
        return;
    }
    let limits = [
        ("--max-lora-rank", lora.max_rank()),
        ("--max-loras", lora.max_adapters()),
        ("--max-cpu-loras", lora.max_cpu_adapters()),
    ];
    let mut flags = vec!["--enable-lora".to_owned()];
    for (flag, limit) in limits {
        flags.extend(limit.get().map(|limit| format!("{flag}={limit}")));
    }
    flags.push(FLAG.to_owned());
    for adapter in model.adapters_by_name() {
        let own = adapter.name().text();
        for name in [own, &names::published(input.namespace(), own)] {
            let module = json!({"name": name, "path": folder(adapter)});
            // The presets pass their arguments through a shell's eval.
            let text = go::encode(&module, &Layout::Plain).replace('\'', r"\u0027");
            flags.push(format!("'{text}'"));
        }
    }
    server
        .list("args")
        .splice(..0, flags.into_iter().map(Value::from));
}
