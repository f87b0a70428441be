//! The few messages of etcd's v3 API that are needed.

use prost::Message;

/// etcd's `AuthenticateResponse`.
#[derive(Message)]
pub struct Granted {
    #[prost(string, tag = "2")]
    pub token: String,
}

/// A range of keys, as in etcd's `RangeRequest` and `WatchCreateRequest`. `number` is the limit of
/// a list, or the revision at which a watch starts.
#[derive(Message)]
pub struct Range {
    #[prost(bytes, tag = "1")]
    pub from: Vec<u8>,
    #[prost(bytes, tag = "2")]
    pub until: Vec<u8>,
    #[prost(int64, tag = "3")]
    pub number: i64,
}

/// etcd's `RangeResponse`.
#[derive(Message)]
pub struct Page {
    #[prost(message, required, tag = "1")]
    pub header: Header,
    #[prost(message, repeated, tag = "2")]
    pub records: Vec<Record>,
    #[prost(bool, tag = "3")]
    pub more: bool,
}

/// etcd's `ResponseHeader`.
#[derive(Message)]
pub struct Header {
    #[prost(int64, tag = "3")]
    pub revision: i64,
}

/// etcd's `KeyValue`.
#[derive(Message)]
pub struct Record {
    #[prost(bytes, tag = "1")]
    pub key: Vec<u8>,
    #[prost(bytes, tag = "5")]
    pub value: Vec<u8>,
}

/// etcd's `WatchRequest`.
#[derive(Message)]
pub struct Watch {
    #[prost(message, required, tag = "1")]
    pub create: Range,
}

/// etcd's `WatchResponse`.
#[derive(Message)]
pub struct News {
    #[prost(bool, tag = "4")]
    pub cancelled: bool,
    #[prost(message, repeated, tag = "11")]
    pub events: Vec<Event>,
}

/// A put or a deletion that an etcd watch reports.
#[derive(Message)]
pub struct Event {
    #[prost(int32, tag = "1")]
    pub deleted: i32,
    #[prost(message, required, tag = "2")]
    pub record: Record,
}

/// A request that names an etcd user or role, with a password or a role in `detail` if the call
/// needs one. The calls that manage logins all number their fields in this way.
#[derive(Message)]
pub struct Account {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub detail: String,
}

/// etcd's `AuthRoleGrantPermissionRequest`.
#[derive(Message)]
pub struct Grant {
    #[prost(string, tag = "1")]
    pub role: String,
    #[prost(message, required, tag = "2")]
    pub permission: Permission,
}

/// An etcd role's access to a range of keys.
#[derive(Message)]
pub struct Permission {
    /// The type of access, where 2 allows reading and writing.
    #[prost(int32, tag = "1")]
    pub access: i32,
    #[prost(bytes, tag = "2")]
    pub from: Vec<u8>,
    #[prost(bytes, tag = "3")]
    pub until: Vec<u8>,
}
