//! `usher install` and `usher uninstall`.

use super::{
    connect::Connection,
    flags::{self, namespace},
    output::{print, remark},
    take_over::{TakeOver, find_manager},
};
use crate::{
    cluster::discovery,
    config::{Site, features::Features},
    install::{
        self, Removal, Session,
        manifests::options::{DEFAULT_IMAGE, Options},
        take_over,
    },
    manifest::to_yaml,
    object::{Kind, Mode},
    text::printable,
};
use anyhow::Context;
use clap::{ArgAction, builder::NonEmptyStringValueParser};
use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
    time::Duration,
};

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

    /// Wait for usher's pods before registering the hooks, or with --take-over until usher leads and
    /// answers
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

    /// How long to wait. A takeover then puts the old image back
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

    /// Take over even if a pod would restart, a child would go, a hook would fail, or there is no
    /// way back
    #[arg(long, requires = "take_over")]
    force: bool,

    /// Print the manifests, with no cluster. With --take-over, only look
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
pub struct Uninstall {
    /// The namespace that usher was installed in [default: kserve, or that of the manager it took
    /// over]
    #[arg(short, long, value_parser = namespace)]
    namespace: Option<String>,

    /// Also delete every service, graph and model, the config, the stock runtimes and usher's CRDs
    #[arg(long)]
    purge: bool,

    /// Purge without asking. Only a terminal is asked anyway
    #[arg(short, long)]
    yes: bool,

    /// Print what would be done, and change nothing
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

fn say(line: &str) {
    let _ = print(&format!("{}\n", printable(line)));
}

impl Install {
    pub async fn run(mut self) -> anyhow::Result<ExitCode> {
        self.watch_namespaces.sort();
        self.watch_namespaces.dedup();
        let mut options = Options {
            home: self.namespace.clone().unwrap_or(Site::default().home),
            image: self.image.clone().unwrap_or(DEFAULT_IMAGE.into()),
            namespaces: self.watch_namespaces,
            default_mode: self.default_mode.unwrap_or(Mode::Standard),
            kubeflow: self.kubeflow,
            features: Features {
                mesh: self.modelmesh,
            },
            cert_manager: self.cert_manager,
            monitoring: self.monitoring,
            network_policy: self.network_policy,
            webhook_url: self.webhook_url,
        };
        if options.default_mode == Mode::ModelMesh && !options.features.mesh {
            remark(
                "usher: without --modelmesh, services in the default mode wait for another \
                 controller",
            );
        }
        if self.dry_run && !self.take_over {
            return print(&to_yaml(&install::printable(&options)?)).map(|()| ExitCode::SUCCESS);
        }
        let (client, _) = self.connection.open().await?;
        let session = Session {
            client: &client,
            say: &say,
        };
        if self.take_over {
            let manager = &find_manager(&session, self.namespace.as_deref()).await?;
            let current = take_over::is_taken(manager).then(|| take_over::image(manager).into());
            let image = self.image.or(current).unwrap_or_else(default_image);
            let take_over = TakeOver {
                session: &session,
                forces: self.force,
                only_looks: self.dry_run,
                patience: self.wait.then_some(self.timeout),
            };
            return take_over
                .run(manager, &image)
                .await
                .map(|()| ExitCode::SUCCESS);
        }
        if self.image.is_none() {
            match install::current_image(&client, &options.home).await? {
                Some(image) => options.image = image,
                None if options.webhook_url.is_none() => options.image = default_image(),
                None => {}
            }
        }
        let served = discovery::served(&client, &[Kind::KnativeService])
            .await
            .context("cannot reach the cluster")?;
        if self.default_mode.is_none() && served.get(&Kind::KnativeService) == Some(&true) {
            options.default_mode = Mode::Knative;
        }
        let manner = install::Manner {
            forces: self.force_conflicts,
            waits: self.wait,
            patience: self.timeout,
            updates_runtimes: self.update_runtimes,
        };
        install::install(&session, &options, manner).await?;
        say(&format!(
            "usher is installed; `usher doctor --namespace {}` checks it",
            options.home
        ));
        Ok(ExitCode::SUCCESS)
    }
}

fn default_image() -> String {
    remark(&format!(
        "usher: no --image was given, so the nodes must have {DEFAULT_IMAGE} already"
    ));
    DEFAULT_IMAGE.to_owned()
}

impl Uninstall {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let (client, _) = self.connection.open().await?;
        let extent = if self.purge {
            install::Extent::Purge
        } else {
            install::Extent::Manager
        };
        let removal = Removal::plan(&client, self.namespace.as_deref(), extent).await?;
        let preview = || removal.actions().into_iter().chain(removal.notes());
        if self.dry_run {
            preview().for_each(|line| say(&line));
            return Ok(ExitCode::SUCCESS);
        }
        if self.purge && !self.yes && io::stdin().is_terminal() && !removal.actions().is_empty() {
            preview().for_each(|line| remark(&line));
            anyhow::ensure!(is_confirmed()?, "nothing was changed");
        }
        removal
            .carry_out(&Session {
                client: &client,
                say: &say,
            })
            .await?;
        Ok(ExitCode::SUCCESS)
    }
}

fn is_confirmed() -> io::Result<bool> {
    write!(io::stderr(), "This cannot be undone. Go on? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
