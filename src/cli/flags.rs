//! The flags of `usher serve`, which include those of KServe's manager in all of Go's spellings.

use crate::{
    go,
    object::{Mode, names},
    server::tls::TlsVersion,
    telemetry::Encoder,
};
use clap::{ArgAction, Args, ValueEnum};
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    time::Duration,
};
use tracing::Level;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MissingKnative {
    Refuse,
    Warn,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum LlmWork {
    /// Do the LLM work beside the rest, or alone if the role allows nothing else
    Too,
    Only,
}

/// The address of a listener: a host, which may be empty, and a port. `None` switches it off.
#[derive(Clone)]
pub struct Address(pub Option<(String, u16)>);

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Serve {
    /// Run with no cluster, on the built-in config and runtimes, on loopback
    #[arg(long, conflicts_with_all = ["kubeconfig", "watch_namespaces"])]
    pub standalone: bool,

    /// The port of the admission hooks
    #[arg(long, default_value_t = 9443, value_name = "PORT")]
    pub webhook_port: u16,

    /// The address of the admission hooks [default: every interface]
    #[arg(long, env = "USHER_WEBHOOK_HOST", value_name = "HOST")]
    pub webhook_host: Option<String>,

    /// The folder with tls.crt and tls.key [default: $TMPDIR/k8s-webhook-server/serving-certs]
    #[arg(long, value_name = "DIR")]
    pub cert_dir: Option<PathBuf>,

    /// Make and rotate the certificates, in the Secret that `usher install` made
    #[arg(long, conflicts_with_all = ["standalone", "cert_dir"])]
    pub own_certificates: bool,

    /// The name of the webhook configurations that are to trust usher's own certificates [default:
    /// usher.NAMESPACE]
    #[arg(long, env = "USHER_REGISTRATION", value_name = "NAME")]
    pub registration: Option<String>,

    /// How long a certificate from --own-certificates lasts. Its CA lasts four times as long
    #[arg(
        long,
        default_value_t = 90 * 86_400,
        requires = "own_certificates",
        value_parser = clap::value_parser!(i64).range(6..=10 * 365 * 86_400),
        value_name = "SECONDS"
    )]
    pub certificate_lifetime: i64,

    /// Where to serve /metrics; 0 for nowhere
    #[arg(long, default_value = ":8080", value_parser = address, value_name = "HOST:PORT")]
    pub metrics_addr: Address,

    /// Where to serve /healthz and /readyz; 0 for nowhere
    #[arg(long, default_value = ":8081", value_parser = address, value_name = "HOST:PORT")]
    pub health_probe_addr: Address,

    /// Reconcile only while holding the lease. Needed with more than one replica
    #[arg(
        long,
        action = ArgAction::Set,
        num_args = 0..=1,
        require_equals = true,
        default_value = "false",
        default_missing_value = "true",
        value_parser = switch,
        value_name = "BOOL"
    )]
    pub leader_elect: bool,

    /// The kubeconfig [default: $KUBECONFIG, the pod's account, or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,

    /// Serve only these namespaces, with no cluster-wide call
    #[arg(long, value_delimiter = ',', value_parser = namespace, value_name = "NAMES")]
    pub watch_namespaces: Vec<String>,

    /// What to do with a Knative-mode object while Knative Serving is absent
    #[arg(long, default_value = "refuse", value_name = "ACTION")]
    pub missing_knative: MissingKnative,

    /// Also run ModelMesh: its runtimes, its Predictors, and the services in its mode
    #[arg(long)]
    pub modelmesh: bool,
    /// Also do the work of KServe's controller for LLMInferenceService. With --llm=only, do no
    /// other work
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "too", value_name = "HOW")]
    pub llm: Option<LlmWork>,
    /// Serve /metrics by HTTPS, and only to callers that RBAC allows to get that path [default:
    /// with --llm=only, and with --llm on port 8443]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = switch, value_name = "BOOL")]
    metrics_secure: Option<bool>,
    /// Offer HTTP/2 beside HTTP/1.1
    #[arg(
        long,
        action = ArgAction::Set,
        num_args = 0..=1,
        require_equals = true,
        default_value = "true",
        default_missing_value = "true",
        value_parser = switch,
        value_name = "BOOL"
    )]
    pub enable_http2: bool,
    /// With --llm: how long to keep trying to rewrite objects that are stored as v1alpha1
    #[arg(long, default_value = "1h", value_parser = duration, value_name = "DURATION")]
    pub storage_migration_timeout: Duration,
    /// With --llm: the longest pause between two such attempts
    #[arg(long, default_value = "30s", value_parser = duration, value_name = "DURATION")]
    pub storage_migration_poll_interval: Duration,
    /// The oldest TLS version to accept
    #[arg(long, default_value = "1.2", value_name = "VERSION")]
    pub tls_min_version: TlsVersion,

    /// The TLS 1.2 cipher suites to accept, by their IANA names
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    pub tls_cipher_suites: Vec<String>,

    /// debug, info, warn, error, or a verbosity above 0 [default: info]
    #[arg(long, value_parser = level, value_name = "LEVEL")]
    pub zap_log_level: Option<Level>,

    /// The format of the log [default: json]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub zap_encoder: Option<Encoder>,

    /// Default to the console format and the debug level
    #[arg(
        long,
        action = ArgAction::Set,
        num_args = 0..=1,
        require_equals = true,
        default_value = "false",
        default_missing_value = "true",
        value_parser = switch,
        value_name = "BOOL"
    )]
    pub zap_devel: bool,

    // Accepted so that an existing Deployment starts. Times are always RFC 3339, and there are no
    // stack traces.
    #[arg(long, hide = true)]
    zap_stacktrace_level: Option<String>,
    #[arg(long, hide = true)]
    zap_time_encoding: Option<String>,
}

impl Serve {
    /// Whether `/metrics` needs HTTPS and an authorized token. The default also depends on the
    /// port, since the Deployment of KServe's LLM controller sets port 8443 but not
    /// `--metrics-secure`, which is on by default in that controller.
    pub fn guards_metrics(&self) -> bool {
        let is_on_its_port = matches!(self.metrics_addr, Address(Some((_, 8443))));
        let usual = self.llm == Some(LlmWork::Only) || (self.llm.is_some() && is_on_its_port);
        self.metrics_secure.unwrap_or(usual && !self.standalone)
    }
}

fn switch(text: &str) -> Result<bool, &'static str> {
    go::parse_bool(text).ok_or("use true or false")
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = go::duration::parse(text);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("it is no duration; write one with its unit, such as 90s or 10m")
}

pub fn namespace(text: &str) -> Result<String, &'static str> {
    Some(text.trim())
        .filter(|name| names::is_dns_label(name))
        .map(str::to_owned)
        .ok_or("a namespace has lower-case letters, digits and hyphens")
}

fn address(text: &str) -> Result<Address, &'static str> {
    if ["0", ""].contains(&text) {
        return Ok(Address(None));
    }
    let parsed = text
        .rsplit_once(':')
        .and_then(|(host, port)| Some((host.to_owned(), port.parse().ok()?)));
    parsed
        .map(|address| Address(Some(address)))
        .ok_or("use HOST:PORT, :PORT, or 0 for off")
}

fn level(text: &str) -> Result<Level, &'static str> {
    match (text.to_lowercase().as_str(), text.parse::<u8>()) {
        ("debug", _) | (_, Ok(1..)) => Ok(Level::DEBUG),
        ("info", _) => Ok(Level::INFO),
        ("warn", _) => Ok(Level::WARN),
        ("error" | "panic", _) => Ok(Level::ERROR),
        _ => Err("use debug, info, warn, error, or a number above 0"),
    }
}

/// Rewrites a command line of KServe's manager for clap: under the name `manager` the command
/// defaults to `serve`, and `serve` takes Go's `-flag` for `--flag`.
pub fn as_go_reads(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_manager = arguments.first().is_some_and(|program| {
        Path::new(program)
            .file_name()
            .is_some_and(|name| name == "manager")
    });
    if is_manager
        && arguments
            .get(1)
            .is_none_or(|first| first.as_encoded_bytes().starts_with(b"-"))
    {
        arguments.insert(1, "serve".into());
    }
    if arguments.get(1).is_some_and(|command| command == "serve") {
        for argument in &mut arguments[2..] {
            if let Some(flag) = argument
                .to_str()
                .filter(|flag| flag.len() > 2 && flag.starts_with('-') && !flag.starts_with("--"))
            {
                *argument = format!("-{flag}").into();
            }
        }
    }
    arguments
}

pub fn mode(text: &str) -> Result<Mode, &'static str> {
    Mode::parse(text).ok_or("use Standard, Knative or ModelMesh")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::{Cli, Command};
    use clap::Parser;

    #[test]
    fn reads_the_command_line_of_kserves_deployment() {
        let line = "/manager -leader-elect=T -metrics-addr 127.0.0.1:8080 --health-probe-addr=0 \
                    -zap-log-level=2 --zap-time-encoding iso8601";
        let parsed =
            Cli::try_parse_from(as_go_reads(line.split(' ').map(OsString::from).collect()))
                .unwrap();
        let Command::Serve(flags) = parsed.command else {
            panic!("not serve")
        };
        assert!(flags.leader_elect && flags.health_probe_addr.0.is_none());
        assert_eq!(
            (flags.metrics_addr.0, flags.zap_log_level),
            (Some(("127.0.0.1".into(), 8080)), Some(Level::DEBUG))
        );
    }
}
