//! `usher serve`, running with exactly the roles that `usher install` gives it.

use super::{
    control_plane::{Cluster, path},
    http::Http,
    objects,
    process::{Process, free_port, usher},
    until,
};
use serde_json::json;
use std::{path::Path, process::Command};
use usher::api::{Json, Kind, keys};

pub const HOME: &str = "kserve";
pub const MUTATING_HOOKS: &str = "inferenceservice.usher.kserve";
pub const VALIDATING_HOOKS: &str = "usher.kserve";
pub const CLUSTER_SCOPE: &[&str] = &[];
pub const NAMESPACE_SCOPE: &[&str] = &["--watch-namespaces=team"];

const SCRAPERS_TOKEN: &str = "made-up";

pub struct Manager {
    pub process: Process,
    pub port: u16,
    pub probe_port: u16,
    pub metrics_port: u16,
    probes: Http,
    metrics: Http,
}

impl Manager {
    /// Starts the manager with its hooks on `port`, and does not wait for it to be ready.
    pub fn spawn(mut command: Command, port: u16, directory: &Path) -> Manager {
        let probes = free_port();
        let metrics = free_port();
        command.args([
            "--webhook-host=127.0.0.1",
            "--zap-log-level=debug",
            &format!("--webhook-port={port}"),
        ]);
        command.args([
            format!("--health-probe-addr=127.0.0.1:{probes}"),
            format!("--metrics-addr=127.0.0.1:{metrics}"),
        ]);
        let process = Process::start(command, &directory.join(format!("usher-{probes}.log")));
        Manager {
            process,
            port,
            probe_port: probes,
            metrics_port: metrics,
            probes: Http::new(probes, None, None),
            metrics: Http::new(metrics, None, None),
        }
    }

    pub fn readiness(&self) -> (u16, String) {
        self.probes.get("/readyz")
    }

    #[track_caller]
    pub fn wait_until_ready(&self) {
        until("usher to be ready", || self.readiness().0 == 200);
    }

    /// Returns the sum of the metric series whose line has all of these parts.
    pub fn metric(&self, parts: &[&str]) -> f64 {
        sum(&self.metrics.get("/metrics").1, parts)
    }

    /// Returns the sum of the matching metric series, read with the scraper's token. Series with a
    /// namespace label can be read only in this way. Call [`Cluster::admit_scraper`] first.
    pub fn scraped(&self, parts: &[&str]) -> f64 {
        let scraper = Http::new(self.metrics_port, None, Some(SCRAPERS_TOKEN));
        sum(&scraper.get("/metrics").1, parts)
    }

    /// Waits until every object has been looked at, and nothing is queued or under way.
    #[track_caller]
    pub fn comes_to_rest(&self) {
        let mut before = 0.0;
        until("usher to come to rest", || {
            std::thread::sleep(std::time::Duration::from_millis(300));
            let runs = self.metric(&["controller_runtime_reconcile_total"]);
            let busy = self.metric(&["workqueue_depth"])
                + self.metric(&["controller_runtime_active_workers"]);
            std::mem::replace(&mut before, runs) == runs && runs > 0.0 && busy == 0.0
        });
    }

    /// Returns how many writes the manager has sent to the API server. A leader's two reviews of
    /// its own rights do not count.
    pub fn writes(&self) -> f64 {
        let calls = |method| self.metric(&["rest_client_requests_total", method]);
        (calls("POST") - 2.0).max(0.0) + calls("PUT") + calls("PATCH") + calls("DELETE")
    }
}

fn sum(metrics: &str, parts: &[&str]) -> f64 {
    let lines = metrics
        .lines()
        .filter(|line| !line.starts_with('#') && parts.iter().all(|part| line.contains(part)));
    lines
        .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
        .sum()
}

impl Cluster {
    /// Runs `usher install` with the hooks pointed at this local port, and returns its output. A
    /// first install is given an ingress domain, so that services get routes.
    #[track_caller]
    pub fn install(&self, port: u16, flags: &[&str]) -> String {
        let is_first = self.get(Kind::ConfigMap, HOME, keys::CONFIG_MAP).is_none();
        let domain = is_first.then_some("--set=config.ingress.ingressDomain=example.com");
        self.install_with_only(port, &[domain.as_slice(), flags].concat())
    }

    #[track_caller]
    pub fn install_with_only(&self, port: u16, flags: &[&str]) -> String {
        let hooks = format!("--webhook-url=https://127.0.0.1:{port}");
        self.usher(&[&["install", &hooks], flags].concat())
            .success()
    }

    /// Gives the scraper its token, as Kubernetes does in an install with monitoring.
    pub fn admit_scraper(&self) {
        let body =
            json!({"metadata": {"namespace": HOME}, "stringData": {"token": SCRAPERS_TOKEN}});
        self.apply(&objects::object(Kind::Secret, "usher-metrics", body));
    }

    pub fn serve(&self, port: u16, flags: &[&str]) -> Manager {
        self.serve_through(&self.url(), port, flags)
    }

    /// Starts `usher serve` under its own ServiceAccount. It reaches the API server at `url`, which
    /// may be a relay's.
    pub fn serve_through(&self, url: &str, port: u16, flags: &[&str]) -> Manager {
        let request = format!("{}/token", path(Kind::ServiceAccount, HOME, "usher"));
        let granted = self.api.post(&request, &json!({"spec": {}})).unwrap();
        let mut command = usher(&[&["serve", "--own-certificates"], flags].concat());
        let kubeconfig = self.kubeconfig_for(
            url,
            &format!("usher-{port}"),
            granted["status"]["token"].text(),
        );
        command
            .env("KUBECONFIG", kubeconfig)
            .env("POD_NAMESPACE", HOME);
        Manager::spawn(command, port, self.directory.path())
    }

    /// Installs and serves, with flags that both commands take.
    pub fn run_usher(&self, flags: &[&str]) -> Manager {
        self.run_usher_through(&self.url(), flags)
    }

    /// Defines the CRDs of Knative, Istio and HTTPRoutes, then installs and serves. Standard stays
    /// the default mode, though the cluster has Knative.
    pub fn run_usher_beside_knative(&self) -> Manager {
        for kind in [Kind::KnativeService, Kind::VirtualService, Kind::HttpRoute] {
            self.define(kind);
        }
        self.install(free_port(), &["--set=defaultMode=Standard"]);
        self.run_usher(CLUSTER_SCOPE)
    }

    pub fn run_usher_through(&self, url: &str, flags: &[&str]) -> Manager {
        let port = free_port();
        self.install(port, flags);
        let manager = self.serve_through(url, port, flags);
        manager.wait_until_ready();
        self.wait_for_hooks();
        manager
    }

    /// Removes usher's hooks, so that objects are stored as they are, whether usher runs or not.
    pub fn remove_hooks(&self) {
        self.delete(Kind::MutatingWebhookConfiguration, "", MUTATING_HOOKS);
        self.delete(Kind::ValidatingWebhookConfiguration, "", VALIDATING_HOOKS);
        let mut faulty = objects::service("probe");
        faulty["spec"]["predictor"]["minReplicas"] = (-1).into();
        until("the hooks to be gone", || {
            self.try_create(&faulty)
                .is_ok_and(|stored| stored["metadata"]["annotations"].is_null())
        });
    }

    #[track_caller]
    pub fn wait_for_hooks(&self) {
        let mut faulty = objects::service("probe");
        faulty["spec"]["predictor"]["minReplicas"] = (-1).into();
        until("the hooks to answer", || {
            self.try_create(&faulty)
                .is_err_and(|why| why.contains("spec.predictor.minReplicas"))
        });
    }
}
