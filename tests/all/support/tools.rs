//! Finds the programs that the tests need, and installs them into a cache if they are not there.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

/// One of `etcd`, `kube-apiserver` and `kubectl`.
pub fn control_plane(program: &str) -> PathBuf {
    if let Some(assets) = env::var_os("KUBEBUILDER_ASSETS").filter(|assets| !assets.is_empty()) {
        return Path::new(&assets).join(program);
    }
    let release =
        "https://github.com/kubernetes-sigs/controller-tools/releases/download/envtest-v1.34.0";
    let packages = ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd"];
    cached(
        "control-plane",
        &packages,
        &format!("{release}/envtest-v1.34.0-{}.tar.gz", platform("-")),
        2,
    )
    .join(program)
}

pub fn helm() -> PathBuf {
    let archive = format!("https://get.helm.sh/helm-v3.19.0-{}.tar.gz", platform("-"));
    cached("helm", &["kubernetes-helm"], &archive, 1).join("helm")
}

pub fn kustomize() -> PathBuf {
    let release =
        "https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv5.7.1";
    let archive = format!("{release}/kustomize_v5.7.1_{}.tar.gz", platform("_"));
    cached("kustomize", &["kustomize"], &archive, 0).join("kustomize")
}

fn platform(joint: &str) -> String {
    let system = env::consts::OS.replace("macos", "darwin");
    format!(
        "{system}{joint}{}",
        env::consts::ARCH
            .replace("x86_64", "amd64")
            .replace("aarch64", "arm64")
    )
}

fn succeeds(command: &mut Command) -> bool {
    command.status().is_ok_and(|status| status.success())
}

/// The folder of the programs: from conda-forge if something here can install from it, else from
/// their makers' archive.
fn cached(name: &str, packages: &[&str], archive: &str, folders: u8) -> PathBuf {
    let cache = env::var_os("XDG_CACHE_HOME")
        .map_or_else(|| env::home_dir().unwrap().join(".cache"), PathBuf::from);
    let root = cache.join("usher-tests");
    let prefix = cache.join("usher-tests").join(name);
    let programs = prefix.join("bin");
    let done = prefix.join("installed");
    fs::create_dir_all(&root).unwrap();
    let lock = fs::File::create(root.join("lock")).unwrap();
    lock.lock().unwrap();
    if done.exists() {
        return programs;
    }
    let from_conda = |installer: &str| {
        let _ = fs::remove_dir_all(&prefix);
        let options = [
            "create",
            "--quiet",
            "--yes",
            "--override-channels",
            "--channel",
            "conda-forge",
            "--prefix",
        ];
        succeeds(
            Command::new(installer)
                .args(options)
                .arg(&prefix)
                .args(packages),
        )
    };
    let from_archive = || {
        let file = root.join("download.tar.gz");
        fs::create_dir_all(&programs).unwrap();
        succeeds(
            Command::new("curl")
                .args(["-fsSL", archive, "-o"])
                .arg(&file),
        ) && succeeds(
            Command::new("tar")
                .arg("-xzf")
                .arg(&file)
                .arg(format!("--strip-components={folders}"))
                .current_dir(&programs),
        )
    };
    let installed = ["micromamba", "conda"].into_iter().any(from_conda) || from_archive();
    assert!(
        installed,
        "cannot install {packages:?} with micromamba or conda, nor download {archive}"
    );
    fs::write(done, "").unwrap();
    programs
}
