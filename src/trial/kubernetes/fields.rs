//! Checks the format of each field of a pod on its own. The allowed formats are in tables, which
//! are looked up by the name of the map or list that holds the field.

use crate::{
    object::view::{Node, View},
    trial::{
        faults::Faults,
        form::{
            Form::{self, *},
            PORT, USER_ID,
        },
    },
};
use Field::{May, Must};
use serde_json::Value;

enum Field {
    May(&'static str, Form),
    Must(&'static str, Form),
    /// Exactly one of these fields must be set.
    Choose(&'static [&'static str]),
}

const FILE_MODE: Form = Between(0, 0o777);
const PULL_POLICY: Form = OneOf(&["Always", "IfNotPresent", "Never"]);
const OPERATORS: Form = OneOf(&["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]);
const INCLUSION: Form = OneOf(&["Honor", "Ignore"]);

const POD: &[Field] = &[
    May(
        "dnsPolicy",
        OneOf(&["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]),
    ),
    May("hostname", DnsLabel),
    May("nodeName", Subdomain),
    May(
        "preemptionPolicy",
        OneOf(&["PreemptLowerPriority", "Never"]),
    ),
    May("priorityClassName", Subdomain),
    May("restartPolicy", OneOf(&["Always"])),
    May("runtimeClassName", Subdomain),
    May("serviceAccountName", Subdomain),
    May("subdomain", DnsLabel),
];

fn of_containers(holder: &str) -> Option<&'static [Field]> {
    Some(match holder {
        "containers" | "initContainers" => &[
            Must("name", DnsLabel),
            May("imagePullPolicy", PULL_POLICY),
            May(
                "terminationMessagePolicy",
                OneOf(&["File", "FallbackToLogsOnError"]),
            ),
        ],
        "ports" => &[
            Must("containerPort", PORT),
            May("hostPort", PORT),
            May("name", PortName),
            May("protocol", OneOf(&["TCP", "UDP", "SCTP"])),
        ],
        "env" => &[Must("name", VariableName)],
        "valueFrom" => &[Field::Choose(&[
            "configMapKeyRef",
            "fieldRef",
            "fileKeyRef",
            "resourceFieldRef",
            "secretKeyRef",
        ])],
        "envFrom" => &[
            Field::Choose(&["configMapRef", "secretRef"]),
            May("prefix", VariableName),
        ],
        "configMapKeyRef" | "secretKeyRef" => &[Must("name", Subdomain), Must("key", DataKey)],
        "configMapRef" | "secretRef" => &[Must("name", Subdomain)],
        "fieldRef" => &[Must("fieldPath", Any), May("apiVersion", OneOf(&["v1"]))],
        "resourceFieldRef" => &[Must("resource", Any)],
        "volumeMounts" => &[
            Must("name", Any),
            Must("mountPath", Any),
            May(
                "mountPropagation",
                OneOf(&["None", "HostToContainer", "Bidirectional"]),
            ),
            May(
                "recursiveReadOnly",
                OneOf(&["Disabled", "IfPossible", "Enabled"]),
            ),
            May("subPath", RelativePath),
            May("subPathExpr", RelativePath),
        ],
        "resizePolicy" => &[
            Must("resourceName", OneOf(&["cpu", "memory"])),
            Must("restartPolicy", OneOf(&["NotRequired", "RestartContainer"])),
        ],
        _ => return None,
    })
}

fn of_handlers(holder: &str) -> Option<&'static [Field]> {
    Some(match holder {
        "livenessProbe" | "readinessProbe" | "startupProbe" => &[
            Field::Choose(&["exec", "grpc", "httpGet", "tcpSocket"]),
            May("failureThreshold", AtLeast(0)),
            May("initialDelaySeconds", AtLeast(0)),
            May("periodSeconds", AtLeast(0)),
            May("successThreshold", AtLeast(0)),
            May("terminationGracePeriodSeconds", AtLeast(1)),
            May("timeoutSeconds", AtLeast(0)),
        ],
        "postStart" | "preStop" => &[Field::Choose(&["exec", "httpGet", "sleep", "tcpSocket"])],
        "exec" => &[Must("command", Any)],
        "grpc" => &[Must("port", PORT)],
        "httpGet" => &[
            Must("port", PortOrName),
            May("scheme", OneOf(&["HTTP", "HTTPS"])),
        ],
        "httpHeaders" => &[Must("name", HeaderName)],
        "sleep" => &[May("seconds", AtLeast(0))],
        "tcpSocket" => &[Must("port", PortOrName)],
        _ => return None,
    })
}

fn of_security(holder: &str) -> Option<&'static [Field]> {
    Some(match holder {
        "securityContext" => &[
            May("fsGroup", USER_ID),
            May("fsGroupChangePolicy", OneOf(&["OnRootMismatch", "Always"])),
            May("procMount", OneOf(&["Default", "Unmasked"])),
            May("runAsGroup", USER_ID),
            May("runAsUser", USER_ID),
            May("seLinuxChangePolicy", OneOf(&["Recursive", "MountOption"])),
            May("supplementalGroups", USER_ID),
            May("supplementalGroupsPolicy", OneOf(&["Merge", "Strict"])),
        ],
        "seccompProfile" => &[
            Must(
                "type",
                OneOf(&["RuntimeDefault", "Localhost", "Unconfined"]),
            ),
            May("localhostProfile", RelativePath),
        ],
        "appArmorProfile" => &[Must(
            "type",
            OneOf(&["RuntimeDefault", "Localhost", "Unconfined"]),
        )],
        "sysctls" => &[Must("name", Sysctl)],
        _ => return None,
    })
}

fn of_volumes(holder: &str) -> Option<&'static [Field]> {
    Some(match holder {
        "volumes" => &[Must("name", DnsLabel)],
        "azureFile" => &[Must("secretName", Any), Must("shareName", Any)],
        "configMap" => &[Must("name", Any), May("defaultMode", FILE_MODE)],
        "csi" => &[Must("driver", Subdomain)],
        "downwardAPI" | "projected" | "secret" => &[May("defaultMode", FILE_MODE)],
        "emptyDir" => &[May("sizeLimit", Amount)],
        "ephemeral" => &[Must("volumeClaimTemplate", Any)],
        "spec" => &[
            Must(
                "accessModes",
                OneOf(&[
                    "ReadWriteOnce",
                    "ReadWriteOncePod",
                    "ReadOnlyMany",
                    "ReadWriteMany",
                ]),
            ),
            Must("resources", Any),
            May("storageClassName", Subdomain),
        ],
        "hostPath" => &[
            Must("path", AbsolutePath),
            May(
                "type",
                OneOf(&[
                    "BlockDevice",
                    "CharDevice",
                    "Directory",
                    "DirectoryOrCreate",
                    "File",
                    "FileOrCreate",
                    "Socket",
                ]),
            ),
        ],
        "items" => &[Must("path", FileName), May("mode", FILE_MODE)],
        "nfs" => &[Must("server", Any), Must("path", AbsolutePath)],
        "persistentVolumeClaim" => &[Must("claimName", Any)],
        "serviceAccountToken" => &[
            Must("path", FileName),
            May("expirationSeconds", Between(600, 1 << 32)),
        ],
        _ => return None,
    })
}

fn of_placement(holder: &str) -> Option<&'static [Field]> {
    Some(match holder {
        "dnsConfig" => &[May("nameservers", IpAddress), May("searches", SearchDomain)],
        "hostAliases" => &[Must("ip", IpAddress), May("hostnames", Subdomain)],
        "os" => &[Must("name", OneOf(&["linux", "windows"]))],
        "readinessGates" => &[Must("conditionType", Qualified)],
        "resourceClaims" => &[
            Must("name", DnsLabel),
            Field::Choose(&["resourceClaimName", "resourceClaimTemplateName"]),
        ],
        "schedulingGates" => &[Must("name", Qualified)],
        "matchExpressions" => &[Must("key", Qualified), Must("operator", OPERATORS)],
        "matchFields" => &[
            Must("key", OneOf(&["metadata.name"])),
            Must("operator", OneOf(&["In", "NotIn"])),
        ],
        "podAffinityTerm" => &[Must("topologyKey", Qualified), May("namespaces", DnsLabel)],
        "preferredDuringSchedulingIgnoredDuringExecution" => &[Must("weight", Between(1, 100))],
        "tolerations" => &[
            May(
                "effect",
                OneOf(&["NoSchedule", "PreferNoSchedule", "NoExecute"]),
            ),
            May("key", Qualified),
            May("value", LabelValue),
        ],
        "topologySpreadConstraints" => &[
            Must("maxSkew", AtLeast(1)),
            Must("topologyKey", Any),
            Must(
                "whenUnsatisfiable",
                OneOf(&["DoNotSchedule", "ScheduleAnyway"]),
            ),
            May("minDomains", AtLeast(1)),
            May("nodeAffinityPolicy", INCLUSION),
            May("nodeTaintsPolicy", INCLUSION),
        ],
        _ => return None,
    })
}

fn fields_of(holder: &str, value: &Value) -> &'static [Field] {
    // This name is a map in a node's affinity, and a list of terms in a pod's.
    if holder == "requiredDuringSchedulingIgnoredDuringExecution" {
        return match value {
            Value::Array(_) => fields_of("podAffinityTerm", value),
            _ => &[Must("nodeSelectorTerms", Any)],
        };
    }
    let groups = [
        of_containers,
        of_handlers,
        of_security,
        of_volumes,
        of_placement,
    ];
    groups
        .into_iter()
        .find_map(|group| group(holder))
        .unwrap_or_default()
}

pub fn judge(out: &mut Faults<'_, '_, '_>) {
    walk(out.pod().node(), POD, out);
}

fn walk<'a>(holder: Node<'a>, fields: &[Field], out: &mut Faults<'_, '_, 'a>) {
    for field in fields {
        match *field {
            May(..) => {}
            Must(key, form) => require(holder.field(key), form, out),
            Field::Choose(keys) => choose(holder, keys, out),
        }
    }
    for (key, inner) in holder.fields() {
        let form = fields.iter().find_map(|field| match *field {
            May(own, form) | Must(own, form) if own == key => Some(form),
            _ => None,
        });
        if inner.json() != "" {
            for item in inner.each() {
                if let Some(fault) = form.and_then(|form| form.fault(item.json())) {
                    out.refuse(item, fault);
                }
                if item.json().is_object() {
                    walk(item, fields_of(key, inner.json()), out);
                }
            }
        }
    }
}

fn require<'a>(value: Node<'a>, form: Form, out: &mut Faults<'_, '_, 'a>) {
    if value.is_missing() || value.json() == "" {
        out.refuse(value, format!("is required; use {}", form.wanted()));
    }
}

fn choose<'a>(holder: Node<'a>, keys: &[&str], out: &mut Faults<'_, '_, 'a>) {
    let mut chosen = holder.fields().filter(|(key, _)| keys.contains(key));
    match (chosen.next(), chosen.next()) {
        (None, _) => out.refuse_unless_runtime_may_supply(
            holder,
            format!("needs one of {}; add it", keys.join(", ")),
        ),
        (Some((first, one)), Some((second, other))) => out.clash(
            other,
            one,
            format!("{first} and {second} cannot stand together; keep one"),
        ),
        (Some(_), None) => {}
    }
}
