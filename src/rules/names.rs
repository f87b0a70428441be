//! The rules for an object's name, and for the names that are made from it.

use super::{report::Report, request::Request};
use crate::{
    object::{
        FieldPath, Mode, Rule,
        names::{self, LABEL_LIMIT},
        view::Object,
    },
    text::quoted,
    workload::public_host,
};

pub const INVALID_NAME: Rule = Rule::refusal(
    "invalid-name",
    "The name cannot be that of a Service, or of a model.",
    (),
);

pub const NAME_TOO_LONG: Rule = Rule::ratcheted(
    "name-too-long",
    "A Service name, label or host that is made from the name would be over 63 characters.",
    (),
);

pub fn invalid_name(request: &Request<'_>, out: &mut Report<'_>) {
    let name = Object::of(request.object).metadata().name();
    if !names::is_service_name(name.text()) {
        let rule = "use lower-case letters, digits and hyphens, starting with a letter and not \
                    ending with a hyphen";
        out.add(
            name,
            format!("{} cannot name a Service; {rule}", quoted(name.text())),
        );
    }
}

/// A name that is made from the object's, and what it is for.
pub struct Derived {
    pub purpose: &'static str,
    pub name: String,
}

/// Returns the names that are made from a workload's name, and may be too long for one DNS label.
pub fn derived_names(workload: String, mode: Option<Mode>, request: &Request<'_>) -> Vec<Derived> {
    let mut derived = Vec::with_capacity(3);
    if mode == Some(Mode::Standard) {
        derived.push(Derived {
            purpose: "label value",
            name: names::app(&workload),
        });
        let object = Object::of(request.object);
        let labels = object.labels().json();
        let annotations = object.annotations().json();
        let config = request.config.ingress.get();
        let host = config.and_then(|config| {
            public_host(&workload, object.namespace(), labels, annotations, config)
        });
        let parts = host.iter().flat_map(|host| host.split('.'));
        derived.extend(
            parts
                .filter(|part| part.len() > LABEL_LIMIT && part.contains(&workload))
                .map(|part| Derived {
                    purpose: "host label",
                    name: part.to_owned(),
                }),
        );
    }
    derived.push(Derived {
        purpose: "Service name",
        name: workload,
    });
    derived
}

pub fn name_too_long(object: Object<'_>, derived: &[Derived], out: &mut Report<'_>) {
    let too_long = || derived.iter().filter(|one| one.name.len() > LABEL_LIMIT);
    let Some(longest) = too_long().max_by_key(|one| one.name.len()) else {
        return;
    };
    let fits = object
        .name()
        .len()
        .saturating_sub(longest.name.len() - LABEL_LIMIT);
    let way_out = match fits {
        0 => "shorten the other parts of it".to_owned(),
        _ => format!("use a name of at most {fits} characters"),
    };
    let message = format!(
        "the {} {} would be longer than {LABEL_LIMIT} characters; {way_out}",
        longest.purpose,
        quoted(&longest.name)
    );
    // The names share one message, but each has its own identity, so that a new name is refused
    // even beside an old one.
    for one in too_long() {
        out.add_as(&one.name, FieldPath::new("metadata.name"), &message);
    }
}
