# What each autoscaler takes, and settings that do nothing.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris, namespace: team}
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: s3://models/iris}
---
rule: hpa-metric
at: spec.predictor.scaleMetric
change:
  spec:
    predictor: {scaleMetric: rps}
  metadata: {annotations: {serving.kserve.io/autoscalerClass: hpa}}
---
rule: hpa-metric
at: spec.predictor.scaleTarget
change:
  spec:
    predictor: {scaleTarget: 150}
  metadata: {annotations: {serving.kserve.io/autoscalerClass: hpa}}
---
rule: hpa-metric
at: spec.predictor.autoScaling.metrics[0].type
change:
  spec:
    predictor:
      autoScaling:
        metrics: [{type: External}]
  metadata: {annotations: {serving.kserve.io/autoscalerClass: hpa}}
---
rule: hpa-metric
at: spec.predictor.autoScaling.metrics[0].resource
change:
  spec:
    predictor:
      autoScaling:
        metrics: [{type: Resource}]
  metadata: {annotations: {serving.kserve.io/autoscalerClass: hpa}}
---
rule: knative-metric
at: spec.predictor.scaleMetric
change:
  spec:
    predictor: {scaleMetric: cpu}
  metadata: {annotations: {serving.kserve.io/deploymentMode: Knative}}
---
rule: knative-metric
at: spec.predictor.scaleTarget
change:
  spec:
    predictor: {scaleMetric: rps, scaleTarget: 0}
  metadata: {annotations: {serving.kserve.io/deploymentMode: Knative}}
---
rule: strategy-in-knative
at: spec.predictor.deploymentStrategy
change:
  spec:
    predictor: {deploymentStrategy: {type: Recreate}}
  metadata: {annotations: {serving.kserve.io/deploymentMode: Knative}}
---
rule: keda-metric
at: spec.predictor.scaleMetric
change:
  spec:
    predictor: {scaleMetric: cpu}
  metadata: {annotations: {serving.kserve.io/autoscalerClass: keda}}
---
rule: keda-metric
at: spec.predictor.autoScaling.metrics[0].podmetric
change:
  spec:
    predictor:
      autoScaling:
        metrics: [{type: PodMetric}]
  metadata: {annotations: {serving.kserve.io/autoscalerClass: keda}}
---
rule: keda-metric
at: spec.predictor.autoScaling.metrics[0].external.metric.query
change:
  spec:
    predictor:
      autoScaling:
        metrics: [{type: External, external: {metric: {}, target: {value: 1}}}]
  metadata: {annotations: {serving.kserve.io/autoscalerClass: keda}}
---
rule: keda-metric
at: spec.predictor.autoScaling.metrics[0].resource.target.type
change:
  spec:
    predictor:
      autoScaling:
        metrics: [{type: Resource, resource: {name: cpu, target: {type: Value, value: 1}}}]
  metadata: {annotations: {serving.kserve.io/autoscalerClass: keda}}
---
rule: keda-metric
at: spec.predictor.autoScaling.metrics[0].resource.target.averageValue
change:
  spec:
    predictor:
      autoScaling:
        metrics: [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Ki}}}]
  metadata: {annotations: {serving.kserve.io/autoscalerClass: keda}}
---
rule: keda-metric
at: spec.predictor.autoScaling.metrics[0].resource.target.averageUtilization
change:
  spec:
    predictor:
      autoScaling:
        metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization}}}]
  metadata: {annotations: {serving.kserve.io/autoscalerClass: keda}}
---
rule: api-missing
at: spec.predictor
change:
  spec:
    predictor: {maxReplicas: 2}
  metadata: {annotations: {serving.kserve.io/autoscalerClass: keda}}
lacks: [scaledobjects.keda.sh]
---
rule: no-effect
at: spec.predictor.canaryTrafficPercent
change:
  spec:
    predictor: {canaryTrafficPercent: 10}
---
rule: no-effect
at: spec.predictor.containerConcurrency
change:
  spec:
    predictor: {containerConcurrency: 4}
---
rule: no-effect
at: spec.predictor.autoScaling
change:
  spec:
    predictor: {autoScaling: {}}
  metadata: {annotations: {serving.kserve.io/deploymentMode: Knative}}
---
rule: no-effect
at: metadata.annotations[serving.kserve.io/autoscalerClass]
change:
  metadata: {annotations: {serving.kserve.io/deploymentMode: Knative, serving.kserve.io/autoscalerClass: hpa}}
---
rule: no-effect
at: spec.predictor.minReplicas
change:
  spec:
    predictor: {minReplicas: 0}
---
rule: no-effect
at: spec.predictor.scaleMetric
change:
  spec:
    predictor: {scaleMetric: rps}
---
rule: no-effect
at: spec.predictor.scaleTarget
change:
  spec:
    predictor: {scaleTarget: 50, autoScaling: {}}
---
rule: keda-refuses
at: spec.predictor.autoScaling.metrics
change:
  spec:
    predictor: {maxReplicas: 2}
  metadata: {annotations: {serving.kserve.io/autoscalerClass: keda}}
---
rule: no-effect
at: spec.predictor.scaleTarget
change:
  spec:
    predictor: {scaleTarget: 50}
  metadata: {annotations: {serving.kserve.io/autoscalerClass: none}}
