//! The oldest Kubernetes that usher is installed on.

use super::session::{InstallError, stopped};

/// The oldest minor version of Kubernetes 1.x that usher accepts. Safe roll-outs need its `preStop`
/// sleep. The chart's `kubeVersion` and the README name it too.
const OLDEST_MINOR: u32 = 30;

/// Stops an install on a cluster that is too old. A cluster that does not tell its version passes.
pub fn check(minor: Option<u32>) -> Result<(), InstallError> {
    match minor {
        Some(minor) if minor < OLDEST_MINOR => stopped(format!(
            "usher needs Kubernetes 1.{OLDEST_MINOR} or later, and this cluster has 1.{minor}; \
             upgrade the cluster first"
        )),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_installer_the_chart_and_the_readme_agree() {
        let refusal = check(Some(OLDEST_MINOR - 1)).unwrap_err().to_string();
        assert!(refusal.contains("1.30 or later") && refusal.contains("has 1.29"));
        assert!(check(Some(OLDEST_MINOR)).is_ok() && check(None).is_ok());
        let read = |file| std::fs::read_to_string(file).unwrap();
        assert!(read("deploy/helm/usher/Chart.yaml").contains(&format!(">=1.{OLDEST_MINOR}.0-0")));
        assert!(read("README.md").contains(&format!("Kubernetes 1.{OLDEST_MINOR} or later")));
    }
}
