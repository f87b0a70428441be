# Where a model comes from. A legacy key stays one only in ModelMesh mode.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris, namespace: team}
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: s3://models/iris}
---
rule: storage-backend
at: spec.predictor.pmml.storageUri
change:
  spec:
    predictor: {model: null, pmml: {storageUri: gs://models/a, storage: {key: a}}}
  metadata: {annotations: {serving.kserve.io/deploymentMode: ModelMesh}}
---
rule: storage-backend
at: spec.predictor.pmml.storage.parameters.type
change:
  spec:
    predictor: {model: null, pmml: {storage: {parameters: {type: gcs}}}}
  metadata: {annotations: {serving.kserve.io/deploymentMode: ModelMesh}}
---
rule: gpu-version
at: spec.predictor.tensorflow.runtimeVersion
change:
  spec:
    predictor: {model: null, tensorflow: {storageUri: s3://models/a, runtimeVersion: 2-gpu}}
  metadata: {annotations: {serving.kserve.io/deploymentMode: ModelMesh}}
---
rule: onnx-extension
at: spec.predictor.onnx.storageUri
change:
  spec:
    predictor: {model: null, onnx: {storageUri: s3://models/a.pt}}
  metadata: {annotations: {serving.kserve.io/deploymentMode: ModelMesh}}
---
rule: collocated-storage
at: spec.predictor.containers[0].env
change:
  spec:
    predictor: {containers: [{name: transformer-container, env: [{name: STORAGE_URI, value: s3://a}]}]}
---
rule: storage-uris
at: spec.predictor.storageUris
change:
  spec:
    predictor: {storageUris: [{uri: s3://models/other}]}
---
rule: storage-uris
at: spec.predictor.storageUris[0].uri
change:
  spec:
    predictor:
      model: {storageUri: null}
      storageUris:
      - {uri: ""}
---
rule: mount-path
at: spec.predictor.storageUris[0].mountPath
change:
  spec:
    predictor:
      model: {storageUri: null}
      storageUris:
      - {uri: s3://models/a, mountPath: models}
---
rule: mount-path
at: spec.predictor.storageUris
change:
  spec:
    predictor:
      model: {storageUri: null}
      storageUris:
      - {uri: s3://models/a, mountPath: /a}
      - {uri: s3://models/b, mountPath: /b}
---
rule: mount-path
at: spec.predictor.storageUris[1].mountPath
change:
  spec:
    predictor:
      model: {storageUri: null}
      storageUris:
      - {uri: pvc://a}
      - {uri: pvc://b}
onlyWarns: true
---
rule: claim-folder-ignored
at: spec.predictor.storageUris[0].uri
change:
  spec:
    predictor:
      model: {storageUri: null}
      storageUris:
      - {uri: pvc://claim/folder}
---
rule: confidential
at: spec.predictor.model.storageUri
change:
  spec:
    predictor: {model: {storageUri: null, confidential: {enabled: true}}}
---
rule: confidential
at: spec.predictor.model.confidential.resourceId
change:
  spec:
    predictor: {model: {confidential: {enabled: true, resourceId: key}}}
---
rule: confidential
at: spec.predictor.model.confidential
change:
  spec:
    predictor: {model: {storageUri: pvc://claim, confidential: {enabled: true}}}
onlyWarns: true
---
rule: storage-unavailable
at: spec.predictor.storageUris[0].uri
change:
  spec:
    predictor:
      model: {storageUri: null}
      storageUris:
      - {uri: ftp://host/a}
---
rule: storage-unavailable
at: spec.predictor.storageContainerName
change:
  spec:
    predictor: {storageContainerName: absent}
---
rule: storage-unavailable
at: spec.predictor.model.storageUri
change:
  spec:
    predictor: {model: {storageUri: oci://example.com/iris}}
config: {storageInitializer: {enableModelcar: false}}
