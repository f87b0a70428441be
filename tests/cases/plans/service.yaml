# Whole plans of an InferenceService. Its stages have cases of their own.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris, namespace: team}
spec: {predictor: {model: {modelFormat: {name: sklearn}, storageUri: "s3://models/iris"}}}
---
case: a runtime that is disabled is not used
change: {spec: {predictor: {model: {runtime: own}}}}
beside:
  - apiVersion: serving.kserve.io/v1alpha1
    kind: ServingRuntime
    metadata: {name: own, namespace: team}
    spec: {disabled: true, supportedModelFormats: [{name: sklearn}], containers: [{name: kserve-container, image: own}]}
expect: {status/Ready: False RuntimeDisabled, children: []}
---
case: a predictor with nothing to run is told
change: {spec: {predictor: {model: null}}}
expect: {status/Ready: False InvalidPredictorSpec, children: []}
---
case: a canary with a pod is ready
change: {spec: {canary: [{trafficPercent: 10, predictor: {name: next, model: {modelFormat: {name: sklearn}, storageUri: "s3://models/next"}}}]}}
running: true
expect: {status/CanaryPredictorReady: True AllCanariesReady}
---
case: in Knative mode it is not ready without a URL
change: {metadata: {annotations: {serving.kserve.io/deploymentMode: Knative}}}
running: true
edit: {status: null}
children: {Knative Service/iris-predictor: {status: {url: null}}}
expect: {status/IngressReady: Unknown NoURL}
---
case: a predictor that spans nodes gets a Deployment of workers
change:
  metadata: {annotations: {serving.kserve.io/autoscalerClass: none}}
  spec: {predictor: {model: {modelFormat: {name: huggingface}, storageUri: "pvc://weights"}, workerSpec: {pipelineParallelSize: 3}}}
expect: {specs/Deployment iris-predictor-worker/replicas: 2}
---
case: its runtime must have workers too
change:
  metadata: {annotations: {serving.kserve.io/autoscalerClass: none}}
  spec: {predictor: {model: {runtime: kserve-sklearnserver, storageUri: "pvc://weights"}, workerSpec: {}}}
expect: {obstacle: InvalidWorkerSpecNotSet}
---
case: its nodes must have enough GPUs
change:
  metadata: {annotations: {serving.kserve.io/autoscalerClass: none}}
  spec:
    predictor:
      model: {modelFormat: {name: huggingface}, storageUri: "pvc://weights", resources: {requests: {nvidia.com/gpu: 1}}}
      workerSpec:
        pipelineParallelSize: 2
        tensorParallelSize: 4
        containers: [{name: worker-container, resources: {requests: {nvidia.com/gpu: 4}}}]
expect: {obstacle: InvalidGPUAllocation}
