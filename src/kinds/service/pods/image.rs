//! The tag of a server's image, which follows `runtimeVersion` or the hardware.

use crate::{
    facts::runtime::Server,
    json::Json,
    object::{
        names::Image,
        view::{Container, ModelSpec},
    },
    text::quoted,
};
use serde_json::Value;

/// Adjusts the server's image to `runtimeVersion` or the hardware. If the result overrides or
/// ignores a field of the model, such as `image`, returns that field's name and a warning.
pub fn choose(
    container: &mut Value,
    model: ModelSpec<'_>,
    server: Server,
) -> Option<(&'static str, String)> {
    let before = Container::of(container).image().text().to_owned();
    tag_image(container, model.runtime_version().get(), server);
    rewritten_image(model, &before, Container::of(container))
}

/// Applies `runtimeVersion`, or else picks the image that is built for the hardware.
pub fn tag_image(container: &mut Value, version: Option<&str>, server: Server) {
    let image = Container::of(container).image().text();
    let is_tag = |tag: &str| {
        tag.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    };
    let tagged = image.rsplit_once(':').filter(|(_, tag)| is_tag(tag));
    let image = match (
        version,
        tagged,
        server,
        Container::of(container).has_nvidia_gpu(),
    ) {
        _ if image.contains("@sha256:") => return,
        (Some(version), _, _, _) => format!("{}:{version}", tagged.map_or(image, |(name, _)| name)),
        (
            None,
            Some((_, tag)),
            Server::Tensorflow | Server::TorchServe | Server::HuggingFace,
            true,
        ) if !tag.ends_with("-gpu") => {
            format!("{image}-gpu")
        }
        (None, Some((name, tag)), Server::Vllm, false) if !name.ends_with("-cpu") => {
            format!("{name}-cpu:{tag}")
        }
        _ => return,
    };
    container.set("image", image);
}

pub fn rewritten_image(
    model: ModelSpec<'_>,
    before: &str,
    server: Container<'_>,
) -> Option<(&'static str, String)> {
    let after = server.image().text();
    let version = model.runtime_version();
    if after == before {
        let message = "has no effect on an image that is named by its digest; remove it";
        return (version.is_set() && before.contains("@sha256:"))
            .then(|| ("runtimeVersion", message.to_owned()));
    }
    let runs = format!("the pod runs {} instead", quoted(after));
    let has_tag = Image::of(before).tag.is_some();
    let has_other_gpu = server
        .resources()
        .limits()
        .keys()
        .any(|name| name.ends_with("/gpu") || name.ends_with("/gaudi"));
    match (model.image().is_set(), version.is_set()) {
        (true, true) => has_tag.then(|| {
            (
                "image",
                format!("{runs}, with the tag of runtimeVersion; remove one of the two tags"),
            )
        }),
        (true, false) => Some((
            "image",
            format!(
                "{runs}, as KServe names the build for this hardware; to keep yours, give its \
                 tag as runtimeVersion too"
            ),
        )),
        (false, false) if has_other_gpu && !server.has_nvidia_gpu() => Some((
            "resources",
            format!(
                "KServe counts only NVIDIA's as GPUs, so {runs}; name an image for yours, with \
                 its tag as runtimeVersion"
            ),
        )),
        (false, _) => None,
    }
}
