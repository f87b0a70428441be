//! The security settings of a pod and of a container.

use super::{
    declare::views,
    leaves::{Flag, Int64, List, Text},
    node::Node,
};

views! {
    /// The fields that a pod's security context and a container's both have.
    pub Security(Node) {
        app_armor_profile: Profile = "appArmorProfile",
        run_as_non_root: Flag = "runAsNonRoot",
        run_as_user: Int64 = "runAsUser",
        se_linux_options: SeLinux = "seLinuxOptions",
        seccomp_profile: Profile = "seccompProfile",
    }

    pub SecurityContext(Security) {
        allow_privilege_escalation: Flag = "allowPrivilegeEscalation",
        capabilities: Capabilities = "capabilities",
        privileged: Flag = "privileged",
        proc_mount: Text = "procMount",
    }

    pub PodSecurity(Security) {
        sysctls: List<Sysctl> = "sysctls",
    }

    pub Capabilities(Node) {
        add: List<Text> = "add",
        drop: List<Text> = "drop",
    }

    pub Profile(Node) {
        localhost_profile: Text = "localhostProfile",
        r#type: Text = "type",
    }

    pub SeLinux(Node) {
        role: Text = "role",
        r#type: Text = "type",
        user: Text = "user",
    }

    pub Sysctl(Node) {
        name: Text = "name",
    }
}
