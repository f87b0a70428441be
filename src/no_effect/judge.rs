//! Warns of each field, annotation, label and config key that is set but has no effect.

use super::{
    needs::OWN_PODS,
    setting::{Need, Place, Setting, WrittenSetting},
    situation::{Holder, Situation},
    table,
};
use crate::{
    json::Json,
    object::{
        Rule, keys,
        legacy::LEGACY,
        view::{Node, StringMap},
    },
    rules::{Report, annotations::meant},
    text::quoted,
};
use serde_json::Value;

pub const NO_EFFECT: Rule = Rule::warning(
    "no-effect",
    "A field, an annotation, a label or a config key does nothing here. See \
     [Settings](settings.md).",
    (),
);

/// The most annotations or labels that are judged in one map, since looking for a misspelling is
/// slow.
const MOST_MARKS: usize = 500;

/// Warns of each field, annotation, label and config key that has no effect on an object. `all` has
/// one situation for each component, or a single one if the object has no components.
pub fn settings(all: &[Situation<'_>], out: &mut Report<'_>) {
    for situation in all {
        let place = match situation.holder {
            Holder::Component(_) => Place::Component,
            Holder::Graph => Place::Graph,
            Holder::Runtime => Place::Runtime,
        };
        fields(
            situation,
            place,
            situation.spec().view(),
            &mut String::new(),
            out,
        );
    }
    let Some(first) = all
        .first()
        .filter(|it| !matches!(it.holder, Holder::Runtime))
    else {
        return;
    };
    marks(all, Place::Annotation, first.object.annotations(), out);
    marks(all, Place::Label, first.object.labels(), out);
    for situation in all
        .iter()
        .filter(|it| it.component().is_some() && !it.is_on_mesh())
    {
        let alone = std::slice::from_ref(situation);
        marks(
            alone,
            Place::Annotation,
            situation.spec().annotations(),
            out,
        );
        marks(alone, Place::Label, situation.spec().labels(), out);
    }
    config(first, out);
}

fn unmet(
    row: &'static Setting,
    situation: &Situation<'_>,
    given: WrittenSetting<'_>,
) -> Option<&'static Need> {
    let own_pods = (!row.is_for_mesh).then_some(&OWN_PODS);
    own_pods
        .into_iter()
        .chain(row.needs)
        .find(|need| !(need.holds)(situation, given))
}

fn message(need: &Need) -> String {
    format!(
        "has no effect here, as it acts only {}; {}",
        need.when, need.way_out
    )
}

/// Whether the value is an empty string or list, which Go clients send for fields that were not
/// set.
fn is_blank(value: &Value) -> bool {
    value == "" || (value.is_array() && value.items().is_empty())
}

fn fields(
    situation: &Situation<'_>,
    place: Place,
    siblings: Node<'_>,
    path: &mut String,
    out: &mut Report<'_>,
) {
    let stem = path.len();
    for (key, value) in siblings
        .fields()
        .filter(|(_, value)| !is_blank(value.json()))
    {
        path.truncate(stem);
        path.push_str(key);
        let Some(row) = table::find(place, path) else {
            continue;
        };
        let is_kubernetes = !row.keys.contains(&path.as_str());
        let is_empty = value
            .json()
            .as_object()
            .is_some_and(serde_json::Map::is_empty);
        match unmet(row, situation, WrittenSetting { value, siblings }) {
            Some(_) if is_kubernetes && is_empty => {}
            Some(need) => out.add(value, message(need)),
            // The keys inside these fields are the user's own, so the table does not list them.
            None if is_kubernetes || ["annotations", "labels", "nodes"].contains(&key) => {}
            None => {
                if LEGACY.iter().any(|legacy| legacy.key == path) {
                    path.replace_range(.., "model");
                }
                path.push('.');
                for item in value.each() {
                    let inner = path.len();
                    fields(situation, place, item, path, out);
                    path.truncate(inner);
                }
            }
        }
    }
}

/// Warns of each annotation or label that has no effect. A key that applies to several components
/// draws a warning only if it has no effect on any of those components.
fn marks(all: &[Situation<'_>], place: Place, marks: StringMap<'_>, out: &mut Report<'_>) {
    for (key, value) in marks.iter().take(MOST_MARKS) {
        let given = WrittenSetting {
            value: *value,
            siblings: *marks,
        };
        let Some(row) = table::find(place, key) else {
            if let Some(message) = all
                .first()
                .and_then(|it| unlisted(it, place, key, value.text()))
            {
                out.add(value, message);
            }
            continue;
        };
        let mut reasons = all.iter().map(|situation| unmet(row, situation, given));
        if let Some(need) = reasons.next().flatten()
            && reasons.all(|need| need.is_some())
        {
            out.add(value, message(need));
        } else if let Some(message) = all.first().and_then(|it| misnamed_secret(it, key)) {
            out.add(value, message);
        }
    }
}

/// Returns the warning for an annotation or a label that has no row in the table of settings, if
/// its key is evidently meant for KServe or Knative.
fn unlisted(
    situation: &Situation<'_>,
    place: Place,
    key: &str,
    value: &str,
) -> Option<&'static str> {
    let (prefix, name) = key.split_once('/')?;
    if !prefix.contains("kserve") && !prefix.contains("knative") {
        return None;
    }
    let configured = situation
        .cx
        .config
        .credentials
        .get()
        .map(|it| &it.storage_secret_name_annotation);
    if value == keys::CLUSTER_LOCAL || name == keys::CLUSTER_LOCAL || name.starts_with("visib") {
        Some(
            "has no effect; write networking.kserve.io/visibility: cluster-local under \
             metadata.labels",
        )
    } else if place == Place::Label {
        let is_annotation =
            prefix.contains("kserve") && table::find(Place::Annotation, key).is_some();
        is_annotation.then_some("has no effect as a label; move it to annotations")
    } else {
        // A misspelling of a known annotation is reported by another rule.
        let is_unknown = prefix == "serving.kserve.io"
            && configured.is_ok_and(|it| it != key)
            && meant(key).is_none();
        is_unknown.then_some(
            "is no annotation that KServe reads; remove it, or give it a prefix of your own",
        )
    }
}

/// Returns a warning if `key` is one of the usual annotations for naming the storage Secret, but
/// the config's `storageSecretNameAnnotation` chooses another annotation, or none.
fn misnamed_secret(situation: &Situation<'_>, key: &str) -> Option<String> {
    let configured = &situation
        .cx
        .config
        .credentials
        .get()
        .ok()?
        .storage_secret_name_annotation;
    let is_misnamed = [keys::STORAGE_SECRET_NAME, keys::OLDER_SECRET_NAME].contains(&key)
        && key != configured
        && !situation.is_on_mesh();
    is_misnamed.then(|| match configured.as_str() {
        "" => "has no effect, as the config has no storageSecretNameAnnotation; list the \
                     Secret in the ServiceAccount"
            .to_owned(),
        name if situation.object.annotations().get(name).is_set() => {
            format!("has no effect beside {}; remove it", quoted(name))
        }
        name => format!(
            "has no effect, so the pod gets no credentials; with this cluster's config the \
             annotation is {}",
            quoted(name)
        ),
    })
}

fn config(situation: &Situation<'_>, out: &mut Report<'_>) {
    let nothing = Node::of(&Value::Null);
    let given = WrittenSetting {
        value: nothing,
        siblings: nothing,
    };
    for row in table::CONFIG {
        if let Some(need) = row
            .needs
            .iter()
            .find(|need| !(need.holds)(situation, given))
        {
            out.add(
                situation.object.any_spec(),
                format!("the config's {} {}", row.keys[0], message(need)),
            );
        }
    }
}
