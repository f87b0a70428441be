//! The few messages of etcd's v3 API that are needed.

use prost::Message;

#[derive(Message)]
pub struct Granted {
    #[prost(string, tag = "2")]
    pub token: String,
}

/// For a watch, the third field is the revision to start at. For a list it is the limit.
#[derive(Message)]
pub struct Range {
    #[prost(bytes, tag = "1")]
    pub from: Vec<u8>,
    #[prost(bytes, tag = "2")]
    pub until: Vec<u8>,
    #[prost(int64, tag = "3")]
    pub number: i64,
}

#[derive(Message)]
pub struct Page {
    #[prost(message, required, tag = "1")]
    pub header: Header,
    #[prost(message, repeated, tag = "2")]
    pub records: Vec<Record>,
    #[prost(bool, tag = "3")]
    pub more: bool,
}

#[derive(Message)]
pub struct Header {
    #[prost(int64, tag = "3")]
    pub revision: i64,
}

#[derive(Message)]
pub struct Record {
    #[prost(bytes, tag = "1")]
    pub key: Vec<u8>,
    #[prost(bytes, tag = "5")]
    pub value: Vec<u8>,
}

#[derive(Message)]
pub struct Watch {
    #[prost(message, required, tag = "1")]
    pub create: Range,
}

#[derive(Message)]
pub struct News {
    #[prost(bool, tag = "4")]
    pub cancelled: bool,
    #[prost(message, repeated, tag = "11")]
    pub events: Vec<Event>,
}

#[derive(Message)]
pub struct Event {
    #[prost(int32, tag = "1")]
    pub deleted: i32,
    #[prost(message, required, tag = "2")]
    pub record: Record,
}

/// Names a user or a role, and may give a password or a role. The calls that manage logins all
/// number their fields in this way.
#[derive(Message)]
pub struct Account {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub detail: String,
}

#[derive(Message)]
pub struct Grant {
    #[prost(string, tag = "1")]
    pub role: String,
    #[prost(message, required, tag = "2")]
    pub permission: Permission,
}

#[derive(Message)]
pub struct Permission {
    /// 2 allows reading and writing.
    #[prost(int32, tag = "1")]
    pub access: i32,
    #[prost(bytes, tag = "2")]
    pub from: Vec<u8>,
    #[prost(bytes, tag = "3")]
    pub until: Vec<u8>,
}
