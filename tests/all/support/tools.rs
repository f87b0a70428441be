//! Finds the programs that the tests need, and installs them into a cache if they are not there.

use super::objects::files;
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::TempDir;

/// Returns the path of `etcd`, `kube-apiserver` or `kubectl`, and installs them if need be.
pub fn control_plane(program: &str) -> PathBuf {
    if let Some(assets) = env::var_os("KUBEBUILDER_ASSETS").filter(|assets| !assets.is_empty()) {
        return Path::new(&assets).join(program);
    }
    let release =
        "https://github.com/kubernetes-sigs/controller-tools/releases/download/envtest-v1.34.0";
    let packages = ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd"];
    cached(
        "control-plane",
        Source::CondaForge(&packages),
        &format!("{release}/envtest-v1.34.0-{}.tar.gz", platform("-")),
        2,
    )
    .join(program)
}

/// Returns the minor version of the API server that the tests start.
pub fn kubernetes_minor() -> u32 {
    let mut server = Command::new(control_plane("kube-apiserver"));
    let said = String::from_utf8(server.arg("--version").output().unwrap().stdout).unwrap();
    said.split('.').nth(1).unwrap().parse().unwrap()
}

pub fn helm() -> PathBuf {
    helm_of("helm-4", "kubernetes-helm=4", "v4.0.0")
}

pub fn helm_3() -> PathBuf {
    helm_of("helm-3", "kubernetes-helm=3", "v3.19.0")
}

fn helm_of(name: &str, package: &str, release: &str) -> PathBuf {
    let archive = format!(
        "https://get.helm.sh/helm-{release}-{}.tar.gz",
        platform("-")
    );
    cached(name, Source::CondaForge(&[package]), &archive, 1).join("helm")
}

pub fn kustomize() -> PathBuf {
    let release =
        "https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv5.7.1";
    let archive = format!("{release}/kustomize_v5.7.1_{}.tar.gz", platform("_"));
    cached("kustomize", Source::CondaForge(&["kustomize"]), &archive, 0).join("kustomize")
}

/// Returns the path of promtool. It comes from Debian, since conda-forge's Prometheus lacks it.
pub fn promtool() -> PathBuf {
    let release = "https://github.com/prometheus/prometheus/releases/download/v3.5.0";
    let archive = format!("{release}/prometheus-3.5.0.{}.tar.gz", platform("-"));
    cached("promtool", Source::Debian("prometheus"), &archive, 1).join("promtool")
}

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    CondaForge(&'a [&'a str]),
    Debian(&'a str),
}

fn from_conda(installer: &str, packages: &[&str], prefix: &Path) -> bool {
    let _ = fs::remove_dir_all(prefix);
    let mut create = Command::new(installer);
    create.args(["create", "--quiet", "--yes", "--override-channels"]);
    create.args(["--channel", "conda-forge", "--prefix"]);
    succeeds(create.arg(prefix).args(packages))
}

/// Unpacks a Debian package into `prefix`, and returns whether that worked. This installs nothing
/// and keeps package lists of its own, so it needs no root.
fn from_debian(package: &str, prefix: &Path) -> bool {
    let scratch = TempDir::new().unwrap();
    let folder = scratch.path();
    fs::create_dir_all(folder.join("lists/partial")).unwrap();
    let apt = |arguments: &[&str]| {
        let mut apt = Command::new("apt-get");
        apt.arg(format!("-oDir::State::Lists={}/lists", folder.display()));
        apt.arg(format!("-oDir::Cache={}", folder.display()));
        succeeds(apt.current_dir(folder).arg("-qq").args(arguments))
    };
    // The update fails if any repository is out of reach, even one that is not needed, so its
    // result is ignored.
    apt(&["update"]);
    let unpack = |file: &PathBuf| {
        succeeds(Command::new("dpkg-deb").arg("-x").arg(file).arg(prefix))
            && fs::rename(prefix.join("usr/bin"), prefix.join("bin")).is_ok()
    };
    let _ = fs::remove_dir_all(prefix);
    apt(&["download", package]) && files(folder, "deb").iter().all(unpack)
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

/// Returns the cache folder that holds the programs. On first use they are installed from `source`,
/// or, if that fails, downloaded from the URL `archive`.
fn cached(name: &str, source: Source<'_>, archive: &str, folders: u8) -> PathBuf {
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
    let installed = match source {
        Source::CondaForge(packages) => ["micromamba", "conda"]
            .into_iter()
            .any(|installer| from_conda(installer, packages, &prefix)),
        Source::Debian(package) => from_debian(package, &prefix),
    };
    assert!(
        installed || from_archive(),
        "cannot install {source:?}, nor download {archive}"
    );
    fs::write(done, "").unwrap();
    programs
}
