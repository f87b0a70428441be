//! Views of the children that usher makes, with the fields that usher reads back.

use super::{
    declare::views,
    leaves::{Flag, Int32, Int64, List, StringMap, Text},
    meta::{Object, ServingStatus, Status},
    node::Node,
    pod::{LabelSelector, Pod, PodSpec},
};

views! {
    pub Deployment(Object) {
        spec: DeploymentSpec = "spec",
        status: DeploymentStatus = "status",
    }

    pub DeploymentSpec(Node) {
        replicas: Int32 = "replicas",
        selector: LabelSelector = "selector",
        template: Pod = "template",
    }

    pub DeploymentStatus(Status) {
        available_replicas: Int32 = "availableReplicas",
        replicas: Int32 = "replicas",
        updated_replicas: Int32 = "updatedReplicas",
    }

    pub Service(Object) {
        spec: ServiceSpec = "spec",
    }

    pub ServiceSpec(Node) {
        cluster_ip: Text = "clusterIP",
        cluster_ips: List<Text> = "clusterIPs",
        ports: List<ServicePort> = "ports",
        selector: StringMap = "selector",
    }

    pub ServicePort(Node) {
        app_protocol: Text = "appProtocol",
        port: Int32 = "port",
        target_port: Node = "targetPort",
    }

    pub KnativeStatus(ServingStatus) {
        latest_created_revision_name: Text = "latestCreatedRevisionName",
        latest_ready_revision_name: Text = "latestReadyRevisionName",
        traffic: List<TrafficTarget> = "traffic",
    }

    pub TrafficTarget(Node) {
        latest_revision: Flag = "latestRevision",
        percent: Int64 = "percent",
        revision_name: Text = "revisionName",
    }

    pub HttpRoute(Object) {
        spec: HttpRouteSpec = "spec",
        status: HttpRouteStatus = "status",
    }

    pub HttpRouteSpec(Node) {
        hostnames: List<Text> = "hostnames",
        parent_refs: List<RouteTarget> = "parentRefs",
        rules: List<HttpRouteRule> = "rules",
    }

    pub HttpRouteRule(Node) {
        backend_refs: List<RouteTarget> = "backendRefs",
        matches: List<RouteMatch> = "matches",
    }

    pub RouteMatch(Node) {
        headers: List<Matcher> = "headers",
        path: Matcher = "path",
    }

    pub Matcher(Node) {
        name: Text = "name",
        r#type: Text = "type",
        value: Text = "value",
    }

    /// A route's reference to a Gateway or to a backend.
    pub RouteTarget(Node) {
        group: Text = "group",
        kind: Text = "kind",
        name: Text = "name",
        namespace: Text = "namespace",
        port: Int32 = "port",
        section_name: Text = "sectionName",
    }

    pub IngressRule(Node) {
        host: Text = "host",
        http: IngressPaths = "http",
    }

    pub IngressPaths(Node) {
        paths: List<IngressPath> = "paths",
    }

    pub IngressPath(Node) {
        path: Text = "path",
    }

    pub VirtualService(Object) {
        spec: VirtualServiceSpec = "spec",
    }

    pub VirtualServiceSpec(Node) {
        hosts: List<Text> = "hosts",
        http: List<VirtualRule> = "http",
    }

    pub VirtualRule(Node) {
        matches: List<VirtualMatch> = "match",
    }

    pub VirtualMatch(Node) {
        authority: StringMatch = "authority",
        gateways: List<Text> = "gateways",
        uri: StringMatch = "uri",
    }

    pub StringMatch(Node) {
        exact: Text = "exact",
        regex: Text = "regex",
    }

    pub HttpRouteStatus(Node) {
        parents: List<GatewayStatus> = "parents",
    }

    pub GatewayStatus(Status) {
        parent_ref: RouteTarget = "parentRef",
    }
}

impl<'a> Deployment<'a> {
    pub fn pod(self) -> PodSpec<'a> {
        self.spec().template().spec()
    }
    pub fn is_scaled_to_zero(self) -> bool {
        self.spec().replicas().get() == Some(0)
    }

    pub fn available(self) -> i64 {
        self.status().available_replicas().get().unwrap_or(0)
    }

    pub fn wanted(self) -> i64 {
        self.spec().replicas().get().unwrap_or(1)
    }

    /// Returns how many pods have the Deployment's newest template.
    pub fn updated(self) -> i64 {
        self.status().updated_replicas().get().unwrap_or(0)
    }

    /// Whether pods of an earlier template remain. Terminating pods do not count.
    pub fn has_earlier_pods(self) -> bool {
        self.status().replicas().get().unwrap_or(0) > self.updated()
    }

    /// Whether all the wanted pods are available, and no pod of an earlier template remains.
    pub fn is_complete(self) -> bool {
        !self.has_earlier_pods() && self.available() >= self.wanted()
    }
}

impl<'a> HttpRoute<'a> {
    /// Returns the route's `parentRefs` that other namespaces may use too: all but the Gateways in
    /// the route's own namespace.
    pub fn shared_parents(self) -> impl Iterator<Item = RouteTarget<'a>> {
        self.spec().parent_refs().iter().filter(move |parent| {
            let is_gateway = parent.kind().filled().is_none_or(|kind| kind == "Gateway");
            !is_gateway || parent.place(self.namespace()).0 != self.namespace()
        })
    }
}

impl<'a> RouteTarget<'a> {
    /// Returns the target's namespace and name. `namespace` is that of the object that refers to
    /// the target, and is the default.
    pub fn place(self, namespace: &'a str) -> (&'a str, &'a str) {
        (
            self.namespace().filled().unwrap_or(namespace),
            self.name().text(),
        )
    }
}

impl ServicePort<'_> {
    pub fn is_grpc(self) -> bool {
        self.app_protocol() == "kubernetes.io/h2c"
    }
}
