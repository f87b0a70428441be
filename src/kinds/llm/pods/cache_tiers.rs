//! KV cache offloading: the storage tiers for the attention cache that does not fit in a model
//! server's GPUs.

use crate::{
    go::{self, Quantity},
    json::Json,
    kinds::llm::{
        names,
        view::{Cache, FileSystem},
    },
};
use serde_json::{Value, json};

/// Returns the tiers that are on a file system, each with its index among all secondary tiers.
fn on_disk(cache: Cache<'_>) -> impl Iterator<Item = (usize, FileSystem<'_>)> {
    let all = cache.secondary().iter().enumerate();
    all.filter_map(|(index, tier)| Some((index, tier.file_system().if_set()?)))
}

fn folder(index: usize) -> String {
    format!("/mnt/kv-cache-{index}")
}

/// Returns vLLM's `--kv-transfer-config` flag as a template prints it: its quotes are escaped for
/// JSON, and then for a shell.
pub fn flag(cache: Cache<'_>) -> String {
    let Some(cpu) = cache.cpu().get() else {
        return String::new();
    };
    let mut extra = json!({"spec_name": "TieringOffloadingSpec", "cpu_bytes_to_use": cpu.units()});
    extra.set_some("eviction_policy", cache.eviction_policy().filled());
    for (index, _) in on_disk(cache) {
        let tier = json!({"type": "fs", "root_dir": folder(index)});
        extra.list("secondary_tiers").push(tier);
    }
    let settings = json!({
        "kv_connector": "OffloadingConnector",
        "kv_connector_extra_config": extra,
        "kv_role": "kv_both",
    });
    let text = go::encode(&settings, &go::Layout::Plain);
    format!("--kv-transfer-config '{}'", text.replace('"', r#"\\\""#))
}

pub fn mount(pod: &mut Value, cache: Cache<'_>) {
    for (index, tier) in on_disk(cache) {
        let name = format!("kv-cache-secondary-{index}");
        let scratch = tier.empty_dir().size().get();
        let existing = tier.pvc().existing();
        let mut volume = if let Some(size) = &scratch {
            json!({"emptyDir": {"sizeLimit": size.to_string()}})
        } else if tier.pvc().spec().is_set() {
            json!({"ephemeral": {"volumeClaimTemplate": {"spec": tier.pvc().spec().json()}}})
        } else {
            json!({"persistentVolumeClaim": {"claimName": existing.name().text()}})
        };
        volume.set("name", &*name);
        pod.list("volumes").push(go::normalized(volume));
        let Some(server) = pod.named_mut("containers", names::MAIN) else {
            continue;
        };
        let mut mount = json!({"name": name, "mountPath": folder(index)});
        mount.set_some("subPath", existing.path().filled());
        server.list("volumeMounts").push(mount);
        if let Some(size) = scratch {
            let request = server
                .at("resources")
                .at("requests")
                .at("ephemeral-storage");
            *request = (&Quantity::of(request).unwrap_or_default().plus(&size)).into();
        }
    }
}
