//! A pod, as Kubernetes defines it.

use super::{
    container::Container,
    declare::views,
    leaves::{Flag, Int32, List, Marks, Text},
    meta::{Object, Status},
    node::Node,
};

views! {
    pub Pod(Object) {
        spec: PodSpec = "spec",
        status: PodStatus = "status" => unchecked(),
    }

    pub PodSpec(Node) as "PodSpec" {
        automount_service_account_token: Flag = "automountServiceAccountToken",
        containers: List<Container> = "containers",
        init_containers: List<Container> = "initContainers",
        service_account_name: Text = "serviceAccountName",
        volumes: List<Volume> = "volumes",
    }

    pub Volume(Node) as "Volume" {
        name: Text = "name",
    }

    pub Reference(Node) as "LocalObjectReference" {
        name: Text = "name",
    }

    /// The fields of a pod that graphs and runtimes have too.
    pub Scheduling(Node) {
        affinity: Affinity = "affinity",
        node_selector: Marks = "nodeSelector",
        tolerations: List<Toleration> = "tolerations",
    }

    pub Affinity(Node) as "Affinity" {
        node_affinity: NodeAffinity = "nodeAffinity",
    }

    pub NodeAffinity(Node) {
        required: Node = "requiredDuringSchedulingIgnoredDuringExecution",
    }

    pub Toleration(Node) as "Toleration" {
        key: Text = "key",
    }

    pub PodStatus(Status) {
        container_statuses: List<ContainerStatus> = "containerStatuses",
        init_container_statuses: List<ContainerStatus> = "initContainerStatuses",
        phase: Text = "phase",
    }

    pub ContainerStatus(Node) {
        last_state: ContainerState = "lastState",
        name: Text = "name",
        state: ContainerState = "state",
    }

    pub ContainerState(Node) {
        running: Node = "running",
        terminated: StateDetails = "terminated",
        waiting: StateDetails = "waiting",
    }

    pub StateDetails(Node) {
        exit_code: Int32 = "exitCode",
        message: Text = "message",
        reason: Text = "reason",
    }

    pub ServiceAccount(Object) {
        secrets: List<Reference> = "secrets",
    }
}
