//! What `kubectl explain` says of the kind and of its main fields.

use crate::kinds::row::Descriptions;

#[rustfmt::skip]
pub const ALL: Descriptions = &[
    ("", "A model behind an HTTP or gRPC endpoint."),
    ("spec", "The model, and what runs around it."),
    ("spec.predictor", "The pods that run the model. Give it a model, or containers of your own. It takes the fields of a pod too."),
    ("spec.transformer", "Pods that get each request first, and call the predictor."),
    ("spec.explainer", "Pods that answer :explain requests."),
    ("spec.canary", "Further versions of the predictor that run beside it, in Standard mode."),
    ("canary.predictor", "What differs from the stable predictor. It needs a name."),
    ("canary.trafficPercent", "Its share of the requests."),
    ("model", "A model that a serving runtime loads. It takes the fields of a container too, over the runtime's."),
    ("model.modelFormat", "What kind of model it is, such as sklearn. That selects a runtime."),
    ("model.runtime", "The ServingRuntime or ClusterServingRuntime to use, if not the one that is selected."),
    ("model.runtimeVersion", "A tag for the runtime's image."),
    ("model.protocolVersion", "The inference protocol: v1, v2, grpc-v1 or grpc-v2."),
    ("model.storageUri", "Where the model is: s3://, gs://, hf://, https://, pvc:// or oci://. It appears in /mnt/models."),
    ("model.storage", "Where the model is, by an entry of the Secret storage-config."),
    ("model.resources", "The server's requests and limits, over the runtime's."),
    ("storageUris", "Several models, each with a folder of its own."),
    ("containers", "Containers of your own. The one that serves is named kserve-container."),
    ("serviceAccountName", "The pods' account. Its Secrets are the credentials for the download."),
    ("autoScaling", "Metrics and behaviour for the HPA or KEDA, in Standard mode."),
    ("batcher", "Gathers requests into batches, in a sidecar."),
    ("logger", "Sends requests and responses to a URL or to storage, from a sidecar."),
    ("canaryTrafficPercent", "The share of the requests for the newest revision, in Knative mode."),
    ("deploymentStrategy", "As in a Deployment, in Standard mode."),
    ("workerSpec", "Further pods, for a model that is too large for one node."),
];
