//! When each config key acts.

use crate::no_effect::{
    needs::*,
    setting::{Need, Place::Config, Setting},
};

pub const CONFIG: &[Setting] = &[
    Setting::new(
        Config,
        &[
            "agent.image",
            "agent.cpuLimit",
            "agent.cpuRequest",
            "agent.memoryLimit",
            "agent.memoryRequest",
        ],
        &[],
    ),
    Setting::new(
        Config,
        &[
            "autoscaler.scaleDownStabilizationWindowSeconds",
            "autoscaler.scaleUpStabilizationWindowSeconds",
        ],
        &[Need::noted("with the autoscaler class hpa or keda")],
    ),
    Setting::new(
        Config,
        &[
            "batcher.image",
            "batcher.maxBatchSize",
            "batcher.maxLatency",
            "batcher.cpuLimit",
            "batcher.cpuRequest",
            "batcher.memoryLimit",
            "batcher.memoryRequest",
        ],
        &[Need::noted(
            "in name: the agent's image and resources count, and the service's own batcher",
        )],
    ),
    Setting::new(
        Config,
        &[
            "logger.image",
            "logger.cpuLimit",
            "logger.cpuRequest",
            "logger.memoryLimit",
            "logger.memoryRequest",
        ],
        &[Need::noted("in name: the agent's count")],
    ),
    Setting::new(
        Config,
        &[
            "credentials.storageSecretNameAnnotation",
            "credentials.storageSpecSecretName",
            "credentials.gcs.gcsCredentialFileName",
        ],
        &[],
    ),
    Setting::new(
        Config,
        &[
            "credentials.s3.s3AccessKeyIDName",
            "credentials.s3.s3CABundle",
            "credentials.s3.s3CABundleConfigMap",
            "credentials.s3.s3Endpoint",
            "credentials.s3.s3Region",
            "credentials.s3.s3SecretAccessKeyName",
            "credentials.s3.s3UseAccelerate",
            "credentials.s3.s3UseAnonymousCredential",
            "credentials.s3.s3UseHttps",
            "credentials.s3.s3UseVirtualBucket",
            "credentials.s3.s3VerifySSL",
        ],
        &[],
    ),
    Setting::new(Config, &["deploy.defaultDeploymentMode"], &[]),
    Setting::new(
        Config,
        &[
            "deploy.deploymentRolloutStrategy.defaultRollout.maxSurge",
            "deploy.deploymentRolloutStrategy.defaultRollout.maxUnavailable",
        ],
        &[STANDARD_BY_DEFAULT],
    ),
    Setting::new(
        Config,
        &["explainers.art.defaultImageVersion", "explainers.art.image"],
        &[],
    ),
    Setting::new(
        Config,
        &[
            "inferenceService.serviceAnnotationDisallowedList",
            "inferenceService.serviceLabelDisallowedList",
            "inferenceService.resource.cpuLimit",
            "inferenceService.resource.cpuRequest",
            "inferenceService.resource.memoryLimit",
            "inferenceService.resource.memoryRequest",
        ],
        &[],
    ),
    Setting::new(Config, &["ingress.urlScheme", "ingress.ingressDomain"], &[]),
    Setting::new(
        Config,
        &[
            "ingress.disableHTTPRouteTimeout",
            "ingress.disableIngressCreation",
            "ingress.domainTemplate",
            "ingress.enableGatewayApi",
            "ingress.ingressClassName",
            "ingress.kserveIngressGateway",
        ],
        &[Need::noted("in Standard mode")],
    ),
    Setting::new(
        Config,
        &[
            "ingress.disableIstioVirtualHost",
            "ingress.ingressGateway",
            "ingress.knativeLocalGatewayService",
            "ingress.localGateway",
            "ingress.localGatewayService",
        ],
        &[Need::noted("in Knative mode")],
    ),
    Setting::new(
        Config,
        &["ingress.additionalIngressDomains"],
        &[FURTHER_DOMAINS],
    ),
    Setting::new(Config, &["ingress.pathTemplate"], &[PATHS]),
    Setting::new(
        Config,
        &["ingress.ingressPathTemplate"],
        &[Need::noted("on a service's Ingress"), STRIPPED],
    ),
    Setting::new(
        Config,
        &[
            "ingress.rawDeployment.pathMatchType",
            "ingress.rawDeployment.pathRewriteTarget",
        ],
        &[Need::noted("on a service's HTTPRoutes")],
    ),
    Setting::new(
        Config,
        &[
            "ingress.enableLLMInferenceServiceTLS",
            "ingress.modelBasedRoutingHeaderName",
            "ingress.modelBasedRoutingMode",
            "scheduler.expirationAnnotations",
        ],
        &[Need::noted("for an LLMInferenceService")],
    ),
    Setting::new(
        Config,
        &[
            "autoscaling-wva-controller-config.prometheus.authModes",
            "autoscaling-wva-controller-config.prometheus.tlsInsecureSkipVerify",
            "autoscaling-wva-controller-config.prometheus.triggerAuthKind",
            "autoscaling-wva-controller-config.prometheus.triggerAuthName",
            "autoscaling-wva-controller-config.prometheus.url",
        ],
        &[Need::noted("for an LLMInferenceService that KEDA scales")],
    ),
    Setting::new(Config, &["ingress.placeholders", "localModel.enabled"], &[]),
    Setting::new(
        Config,
        &["usher.schedulerAuthDelegation"],
        &[Need::noted("for an LLMInferenceService")],
    ),
    Setting::new(
        Config,
        &["usher.safeRollouts"],
        &[Need::noted("in Standard mode")],
    ),
    Setting::new(
        Config,
        &[
            "localModel.defaultJobImage",
            "localModel.disableVolumeManagement",
            "localModel.fsGroup",
            "localModel.jobNamespace",
            "localModel.jobTTLSecondsAfterFinished",
            "localModel.reconcilationFrequencyInSecs",
        ],
        &[Need::noted("for the controller of local model caches")],
    ),
    Setting::new(
        Config,
        &[
            "logger.batchInterval",
            "logger.batchSize",
            "logger.caBundle",
            "logger.caCertFile",
            "logger.defaultUrl",
            "logger.marshallerUrl",
            "logger.storage.parameters",
            "logger.storage.path",
            "logger.storage.serviceAccountName",
            "logger.tlsSkipVerify",
        ],
        &[],
    ),
    Setting::new(
        Config,
        &["logger.storage.key"],
        &[Need::noted(
            "in name: the credentials are those of the account",
        )],
    ),
    Setting::new(
        Config,
        &[
            "metricsAggregator.enableMetricAggregation",
            "metricsAggregator.enablePrometheusScraping",
        ],
        &[Need::noted("in Knative mode")],
    ),
    Setting::new(Config, &["multiNode.customGPUResourceTypeList"], &[]),
    Setting::new(
        Config,
        &[
            "opentelemetryCollector.metricReceiverEndpoint",
            "opentelemetryCollector.metricScalerEndpoint",
            "opentelemetryCollector.scrapeInterval",
            "opentelemetryCollector.resource.cpuLimit",
            "opentelemetryCollector.resource.cpuRequest",
            "opentelemetryCollector.resource.memoryLimit",
            "opentelemetryCollector.resource.memoryRequest",
        ],
        &[Need::noted("with the autoscaler class keda")],
    ),
    Setting::new(
        Config,
        &[
            "router.headers",
            "router.image",
            "router.imagePullPolicy",
            "router.imagePullSecrets",
            "router.cpuLimit",
            "router.cpuRequest",
            "router.memoryLimit",
            "router.memoryRequest",
        ],
        &[],
    ),
    Setting::new(Config, &["security.autoMountServiceAccountToken"], &[]),
    Setting::new(
        Config,
        &["service.serviceClusterIPNone"],
        &[Need::noted("in Standard mode")],
    ),
    Setting::new(
        Config,
        &[
            "storageInitializer.image",
            "storageInitializer.cpuLimit",
            "storageInitializer.cpuRequest",
            "storageInitializer.memoryLimit",
            "storageInitializer.memoryRequest",
        ],
        &[Need::noted("where no ClusterStorageContainer sets its own")],
    ),
    Setting::new(
        Config,
        &[
            "storageInitializer.caBundleConfigMapName",
            "storageInitializer.caBundleVolumeMountPath",
            "storageInitializer.cpuModelcar",
            "storageInitializer.enableModelcar",
            "storageInitializer.enableOciModelSupport",
            "storageInitializer.memoryModelcar",
            "storageInitializer.ociModelMode",
            "storageInitializer.uidModelcar",
        ],
        &[],
    ),
    Setting::new(
        Config,
        &["storageInitializer.ociInsecureRegistry"],
        &[Need::noted("for a model that is fetched from an image")],
    ),
];
