//! Views of the fields that all kinds share, such as metadata, owner references and conditions.

use super::{
    declare::views,
    leaves::{Flag, Int64, List, StringMap, Text},
    node::Node,
};
use crate::object::kind::Kind;

views! {
    pub Object(Node) {
        api_version: Text = "apiVersion",
        kind: Text = "kind",
        metadata: Metadata = "metadata",
        status: Status = "status" => unchecked(),
    }

    pub Metadata(Node) as "ObjectMeta" {
        annotations: StringMap = "annotations",
        creation_timestamp: Text = "creationTimestamp",
        deletion_timestamp: Text = "deletionTimestamp",
        finalizers: List<Text> = "finalizers",
        generate_name: Text = "generateName",
        generation: Int64 = "generation",
        labels: StringMap = "labels",
        name: Text = "name",
        namespace: Text = "namespace",
        owner_references: List<OwnerReference> = "ownerReferences",
        resource_version: Text = "resourceVersion",
        uid: Text = "uid",
    }

    pub OwnerReference(Node) {
        controller: Flag = "controller",
        kind: Text = "kind",
        name: Text = "name",
        uid: Text = "uid",
    }

    pub Status(Node) {
        annotations: StringMap = "annotations",
        conditions: List<Condition> = "conditions",
        observed_generation: Int64 = "observedGeneration",
    }

    pub Condition(Node) {
        last_transition_time: Text = "lastTransitionTime",
        message: Text = "message",
        observed_generation: Int64 = "observedGeneration",
        reason: Text = "reason",
        status: Text = "status",
        r#type: Text = "type",
    }

    /// The status of something that takes requests.
    pub ServingStatus(Status) {
        address: Address = "address",
        url: Text = "url",
    }

    pub Address(Node) {
        url: Text = "url",
    }

    /// A ConfigMap or a Secret.
    pub KeyValues(Object) {
        data: StringMap = "data",
        binary_data: StringMap = "binaryData",
        string_data: StringMap = "stringData",
    }
}

impl<'a> Status<'a> {
    pub fn condition(self, kind: &str) -> Option<Condition<'a>> {
        self.conditions().iter().find(|one| one.r#type() == kind)
    }
}

impl<'a> Object<'a> {
    pub fn name(self) -> &'a str {
        self.metadata().name().text()
    }

    pub fn namespace(self) -> &'a str {
        self.metadata().namespace().text()
    }

    pub fn labels(self) -> StringMap<'a> {
        self.metadata().labels()
    }

    pub fn annotations(self) -> StringMap<'a> {
        self.metadata().annotations()
    }

    pub fn generation(self) -> Option<i64> {
        self.metadata().generation().get()
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind.name()
    }

    /// Whether the object's status describes its latest spec, going by `observedGeneration`.
    pub fn is_observed(self) -> bool {
        self.status().observed_generation().get() == self.generation()
    }

    /// Whether the object's generation is later than `seen`, the `observedGeneration` of a status
    /// or a condition. Not every controller sets that, so a missing one gives false.
    pub fn is_newer_than(self, seen: Int64<'_>) -> bool {
        seen.get().is_some() && seen.get() < self.generation()
    }

    /// Whether the object's status is known to be about an earlier spec.
    pub fn is_unseen(self) -> bool {
        self.is_newer_than(self.status().observed_generation())
    }

    pub fn has_finalizer(self, name: &str) -> bool {
        self.metadata().finalizers().contains(name)
    }

    pub fn finalizers_but(self, name: &str) -> Vec<&'a str> {
        self.metadata()
            .finalizers()
            .texts()
            .filter(|held| *held != name)
            .collect()
    }

    /// Returns the owner reference that has `controller: true`.
    pub fn controller(self) -> Option<OwnerReference<'a>> {
        self.metadata()
            .owner_references()
            .iter()
            .find(|owner| owner.controller().is_on())
    }

    /// Returns the object's `spec` as an untyped node, whatever the kind.
    pub fn any_spec(self) -> Node<'a> {
        self.field("spec")
    }
}
