//! Changes the image of KServe's manager, and records the previous image in an annotation so that
//! it can be put back.

use super::{
    controller::Controller,
    manager::{OWN_IMAGE, PREVIOUS_IMAGE, image, is_taken, previous_image},
};
use crate::{
    cluster::Target,
    install::session::{InstallError, Session, Step, describe},
    json::Json,
    object::Kind,
};
use serde_json::Value;

/// What a takeover sets on the Deployment. An annotation with no value is removed.
struct Setting<'a> {
    image: &'a str,
    previous: Option<&'a str>,
    own: Option<&'a str>,
    is_usher: bool,
}

pub async fn take(session: &Session<'_>, manager: &Value, own: &str) -> Result<(), InstallError> {
    let previous = if is_taken(manager) {
        previous_image(manager)
    } else {
        image(manager)
    };
    if let Some(earlier) = manager
        .annotation(PREVIOUS_IMAGE)
        .filter(|it| *it != previous)
    {
        (session.say)(&format!(
            "warning: {previous} is taken for an upgrade of KServe from {earlier}; if it is not, \
             set the annotation {PREVIOUS_IMAGE} back"
        ));
    }
    let setting = Setting {
        image: own,
        previous: Some(previous),
        own: Some(own),
        is_usher: true,
    };
    set(session, manager, &setting).await?;
    (session.say)(&format!(
        "{} is rolling out {own}; usher doctor checks it, and usher uninstall puts {previous} back",
        describe(Kind::Deployment, manager)
    ));
    Ok(())
}

/// Undoes [`take`]. `before` is the Deployment as it was passed to [`take`].
pub async fn restore(session: &Session<'_>, before: &Value) -> Result<(), InstallError> {
    let setting = Setting {
        image: image(before),
        previous: before.annotation(PREVIOUS_IMAGE),
        own: before.annotation(OWN_IMAGE),
        is_usher: is_taken(before),
    };
    set(session, before, &setting).await
}

pub async fn give_back(session: &Session<'_>, manager: Value) -> Result<(), InstallError> {
    let setting = Setting {
        image: previous_image(&manager),
        previous: None,
        own: None,
        is_usher: false,
    };
    set(session, &manager, &setting).await?;
    let name = describe(Kind::Deployment, &manager);
    (session.say)(&format!("{name} runs {} again", setting.image));
    Ok(())
}

async fn set(session: &Session<'_>, manager: &Value, to: &Setting<'_>) -> Result<(), InstallError> {
    // Conflicts are likely, since a Deployment's status changes often while it rolls out.
    const TRIES: usize = 5;
    let name = describe(Kind::Deployment, manager);
    let mut tries = 0;
    loop {
        let live = session
            .client
            .get(Target::of(Kind::Deployment, manager))
            .await;
        let mut live = live.to(format!("read {name}"))?.unwrap_or_default();
        let pod = live.at("spec").at("template").at("spec");
        let container = pod.named_mut("containers", "manager").ok_or_else(|| {
            InstallError::Stopped(format!(
                "{name} has no container named manager; set its image by hand"
            ))
        })?;
        container.set("image", to.image);
        if let Some(flag) = Controller::of(manager).flag() {
            let arguments = container.list("args");
            arguments.retain(|argument| argument != flag);
            arguments.extend(to.is_usher.then(|| flag.into()));
        }
        let annotations = live.at("metadata").at("annotations");
        for (key, value) in [(PREVIOUS_IMAGE, to.previous), (OWN_IMAGE, to.own)] {
            annotations.unset(key);
            annotations.set_some(key, value);
        }
        tries += 1;
        match session.client.replace(Kind::Deployment, &live).await {
            Err(error) if error.is_conflict() && tries < TRIES => {}
            outcome => return outcome.map(drop).to(format!("change the image of {name}")),
        }
    }
}
