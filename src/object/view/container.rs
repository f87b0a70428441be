//! A container, as Kubernetes defines it.

use super::{
    declare::views,
    leaves::{Amount, Flag, Int32, Int64, List, Map, Text},
    node::Node,
    security::SecurityContext,
};
use crate::json::Json;

views! {
    pub Container(Node) as "Container" {
        args: List<Text> = "args",
        command: List<Text> = "command",
        env: List<Variable> = "env",
        image: Text = "image",
        image_pull_policy: Text = "imagePullPolicy",
        lifecycle: Lifecycle = "lifecycle",
        liveness_probe: Probe = "livenessProbe",
        name: Text = "name",
        ports: List<ContainerPort> = "ports",
        readiness_probe: Probe = "readinessProbe",
        resources: Resources = "resources",
        restart_policy: Text = "restartPolicy",
        security_context: SecurityContext = "securityContext",
        startup_probe: Probe = "startupProbe",
        volume_devices: List<Reference> = "volumeDevices",
        volume_mounts: List<Mount> = "volumeMounts",
    }

    pub NamedContainer(Container) {
        name: Text = "name" => required(),
    }

    pub Variable(Node) as "EnvVar" {
        name: Text = "name",
        value: Text = "value",
        value_from: VariableSource = "valueFrom",
    }

    pub VariableSource(Node) {
        field_ref: FieldReference = "fieldRef",
        resource_field_ref: ResourceReference = "resourceFieldRef",
    }

    pub FieldReference(Node) {
        field_path: Text = "fieldPath",
    }

    pub ResourceReference(Node) {
        divisor: Amount = "divisor",
        resource: Text = "resource",
    }

    pub ContainerPort(Node) {
        container_port: Int32 = "containerPort",
        host_port: Int32 = "hostPort",
        name: Text = "name",
        protocol: Text = "protocol",
    }

    /// What a probe or a lifecycle hook does.
    pub Handler(Node) {
        exec: Node = "exec",
        http_get: HttpGet = "httpGet",
        tcp_socket: Socket = "tcpSocket",
    }

    pub Probe(Handler) {
        failure_threshold: Int32 = "failureThreshold",
        grpc: Node = "grpc",
        period_seconds: Int32 = "periodSeconds",
        success_threshold: Int32 = "successThreshold",
        termination_grace_period_seconds: Int64 = "terminationGracePeriodSeconds",
        timeout_seconds: Int32 = "timeoutSeconds",
    }

    pub Socket(Node) {
        host: Text = "host",
        /// The port, as a number or as the name of one of the container's ports.
        port: Node = "port",
    }

    pub HttpGet(Socket) {
        path: Text = "path",
    }

    pub Lifecycle(Node) {
        post_start: LifecycleHook = "postStart",
        pre_stop: LifecycleHook = "preStop",
    }

    pub LifecycleHook(Handler) {
        sleep: Sleep = "sleep",
    }

    pub Sleep(Node) {
        seconds: Int64 = "seconds",
    }

    pub Resources(Node) as "ResourceRequirements" {
        claims: List<Reference> = "claims",
        limits: Map<Amount> = "limits",
        requests: Map<Amount> = "requests",
    }

    pub Mount(Node) {
        mount_path: Text = "mountPath",
        mount_propagation: Text = "mountPropagation",
        name: Text = "name",
        read_only: Flag = "readOnly",
        recursive_read_only: Text = "recursiveReadOnly",
        sub_path: Text = "subPath",
        sub_path_expr: Text = "subPathExpr",
    }

    /// Any item of which only the `name` field is read.
    pub Reference(Node) {
        name: Text = "name",
    }
}

impl<'a> Handler<'a> {
    pub fn sockets(self) -> impl Iterator<Item = Socket<'a>> {
        [*self.http_get(), self.tcp_socket()]
            .into_iter()
            .filter_map(Socket::if_set)
    }
}

impl<'a> Probe<'a> {
    /// Returns the probe's handlers that are set. A valid probe has exactly one.
    pub fn handlers(self) -> impl Iterator<Item = Node<'a>> {
        let all = [
            self.exec(),
            **self.http_get(),
            *self.tcp_socket(),
            self.grpc(),
        ];
        all.into_iter().filter(|handler| handler.is_set())
    }
}

impl<'a> ContainerPort<'a> {
    /// Returns the port's protocol, by default TCP. No two ports of a Service, or of a node, may
    /// share both a number and a protocol.
    pub fn transport(self) -> &'a str {
        self.protocol().filled().unwrap_or("TCP")
    }
}

impl<'a> Container<'a> {
    /// Returns the literal value of an environment variable, or `""` if it uses `valueFrom`.
    pub fn variable(self, name: &str) -> Option<&'a str> {
        self.env()
            .named(name)
            .map(|variable| variable.value().text())
    }

    /// Whether any argument starts with the flag.
    pub fn has_flag(self, flag: &str) -> bool {
        self.args().texts().any(|arg| arg.starts_with(flag))
    }

    /// Returns the last value that `args` gives a flag, as the next argument or after `=`.
    pub fn flag(self, flag: &str) -> Option<&'a str> {
        let args = self.args().json().items();
        args.iter().enumerate().rev().find_map(|(index, arg)| {
            match arg.as_str()?.strip_prefix(flag)? {
                "" => args.get(index + 1)?.as_str(),
                rest => rest.strip_prefix('='),
            }
        })
    }

    pub fn probes(self) -> impl Iterator<Item = Probe<'a>> {
        let all = [
            self.liveness_probe(),
            self.readiness_probe(),
            self.startup_probe(),
        ];
        all.into_iter().filter_map(Probe::if_set)
    }

    pub fn lifecycle_hooks(self) -> impl Iterator<Item = LifecycleHook<'a>> {
        let all = [self.lifecycle().post_start(), self.lifecycle().pre_stop()];
        all.into_iter().filter_map(LifecycleHook::if_set)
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
    /// Returns the names of the resources whose limit is below their request.
    pub fn starved(self) -> impl Iterator<Item = &'a str> {
        self.requests().iter().filter_map(move |(name, request)| {
            (self.limits().get(name).get()? < request.get()?).then_some(name)
        })
    }
}
