//! The tests that need Helm, kustomize or promtool, but no API server.

mod alerts;
mod helm_and_kustomize;
