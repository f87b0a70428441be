//! A Predictor, which is ModelMesh's own kind, and the Endpoints of the mesh's Service.

use crate::object::view::{
    FailureInfo, Flag, List, ModelFormat, ModelStates, ModelStorage, Named, Node, Object,
    ServicePort, Text, views,
};

views! {
    pub MeshPredictor(Object) {
        spec: MeshSpec = "spec",
        status: MeshStatus = "status" => unchecked(),
    }

    pub MeshSpec(Node) {
        gpu: Text = "gpu" => one_of(&["required", "preferred"]),
        model_type: ModelFormat = "modelType" => required(),
        path: Text = "path",
        protocol_version: Text = "protocolVersion",
        runtime: Named = "runtime",
        schema_path: Text = "schemaPath",
        service_account_name: Text = "serviceAccountName",
        storage: MeshStorage = "storage",
    }

    pub MeshStorage(ModelStorage) {
        claim: ClaimSource = "persistentVolumeClaim",
        s3: Bucket = "s3",
    }

    pub ClaimSource(Node) as "PersistentVolumeClaimVolumeSource" {
        claim_name: Text = "claimName",
    }

    pub Bucket(Node) {
        bucket: Text = "bucket",
        secret_key: Text = "secretKey" => required(),
    }

    pub MeshStatus(ModelStates) {
        available: Flag = "available",
        grpc_endpoint: Text = "grpcEndpoint",
        http_endpoint: Text = "httpEndpoint",
        last_failure_info: FailureInfo = "lastFailureInfo",
    }

    pub Endpoints(Node) {
        subsets: List<Subset> = "subsets",
    }

    pub Subset(Node) {
        addresses: List<PodAddress> = "addresses",
        ports: List<ServicePort> = "ports",
    }

    pub PodAddress(Node) {
        ip: Text = "ip",
    }
}
