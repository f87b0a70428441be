//! What the services would lose if the cluster went back to KServe.

use crate::{
    cluster::{Client, Target},
    config::{Config, Site, features::Features},
    install::session::{InstallError, Step, describe},
    json::Json,
    kinds,
    no_effect::losses,
    object::{Kind, keys, view::KeyValues},
};
use serde_json::Value;

#[derive(Default)]
pub struct Losses {
    /// A line for each setting that each object would lose.
    pub lines: Vec<String>,
    /// Whether some service would lose TLS, or move to another gateway or ingress class.
    pub is_grave: bool,
}

pub async fn foresee(client: &Client, manager: &Value) -> Result<Losses, InstallError> {
    let place = Target::new(Kind::ConfigMap, manager.namespace(), keys::CONFIG_MAP);
    let config = match client.get(place).await.to("read the config")? {
        Some(map) => Config::load(KeyValues::of(&map).data().json(), Site::default(), None),
        None => Config::unread(Site::default()),
    };
    let mut losses = Losses::default();
    for (kind, _) in kinds::parents(Features::INSTALLED) {
        let all = client.all(kind, "", "").await;
        for object in all.to(format!("list {}", kind.resource()))? {
            for loss in losses::of(&object, &config) {
                losses.is_grave |= loss.is_grave;
                losses.lines.push(format!(
                    "{}: under KServe, {} loses {}: {}",
                    if loss.is_grave { "danger" } else { "warning" },
                    describe(kind, &object),
                    loss.setting,
                    loss.effect
                ));
            }
        }
    }
    Ok(losses)
}
