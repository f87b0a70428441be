apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata: {name: a-name-so-long-that-the-names-of-its-children-are-hashed, namespace: team}
spec:
  model: {uri: "s3://models/tiny"}
  labels: {stage: decode}
  prefill: {replicas: 2}
  router: {route: {}, gateway: {}, scheduler: {}}
