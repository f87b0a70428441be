//! What is read of a MutatingWebhookConfiguration or a ValidatingWebhookConfiguration.

use super::{
    declare::views,
    leaves::{List, Text},
    meta::Object,
    node::Node,
};

views! {
    pub Registration(Object) {
        webhooks: List<Webhook> = "webhooks",
    }

    pub Webhook(Node) {
        client_config: WebhookClient = "clientConfig",
        failure_policy: Text = "failurePolicy",
        name: Text = "name",
    }

    pub WebhookClient(Node) {
        ca_bundle: Text = "caBundle",
        service: WebhookService = "service",
        url: Text = "url",
    }

    pub WebhookService(Node) {
        name: Text = "name",
        namespace: Text = "namespace",
        path: Text = "path",
    }
}
