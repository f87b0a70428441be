//! A pod, as Kubernetes defines it.

use super::{
    container::{Container, Reference, VariableSource},
    declare::views,
    leaves::{Amount, Flag, Int32, Int64, List, Map, StringMap, Text},
    meta::{Metadata, Object, Status},
    node::Node,
    security::PodSecurity,
};

views! {
    pub Pod(Object) {
        spec: PodSpec = "spec",
        status: PodStatus = "status" => unchecked(),
    }

    pub PodSpec(Node) as "PodSpec" {
        active_deadline_seconds: Int64 = "activeDeadlineSeconds",
        automount_service_account_token: Flag = "automountServiceAccountToken",
        containers: List<Container> = "containers",
        dns_config: DnsConfig = "dnsConfig",
        dns_policy: Text = "dnsPolicy",
        ephemeral_containers: Node = "ephemeralContainers",
        host_ipc: Flag = "hostIPC",
        host_network: Flag = "hostNetwork",
        host_pid: Flag = "hostPID",
        host_users: Flag = "hostUsers",
        image_pull_secrets: List<Reference> = "imagePullSecrets",
        init_containers: List<Container> = "initContainers",
        node_name: Text = "nodeName",
        node_selector: StringMap = "nodeSelector",
        overhead: Node = "overhead",
        preemption_policy: Text = "preemptionPolicy",
        priority: Int32 = "priority",
        priority_class_name: Text = "priorityClassName",
        resource_claims: List<Reference> = "resourceClaims",
        runtime_class_name: Text = "runtimeClassName",
        scheduling_gates: List<Reference> = "schedulingGates",
        security_context: PodSecurity = "securityContext",
        /// The deprecated alias of `serviceAccountName`.
        service_account: Text = "serviceAccount",
        service_account_name: Text = "serviceAccountName",
        share_process_namespace: Flag = "shareProcessNamespace",
        termination_grace_period_seconds: Int64 = "terminationGracePeriodSeconds",
        topology_spread_constraints: List<Spread> = "topologySpreadConstraints",
        volumes: List<Volume> = "volumes",
    }

    pub DnsConfig(Node) {
        nameservers: List<Text> = "nameservers",
    }

    pub Volume(Node) as "Volume" {
        claim: ClaimSource = "persistentVolumeClaim",
        downward_api: DownwardApi = "downwardAPI",
        empty_dir: EmptyDir = "emptyDir",
        ephemeral: Ephemeral = "ephemeral",
        host_path: Node = "hostPath",
        name: Text = "name",
        projected: Projected = "projected",
        secret: SecretSource = "secret",
    }

    pub DownwardApi(Node) {
        items: List<VariableSource> = "items",
    }

    pub Ephemeral(Node) {
        template: ClaimTemplate = "volumeClaimTemplate",
    }

    pub ClaimTemplate(Node) {
        spec: ClaimSpec = "spec",
    }

    pub ClaimSpec(Node) {
        resources: ClaimResources = "resources",
    }

    pub ClaimResources(Node) {
        requests: Map<Amount> = "requests",
    }

    pub Projected(Node) {
        sources: List<Projection> = "sources",
    }

    pub Projection(Node) {
        downward_api: DownwardApi = "downwardAPI",
        secret: Reference = "secret",
    }

    pub ClaimSource(Node) {
        read_only: Flag = "readOnly",
    }

    pub EmptyDir(Node) {
        medium: Text = "medium",
    }

    pub SecretSource(Node) {
        secret_name: Text = "secretName",
    }

    pub PodClaim(Node) as "PodResourceClaim" {
        name: Text = "name",
    }

    pub PullSecret(Node) as "LocalObjectReference" {
        name: Text = "name",
    }

    /// The fields of a pod that graphs and runtimes have too.
    pub Scheduling(Node) {
        affinity: Affinity = "affinity",
        node_selector: StringMap = "nodeSelector",
        tolerations: List<Toleration> = "tolerations",
    }

    pub Affinity(Node) as "Affinity" {
        node_affinity: NodeAffinity = "nodeAffinity",
    }

    pub NodeAffinity(Node) {
        required: Node = "requiredDuringSchedulingIgnoredDuringExecution",
    }

    pub Toleration(Node) as "Toleration" {
        effect: Text = "effect",
        key: Text = "key",
        operator: Text = "operator",
        toleration_seconds: Int64 = "tolerationSeconds",
        value: Text = "value",
    }

    /// One term of a selector of nodes or of labels.
    pub Requirement(Node) {
        operator: Text = "operator",
        values: List<Text> = "values",
    }

    pub LabelSelector(Node) {
        match_expressions: List<Requirement> = "matchExpressions",
        match_labels: StringMap = "matchLabels",
    }

    pub Spread(Node) {
        min_domains: Int32 = "minDomains",
        topology_key: Text = "topologyKey",
        when_unsatisfiable: Text = "whenUnsatisfiable",
    }

    pub PodStatus(Status) {
        container_statuses: List<ContainerStatus> = "containerStatuses",
        init_container_statuses: List<ContainerStatus> = "initContainerStatuses",
        message: Text = "message",
        phase: Text = "phase",
        pod_ip: Text = "podIP",
        pod_ips: List<PodAddress> = "podIPs",
        reason: Text = "reason",
    }

    pub PodAddress(Node) {
        ip: Text = "ip",
    }

    pub ContainerStatus(Node) {
        last_state: ContainerState = "lastState",
        name: Text = "name",
        ready: Flag = "ready",
        state: ContainerState = "state",
    }

    pub ContainerState(Node) {
        running: StateDetails = "running",
        terminated: StateDetails = "terminated",
        waiting: StateDetails = "waiting",
    }

    pub StateDetails(Node) {
        exit_code: Int32 = "exitCode",
        message: Text = "message",
        reason: Text = "reason",
        started_at: Text = "startedAt",
    }

    pub ServiceAccount(Object) {
        image_pull_secrets: List<Reference> = "imagePullSecrets",
        secrets: List<Reference> = "secrets",
    }

    pub Binding(Object) {
        subjects: List<Metadata> = "subjects",
    }
}

impl<'a> PodSpec<'a> {
    /// Returns the pod's containers, followed by its init containers.
    pub fn all_containers(self) -> impl Iterator<Item = Container<'a>> + Clone {
        self.containers().iter().chain(self.init_containers())
    }
}

impl<'a> Volume<'a> {
    /// Returns the volume's sources, each with its key, such as `emptyDir`. A valid volume has at
    /// most one.
    pub fn sources(self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        self.fields().filter(|(key, _)| *key != "name")
    }
}
