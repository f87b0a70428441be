//! The protobuf messages of the three gRPC methods of `mmesh.ModelMesh` that usher calls. The field
//! tags and enum values are those of ModelMesh's protocol.

use prost::{Enumeration, Message};

pub const SET: &str = "/mmesh.ModelMesh/setVModel";
pub const DELETE: &str = "/mmesh.ModelMesh/deleteVModel";
pub const STATUS: &str = "/mmesh.ModelMesh/getVModelStatus";

/// A vmodel: an alias that points to one version of a model at a time. This message is also the
/// whole request of the `DELETE` and `STATUS` methods.
#[derive(Clone, PartialEq, Message)]
pub struct Alias {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub owner: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct SetAlias {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "10")]
    pub owner: String,
    #[prost(string, tag = "2")]
    pub target_id: String,
    #[prost(message, optional, tag = "4")]
    pub info: Option<ModelInfo>,
    #[prost(bool, tag = "5")]
    pub auto_delete: bool,
    #[prost(bool, tag = "6")]
    pub load_now: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct ModelInfo {
    #[prost(string, tag = "1")]
    pub model_type: String,
    #[prost(string, tag = "2")]
    pub path: String,
    #[prost(string, tag = "3")]
    pub key: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct AliasStatus {
    #[prost(enumeration = "Transition", tag = "1")]
    pub transition: i32,
    #[prost(string, tag = "2")]
    pub active_id: String,
    #[prost(string, tag = "3")]
    pub target_id: String,
    #[prost(message, optional, tag = "4")]
    pub active: Option<ModelStatus>,
    #[prost(message, optional, tag = "5")]
    pub target: Option<ModelStatus>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ModelStatus {
    #[prost(enumeration = "Load", tag = "1")]
    pub load: i32,
    #[prost(string, repeated, tag = "2")]
    pub errors: Vec<String>,
    #[prost(message, repeated, tag = "3")]
    pub copies: Vec<ModelCopy>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ModelCopy {
    #[prost(string, tag = "1")]
    pub location: String,
    #[prost(enumeration = "Load", tag = "2")]
    pub load: i32,
    #[prost(uint64, tag = "3")]
    pub milliseconds: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
pub enum Transition {
    NotFound = 0,
    Defined = 1,
    Underway = 2,
    Failed = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
pub enum Load {
    NotFound = 0,
    NotLoaded = 1,
    Loading = 2,
    Loaded = 3,
    Failed = 4,
}
