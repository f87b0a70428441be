//! An InferenceGraph, as of KServe v0.20.0.

use crate::object::view::{
    Flag, Int32, Int64, List, Map, Node, Object, Resources, SCALE_METRICS, Scheduling, Text, views,
};

views! {
    pub Graph(Object) {
        spec: GraphSpec = "spec",
    }

    pub GraphSpec(Scheduling) {
        max_replicas: Int32 = "maxReplicas",
        min_replicas: Int32 = "minReplicas",
        node_name: Text = "nodeName",
        nodes: Map<GraphNode> = "nodes" => required(),
        resources: Resources = "resources",
        router_timeouts: RouterTimeouts = "routerTimeouts",
        scale_metric: Text = "scaleMetric" => one_of(SCALE_METRICS),
        scale_target: Int32 = "scaleTarget",
        service_account_name: Text = "serviceAccountName",
        timeout: Int64 = "timeout",
    }

    pub GraphNode(Node) {
        router_type: Text = "routerType"
            => one_of(&["Sequence", "Splitter", "Ensemble", "Switch"]) => required(),
        steps: List<GraphStep> = "steps",
    }

    pub GraphStep(Node) {
        condition: Text = "condition",
        data: Text = "data",
        dependency: Text = "dependency" => one_of(&["Soft", "Hard"]),
        map_predictions_to_instances: Flag = "mapPredictionsToInstances",
        name: Text = "name",
        node_name: Text = "nodeName",
        service_name: Text = "serviceName",
        service_url: Text = "serviceUrl",
        weight: Int64 = "weight",
    }

    pub RouterTimeouts(Node) {
        server_idle: Int64 = "serverIdle",
        server_read: Int64 = "serverRead",
        server_write: Int64 = "serverWrite",
        service_client: Int64 = "serviceClient",
    }
}

/// The name of the node at which requests enter a graph.
pub const ROOT: &str = "root";

impl<'a> Graph<'a> {
    /// Returns every step of the graph, each with the name of its node.
    pub fn steps(self) -> impl Iterator<Item = (&'a str, GraphStep<'a>)> {
        self.spec()
            .nodes()
            .iter()
            .flat_map(|(name, node)| node.steps().iter().map(move |step| (name, step)))
    }
}
