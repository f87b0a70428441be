//! Every test that uses usher from outside. Those under `cluster::` start etcd and kube-apiserver
//! on loopback, and those under `with_tools::` run other programs.
#![cfg(test)]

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
mod with_tools;
