//! `usher install`.

use super::{
    connect::Connection,
    flags::{self, namespace},
    output::{print, remark, say},
    take_over::{TakeOver, find_managers},
    values::{Sources, ValueFlags},
};
use crate::{
    cluster::discovery,
    config::Site,
    install::{
        self, Session,
        choices::{self, Earlier},
        kubernetes_version,
        manifests::options::Options,
        take_over,
    },
    json::Json,
    manifest::to_yaml,
    object::Mode,
};
use clap::{ArgAction, builder::NonEmptyStringValueParser};
use serde_json::{Value, json};
use std::{process::ExitCode, time::Duration};

#[derive(clap::Args)]
pub struct Install {
    /// The namespace for usher and its config [default: kserve, or with --take-over that of
    /// KServe's manager]
    #[arg(short, long, value_parser = namespace)]
    namespace: Option<String>,

    /// usher's image, built from the Dockerfile and pushed where the cluster can pull it [default:
    /// the installed one, else usher:VERSION]
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    image: Option<String>,

    #[command(flatten)]
    given: ValueFlags,

    /// Forget the values that an earlier install was given
    #[arg(long, conflicts_with = "take_over")]
    reset_values: bool,

    /// Serve only these namespaces, with Roles and ServingRuntimes
    #[arg(long, value_delimiter = ',', value_parser = namespace, value_name = "NAMES")]
    watch_namespaces: Vec<String>,

    /// The mode of objects that name none [default: Standard, or Knative if that is installed]
    #[arg(long, value_parser = flags::mode, value_name = "MODE")]
    default_mode: Option<Mode>,

    /// Add the three roles that Kubeflow aggregates
    #[arg(long)]
    kubeflow: bool,

    /// Also run ModelMesh, with its Predictor CRD and its stock runtimes
    #[arg(long)]
    modelmesh: bool,

    /// Have cert-manager issue the certificate
    #[arg(long)]
    cert_manager: bool,

    /// Add a ServiceMonitor, alert rules and a Grafana dashboard
    #[arg(long)]
    monitoring: bool,

    /// Add a NetworkPolicy for usher's pods
    #[arg(long)]
    network_policy: bool,

    /// Register the hooks at this address and make no Deployment, for a manager outside the cluster
    #[arg(
        long,
        value_parser = url,
        value_name = "https://HOST:PORT",
        conflicts_with = "cert_manager"
    )]
    webhook_url: Option<http::Uri>,

    /// Wait until usher's pods run and the API server has reached a hook
    #[arg(
        long,
        action = ArgAction::Set,
        num_args = 0..=1,
        require_equals = true,
        default_value = "true",
        default_missing_value = "true",
        value_name = "BOOL"
    )]
    wait: bool,

    /// How long to wait for usher to come up. A takeover that times out puts the old image back
    #[arg(long, default_value = "5m", value_name = "DURATION", value_parser = flags::duration)]
    timeout: Duration,

    /// Also update the stock runtimes that are in use, which restarts their models
    #[arg(long, conflicts_with = "take_over")]
    update_runtimes: bool,

    /// Take over fields that another tool has set to another value
    #[arg(long)]
    force_conflicts: bool,

    /// Change only the image of KServe's manager, and record the old one
    #[arg(
        long,
        conflicts_with_all = [
            "watch_namespaces", "default_mode", "kubeflow", "modelmesh",
            "cert_manager", "monitoring", "network_policy", "webhook_url",
        ]
    )]
    take_over: bool,

    /// Take over KServe's controller for LLMInferenceService too
    #[arg(long, requires = "take_over")]
    llm: bool,
    /// Take over even if a pod would restart, a child would go, a hook would fail, or there is no
    /// way back
    #[arg(long, requires = "take_over")]
    force: bool,

    /// Print the manifests, with no cluster. With --take-over, only print what would change
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    connection: Connection,
}

fn url(text: &str) -> Result<http::Uri, &'static str> {
    let sound = |url: &http::Uri| {
        url.scheme_str() == Some("https") && url.host().is_some() && url.query().is_none()
    };
    text.parse()
        .ok()
        .filter(sound)
        .ok_or("use https://HOST:PORT")
}

impl Install {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let sources = self.given.read()?;
        if self.dry_run && !self.take_over {
            let options = self.options(&sources, &mut json!({}))?;
            return print(&to_yaml(&install::printable(&options)?)).map(|()| ExitCode::SUCCESS);
        }
        let (client, _) = self.connection.open().await?;
        kubernetes_version::check(discovery::kubernetes_minor(&client).await)?;
        let session = Session {
            client: &client,
            say: &say,
        };
        if self.take_over {
            self.take_over(&session).await?
        } else {
            self.install(&session, &sources).await?
        }
        Ok(ExitCode::SUCCESS)
    }

    fn home(&self) -> String {
        self.namespace.clone().unwrap_or(Site::default().home)
    }

    /// Lays this command's values over `values`, and returns the checked options. The dedicated
    /// flags win over the files and `--set`.
    fn options(&self, sources: &Sources<'_>, values: &mut Value) -> anyhow::Result<Options> {
        sources.lay_over(values)?;
        values.set_some("image", self.image.clone());
        values.set_some("defaultMode", self.default_mode.map(Mode::as_str));
        let namespaces = Some(self.watch_namespaces.clone());
        values.set_some("watchNamespaces", namespaces.filter(|all| !all.is_empty()));
        for (key, is_on) in [
            ("certManager", self.cert_manager),
            ("kubeflow", self.kubeflow),
            ("modelMesh", self.modelmesh),
            ("monitoring", self.monitoring),
            ("networkPolicy", self.network_policy),
        ] {
            values.set_some(key, is_on.then_some(true));
        }
        let mut options = Options::new(&self.home(), values);
        options.webhook_url.clone_from(&self.webhook_url);
        sources.check(&options)?;
        anyhow::ensure!(
            !options.cert_manager || options.webhook_url.is_none(),
            "--webhook-url does not go with certManager; add --set certManager=false"
        );
        if options.given_mode() == Some(Mode::ModelMesh) && !options.features.mesh {
            remark(
                "usher: without --modelmesh, services in the default mode wait for another \
                 controller",
            );
        }
        Ok(options)
    }

    async fn install(&self, session: &Session<'_>, sources: &Sources<'_>) -> anyhow::Result<()> {
        let mut earlier = Earlier::read(session.client, &self.home()).await?;
        if self.reset_values {
            earlier.given = Value::Null;
        }
        let mut values = earlier.values();
        let mut options = self.options(sources, &mut values)?;
        choices::look_around(session.client, &mut options).await?;
        if options.values().image().is_missing() && options.webhook_url.is_none() {
            warn_of_default(&options.image());
        }
        let manner = install::Manner {
            forces: self.force_conflicts,
            patience: self.wait.then_some(self.timeout),
            updates_runtimes: self.update_runtimes,
            remembered: earlier.given_among(&values),
        };
        install::install(session, &options, manner).await?;
        say(&format!(
            "usher is installed; `usher doctor --namespace {}` checks it",
            options.home
        ));
        if install::publishes_nothing(session, &options.home).await? {
            say(
                "Services answer only inside the cluster. To publish them all, with no sign-in, \
                 install again with\n  --set config.ingress.ingressDomain=DOMAIN",
            );
        }
        Ok(())
    }

    async fn take_over(&self, session: &Session<'_>) -> anyhow::Result<()> {
        let managers = &find_managers(session, self.namespace.as_deref(), self.llm).await?;
        let taken = managers.iter().find(|manager| take_over::is_taken(manager));
        let current = taken.map(|manager| take_over::image(manager).into());
        let given = self.image.clone().or(current);
        let image = given.clone().unwrap_or_else(|| Options::default().image());
        if given.is_none() && !self.dry_run {
            warn_of_default(&image);
        }
        let take_over = TakeOver {
            session,
            forces: self.force,
            only_looks: self.dry_run,
            patience: self.wait.then_some(self.timeout),
        };
        take_over.run(managers, &image).await
    }
}

fn warn_of_default(image: &str) {
    remark(&format!(
        "usher: no --image was given, so the nodes must be able to get {image}"
    ));
}
