//! The differences that have been found, as text.

use crate::{
    cluster::Client, inject, install::describe, json::Json, kinds::llm::certificate,
    manifest::to_yaml, object::Kind, plan::drift,
};
use serde_json::Value;

#[derive(Default)]
pub struct Changes {
    pub text: String,
    /// A line for each object that would be created, updated or deleted.
    pub objects: Vec<String>,
    pub restarts: Vec<String>,
    /// The children that would be deleted. A deleted workload is listed in `restarts` instead.
    pub deletions: Vec<String>,
    /// The workloads whose pod templates would stay as they are.
    pub held: Vec<String>,
}

impl Changes {
    /// Records a child's change, and any restart or deletion that it means. `before` is null for a
    /// new child, and `after` for one that would be deleted.
    pub fn add(&mut self, kind: Kind, before: &Value, after: &Value) {
        if before.is_set() && drift::restarts_pods(kind, before, after) {
            let fate = if after.is_set() {
                "restart its pods"
            } else {
                "be deleted"
            };
            self.restarts
                .push(format!("{} would {fate}", describe(kind, before)));
        } else if before.is_set() && after.is_null() {
            let name = describe(kind, before);
            self.deletions.push(format!("{name} would be deleted"));
        }
        self.show(kind, before, after);
    }

    /// Records the update of a live child. Only the API server knows all its defaults and hooks, so
    /// a dry run is sent before a restart is reported.
    pub async fn update(&mut self, client: &Client, kind: Kind, live: &Value, merged: &Value) {
        if drift::needs_remaking(kind, live, merged) && drift::restarts_pods(kind, live, merged) {
            let name = describe(kind, live);
            self.restarts.push(format!(
                "{name} would be replaced, and lose all its pods at once"
            ));
            return self.show(kind, live, merged);
        }
        if !drift::restarts_pods(kind, live, merged) {
            return self.show(kind, live, merged);
        }
        match client.try_replace(kind, merged).await {
            Ok(stored) => self.add(kind, live, &stored),
            Err(error) => {
                let doubt = format!(
                    "{} may restart its pods; a dry run could not confirm it: {error}",
                    describe(kind, live)
                );
                self.restarts.push(doubt);
                self.show(kind, live, merged);
            }
        }
    }

    fn show(&mut self, kind: Kind, before: &Value, after: &Value) {
        let essence = |object: &Value| {
            let mut object = object.clone();
            object.unset("status");
            if let Some(metadata) = object.get_mut("metadata") {
                metadata.unset("managedFields");
                metadata.unset("generation");
            }
            object
        };
        if essence(before) == essence(after) {
            return;
        }
        let shown = |object: &Value| {
            let mut object = essence(&certificate::shown(object));
            inject::conceal(&mut object);
            to_yaml(object.is_set().then_some(&object))
                .trim_start_matches("---\n")
                .to_owned()
        };
        let subject = if before.is_set() { before } else { after };
        let old = shown(before);
        let new = shown(after);
        let path = format!(
            "{}/{}/{}",
            subject.namespace(),
            kind.resource(),
            subject.name()
        );
        self.text += &similar::TextDiff::from_lines(&old, &new)
            .unified_diff()
            .header(&format!("live/{path}"), &format!("usher/{path}"))
            .to_string();
        let fate = match (before.is_set(), after.is_set()) {
            (false, _) => "created",
            (true, true) => "updated",
            (true, false) => "deleted",
        };
        self.objects
            .push(format!("{} would be {fate}", describe(kind, subject)));
    }
}
