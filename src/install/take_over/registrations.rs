//! The hooks that are registered with KServe's manager, and that usher would not answer.

use super::controller::Controller;
use crate::{
    admit::hooks::to_serve,
    certificates::authority::REGISTRATIONS,
    cluster::Client,
    install::session::{InstallError, Step},
    object::view::{Registration, Webhook},
};

pub struct Unserved {
    pub name: String,
    pub path: String,
    /// Whether the API server refuses a request when it cannot call this hook.
    pub blocks: bool,
}

/// The Service or host at which a hook is called, without the path.
#[derive(PartialEq)]
enum Server<'a> {
    Service { namespace: &'a str, name: &'a str },
    Host(&'a str),
}

fn address(hook: Webhook<'_>) -> (Server<'_>, &str) {
    let config = hook.client_config();
    let Some(url) = config.url().filled() else {
        let service = config.service();
        let (namespace, name) = (service.namespace().text(), service.name().text());
        return (Server::Service { namespace, name }, service.path().text());
    };
    let rest = url.trim_start_matches("https://");
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    (Server::Host(host), path)
}

/// Returns the hooks that are sent to `controller`, and that usher would not answer. Only hooks at
/// this controller's Service or host count, since KServe's other controllers serve their own hooks.
pub async fn unserved_hooks(
    client: &Client,
    controller: Controller,
    home: &str,
) -> Result<Vec<Unserved>, InstallError> {
    let mut registrations = Vec::new();
    for kind in REGISTRATIONS {
        registrations.extend(
            client
                .all(kind, "", "")
                .await
                .to("list the registrations")?,
        );
    }
    let hooks = registrations
        .iter()
        .flat_map(|it| Registration::of(it).webhooks());
    let hooks = Vec::from_iter(hooks);
    let mut servers = vec![Server::Service {
        namespace: home,
        name: controller.service(),
    }];
    for (server, path) in hooks.iter().map(|hook| address(*hook)) {
        let is_elsewhere = matches!(server, Server::Service { namespace, .. } if namespace != home);
        if controller.hooks().iter().any(|own| own.path == path) && !is_elsewhere {
            servers.push(server);
        }
    }
    let served = to_serve(controller.work());
    let unserved = hooks.into_iter().filter_map(|hook| {
        let (server, path) = address(hook);
        let is_unserved = servers.contains(&server) && served.iter().all(|own| own.path != path);
        is_unserved.then(|| Unserved {
            name: hook.name().text().to_owned(),
            path: path.to_owned(),
            blocks: hook.failure_policy() != "Ignore",
        })
    });
    Ok(unserved.collect())
}
