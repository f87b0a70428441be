//! A container, as Kubernetes defines it.

use super::{
    declare::views,
    leaves::{Amount, Int32, Int64, List, Map, Text},
    node::Node,
};

views! {
    pub Container(Node) as "Container" {
        args: List<Text> = "args",
        env: List<Variable> = "env",
        image: Text = "image",
        image_pull_policy: Text = "imagePullPolicy",
        lifecycle: Node = "lifecycle",
        name: Text = "name",
        ports: List<ContainerPort> = "ports",
        readiness_probe: Probe = "readinessProbe",
        resources: Resources = "resources",
        security_context: SecurityContext = "securityContext",
        volume_mounts: List<Mount> = "volumeMounts",
    }

    pub NamedContainer(Container) {
        name: Text = "name" => required(),
    }

    pub Variable(Node) as "EnvVar" {
        name: Text = "name",
        value: Text = "value",
        value_from: Node = "valueFrom",
    }

    pub ContainerPort(Node) {
        container_port: Int32 = "containerPort",
        name: Text = "name",
        protocol: Text = "protocol",
    }

    pub Probe(Node) {
        http_get: HttpGet = "httpGet",
        tcp_socket: Node = "tcpSocket",
    }

    pub HttpGet(Node) {
        path: Text = "path",
    }

    pub Resources(Node) as "ResourceRequirements" {
        limits: Map<Amount> = "limits",
        requests: Map<Amount> = "requests",
    }

    pub SecurityContext(Node) {
        run_as_user: Int64 = "runAsUser",
    }

    pub Mount(Node) {
        mount_path: Text = "mountPath",
        name: Text = "name",
    }
}

impl<'a> Container<'a> {
    /// The variable's literal value, which is empty if it comes from elsewhere.
    pub fn variable(self, name: &str) -> Option<&'a str> {
        self.env()
            .named(name)
            .map(|variable| variable.value().text())
    }

    /// Whether any argument starts with the flag.
    pub fn has_flag(self, flag: &str) -> bool {
        self.args().texts().any(|arg| arg.starts_with(flag))
    }

    pub fn first_port(self) -> Option<i64> {
        self.ports().first().container_port().get()
    }

    pub fn has_nvidia_gpu(self) -> bool {
        self.resources()
            .limits()
            .keys()
            .any(|name| name == "nvidia.com/gpu" || name.starts_with("nvidia.com/mig"))
    }
}

impl<'a> Resources<'a> {
    /// The names of the resources whose limit is below their request.
    pub fn starved(self) -> impl Iterator<Item = &'a str> {
        self.requests().iter().filter_map(move |(name, request)| {
            (self.limits().get(name).get()? < request.get()?).then_some(name)
        })
    }
}
