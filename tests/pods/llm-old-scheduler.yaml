apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata: {name: picky, namespace: team}
spec:
  model: {uri: "hf://acme/tiny"}
  router:
    route: {}
    gateway: {}
    scheduler:
      replicas: 2
      template:
        containers: [{name: main, args: [--kv-cache-usage-percentage-metric, "engine:usage"]}]
      config:
        inline:
          apiVersion: inference.networking.x-k8s.io/v1alpha1
          kind: EndpointPickerConfig
          plugins:
            - {type: prefill-header-handler}
            - {type: pd-profile-handler, parameters: {threshold: 10, hashBlockSize: 5}}
            - type: precise-prefix-cache-scorer
              parameters:
                answer: "yes"
                port: "5557"
                share: 0.25
                note: "A long line is folded near the eightieth column, and the pod template has to have the same folds: all of them."
