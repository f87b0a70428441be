//! What each annotation, label and config key is for, in the words of the reference pages.

/// Pairs of a key pattern and its meaning. A `*` at the start, or else at the end, stands for any
/// text. The first pattern that matches counts.
type Meanings = &'static [(&'static str, &'static str)];

pub fn of_mark(key: &str) -> Option<&'static str> {
    find(MARKS, key)
}

pub fn of_config_key(key: &str) -> Option<&'static str> {
    find(CONFIG, key)
}

fn find(all: Meanings, key: &str) -> Option<&'static str> {
    let fits = |pattern: &str| match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(end), _) => key.ends_with(end),
        (_, Some(start)) => key.starts_with(start),
        _ => key == pattern,
    };
    all.iter()
        .find(|(pattern, _)| fits(pattern))
        .map(|(_, meaning)| *meaning)
}

#[rustfmt::skip]
const MARKS: Meanings = &[
    ("serving.kserve.io/deploymentMode", "`Standard`, `Knative` or `ModelMesh`. It cannot change once the service runs"),
    ("serving.kserve.io/stop", "`true` removes the pods and routes, and keeps the object"),
    ("serving.kserve.io/autoscalerClass", "Who scales it: `hpa`, which is the default, `keda`, `external` or `none`"),
    ("serving.kserve.io/targetUtilizationPercentage", "The HPA's target"),
    ("serving.kserve.io/metrics", "What the HPA scales on"),
    ("serving.kserve.io/disable-auto-update", "`true` leaves a service that is ready as it runs"),
    ("serving.kserve.io/disable-localmodel", "Downloads the model even if the nodes have it cached"),
    ("serving.kserve.io/nodegroup", "The node group whose cache is used"),
    ("kserve-usher/safe-rollout", "Switches [safe roll-outs](rollouts.md#safe-roll-outs) on or off for one service"),
    ("kserve-usher/progress-deadline-seconds", "How long a roll-out may make no progress"),
    ("kserve-usher/max-unavailable", "Makes a PodDisruptionBudget with this count or percentage"),
    ("kserve-usher/canary-split", "`replicas` splits traffic to [canaries](rollouts.md#canaries) by their pods"),
    ("kserve-usher/hpa-metrics", "[Any metrics](scaling.md#metrics) for the HPA, as a JSON list"),
    ("kserve-usher/gateways", "[The Gateways](routing.md#gateways) of its routes"),
    ("kserve-usher/ingress-class", "[The class](routing.md#ingress-class) of its Ingress"),
    ("kserve-usher/tls-secret", "The Secret with [the certificate](routing.md#tls) for its hosts"),
    ("kserve-usher/expose", "`true` gives a graph [a route](routing.md#graphs), and a service one [where the config does not](routing.md#what-is-published)"),
    ("kserve-usher/rights", "What admission found that [the writer may do](llm.md#tenants). Set it to `renew` to be asked anew"),
    ("storage.kserve.io/initializer-*", "[The resources](storage.md#resources) of the download"),
    ("storage.kserve.io/readonly", "`false` mounts the model writable"),
    ("storage.kserve.io/*", "No other is read"),
    ("kserve-usher/*", "No other is read"),
    ("serving.kserve.io/gke-accelerator", "Selects GKE nodes with this type of GPU"),
    ("serving.kserve.io/gpu-resource-types", "Further resource names that count as GPUs, as a JSON list"),
    ("serving.kserve.io/storage-initializer-uid", "The user that the download runs as"),
    ("serving.kserve.io/storageSecretName", "The Secret with the [storage credentials](storage.md#credentials), in place of the account's"),
    ("serving.kserve.io/secretName", "The same, where the config asks for this name"),
    ("serving.kserve.io/enable-metric-aggregation", "Serves the model's metrics and the queue proxy's on one port"),
    ("serving.kserve.io/enable-prometheus-scraping", "Adds Prometheus' scrape annotations to the pod"),
    ("prometheus.kserve.io/*", "Where the model server has its metrics"),
    ("serving.kserve.io/enable-tag-routing", "`true` gives the latest revision a host of its own"),
    ("serving.kserve.io/servingRuntime", "The runtime of a ModelMesh model"),
    ("serving.kserve.io/schemaPath", "The path of a ModelMesh model's schema"),
    ("serving.kserve.io/secretKey", "A ModelMesh model's entry in `storage-config`"),
    ("serving.kserve.io/max-scale", "The most replicas of a ModelMesh runtime"),
    ("serving.kserve.io/min-scale", "The fewest"),
    ("serving.kserve.io/server-type", "Which server a runtime is, for those that need special set-up"),
    ("eks.amazonaws.com/role-arn", "The AWS role that stands in for keys"),
    ("serving.kserve.io/s3-cabundle", "The path of the CA file for S3"),
    ("serving.kserve.io/s3-cabundle-configmap", "The ConfigMap that has it"),
    ("serving.kserve.io/s3-endpoint", "The host and port of S3"),
    ("serving.kserve.io/s3-region", "Its region"),
    ("serving.kserve.io/s3-useaccelerate", "Uses S3's transfer acceleration"),
    ("serving.kserve.io/s3-useanoncredential", "Downloads without signing"),
    ("serving.kserve.io/s3-usehttps", "`0` speaks plain HTTP to S3"),
    ("serving.kserve.io/s3-usevirtualbucket", "`false` puts the bucket in the path, not in the host"),
    ("serving.kserve.io/s3-verifyssl", "`0` does not check S3's certificate"),
    ("serving.kserve.io/exp-dra-*", "Asks for devices by dynamic resource allocation"),
    ("serving.kserve.io/logger-secret-*", "Once named the logger's credentials"),
    ("networking.kserve.io/visibility", "The label `cluster-local` gives a service no route from outside"),
    ("networking.knative.dev/visibility", "The same"),
    ("*/visibility", "A frequent misspelling of those two"),
    ("autoscaling.knative.dev/*", "Passed on to Knative's autoscaler"),
    ("*.ingress.kubernetes.io/*", "Passed on to the Ingress, for its controller"),
    ("*.knative.dev/*", "Passed on to Knative"),
    ("serving.knative.dev/rollout-duration", "How long Knative takes to move traffic to a new revision"),
];

#[rustfmt::skip]
const CONFIG: Meanings = &[
    ("batcher.max*", "KServe's default for a batch"),
    ("inferenceService.resource.*", "The default for a container that a service brings itself"),
    ("*.cpuLimit", "The container's CPU limit"),
    ("*.cpuRequest", "Its CPU request"),
    ("*.memoryLimit", "Its memory limit"),
    ("*.memoryRequest", "Its memory request"),
    ("agent.image", "The sidecar that logs, batches, and pulls TrainedModels"),
    ("batcher.image", "KServe requires it"),
    ("logger.image", "KServe requires it"),
    ("autoscaler.*", "How long a new load must last before it counts, in seconds"),
    ("credentials.storageSecretNameAnnotation", "The annotation by which a service names its Secret"),
    ("credentials.storageSpecSecretName", "The Secret that `storage.key` looks in. If unset, `storage-config`"),
    ("credentials.gcs.*", "The key of a GCS Secret"),
    ("credentials.s3.s3AccessKeyIDName", "The key of an S3 Secret that has the key id"),
    ("credentials.s3.s3SecretAccessKeyName", "The one that has the secret key"),
    ("credentials.s3.*", "The default for the like-named `serving.kserve.io/s3-` [annotation](annotations.md)"),
    ("deploy.defaultDeploymentMode", "The mode of services that name none"),
    ("deploy.deploymentRolloutStrategy.*", "For the rolling update of a component that has no `deploymentStrategy`. If unset, 25%"),
    ("explainers.art.image", "The repository of the ART explainer"),
    ("explainers.art.defaultImageVersion", "Its tag"),
    ("inferenceService.serviceAnnotationDisallowedList", "Annotations that a service does not pass on to its pods"),
    ("inferenceService.serviceLabelDisallowedList", "Labels that it does not pass on to revisions and routes"),
    ("ingress.additionalIngressDomains", "Further domains that every service answers in"),
    ("ingress.disableHTTPRouteTimeout", "Leaves timeouts out of HTTPRoutes, for a gateway that has none"),
    ("ingress.disableIngressCreation", "Makes no Ingress or HTTPRoute"),
    ("ingress.disableIstioVirtualHost", "Makes no VirtualService, for Knative without Istio"),
    ("ingress.domainTemplate", "A service's host, from `.Name`, `.Namespace`, `.IngressDomain`, `.Labels` and `.Annotations`"),
    ("ingress.enableGatewayApi", "Makes HTTPRoutes in place of an Ingress"),
    ("ingress.ingressClassName", "The class of each Ingress. A new install takes the cluster's default"),
    ("ingress.ingressDomain", "The domain of every URL"),
    ("ingress.placeholders", "The domain and the class that a new install filled in. While the config has no others, [only services that ask are published](routing.md#what-is-published)"),
    ("ingress.ingressGateway", "Istio's gateway for requests from outside, as `namespace/name`"),
    ("ingress.kserveIngressGateway", "The Gateway of each HTTPRoute, as `namespace/name`"),
    ("ingress.localGateway", "Istio's gateway for requests from inside"),
    ("ingress.localGatewayService", "The host of that gateway"),
    ("ingress.knativeLocalGatewayService", "The host of Knative's own local gateway, if that is another"),
    ("ingress.ingressPathTemplate", "Gives each Ingress [a path](routing.md#paths) on the shared host too"),
    ("ingress.rawDeployment.pathMatchType", "`PathPrefix` matches [paths](routing.md#paths) with no regular expression"),
    ("ingress.rawDeployment.pathRewriteTarget", "What takes the place of a service's path, usually `/`"),
    ("ingress.pathTemplate", "Gives each service a path on the shared host too"),
    ("ingress.urlScheme", "The scheme in `status.url`. If unset, `http`"),
    ("ingress.enableLLM*", "The model servers and the scheduler speak TLS, with a self-signed certificate"),
    ("ingress.modelBasedRoutingHeaderName", "The header that names a request's model. If unset, `X-Gateway-Model-Name`"),
    ("ingress.modelBasedRoutingMode", "Whether routes match that header: `enabled` unless a Gateway declines, `forced` or `disabled`"),
    ("scheduler.*", "The annotations in which a certificate's Secret says when to renew it. The first is written"),
    ("*.prometheus.url", "Where KEDA reads what the variant autoscaler has decided"),
    ("*.prometheus.tlsInsecureSkipVerify", "Does not check that URL's certificate"),
    ("*.prometheus.authModes", "How KEDA signs in there, such as `bearer`"),
    ("*.prometheus.triggerAuthKind", "`TriggerAuthentication` or `ClusterTriggerAuthentication`"),
    ("*.prometheus.triggerAuthName", "The one that has the credentials"),
    ("localModel.enabled", "Mounts models from the nodes' caches"),
    ("localModel.*", "For the downloads into those caches"),
    ("usher.schedulerAuthDelegation", "Binds the account of every LLM scheduler to `system:auth-delegator`, [whoever wrote the service](llm.md#tenants)"),
    ("usher.safeRollouts", "Switches [safe roll-outs](rollouts.md#safe-roll-outs) on"),
    ("logger.defaultUrl", "Where requests are logged to if a service names no URL"),
    ("logger.caBundle", "The ConfigMap with the CA of that URL"),
    ("logger.caCertFile", "Its key"),
    ("logger.tlsSkipVerify", "Does not check that URL's certificate"),
    ("logger.batch*", "How the logger gathers records before it stores them"),
    ("logger.marshallerUrl", "A service that encodes those records"),
    ("logger.storage.*", "The default for a logger that writes to object storage"),
    ("metricsAggregator.*", "The default for the like-named [annotation](annotations.md)"),
    ("multiNode.*", "Further resource names that count as GPUs"),
    ("opentelemetryCollector.metricReceiverEndpoint", "Where the collector sends a pod's metrics"),
    ("opentelemetryCollector.metricScalerEndpoint", "Where KEDA asks for them"),
    ("opentelemetryCollector.scrapeInterval", "How often they are read"),
    ("router.headers", "Under `propagate`, the headers that a graph passes on to its steps"),
    ("router.image", "The image that runs a graph"),
    ("router.imagePull*", "As in a pod"),
    ("security.*", "`false` gives a model's pods no token, unless the service asks for one"),
    ("service.serviceClusterIPNone", "Makes the Services headless"),
    ("storageInitializer.image", "The init container that downloads a model"),
    ("storageInitializer.caBundleConfigMapName", "A ConfigMap in usher's namespace with CAs for downloads, under `cabundle.crt`"),
    ("storageInitializer.caBundleVolumeMountPath", "Where that is mounted"),
    ("storageInitializer.enable*", "Switches `oci://` on"),
    ("storageInitializer.ociModelMode", "How `oci://` reaches a pod: `modelcar`, `native` or `fetch`"),
    ("storageInitializer.ociInsecureRegistry", "Fetches without checking the registry's certificate"),
    ("storageInitializer.uidModelcar", "The user that a modelcar and its server share"),
    ("*Modelcar", "The request and the limit of a modelcar"),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::no_effect::{setting::Place, table};

    #[test]
    fn every_annotation_label_and_config_key_has_a_meaning() {
        for row in table::all() {
            let meaning = match row.place {
                Place::Annotation | Place::Label => of_mark,
                Place::Config => of_config_key,
                _ => continue,
            };
            for key in row.keys {
                assert!(
                    meaning(key).is_some(),
                    "add {key} to src/no_effect/meanings.rs"
                );
            }
        }
    }
}
