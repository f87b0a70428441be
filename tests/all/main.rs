//! Every test that uses usher from outside. Those under `cluster::` start etcd and kube-apiserver
//! on loopback.
#![cfg(test)]

mod alerts;
mod cases;
mod cluster;
mod commands;
mod conformance;
mod deploy;
mod layout;
mod other_releases;
mod pods;
mod properties;
mod secrets;
mod server;
mod support;
