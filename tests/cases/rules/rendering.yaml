# What only shows once a service has been rendered.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris, namespace: team}
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: s3://models/iris}
---
rule: cannot-render
at: spec.predictor.model.modelFormat
change:
  spec:
    predictor: {model: {modelFormat: {name: sklern}}}
---
rule: cannot-render
at: spec.predictor.model.runtime
change:
  spec:
    predictor: {model: {runtime: absent}}
---
rule: too-large
at: spec
# A few aliases make this more than 50,000 values.
change:
  spec:
    predictor:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: [
            &t {topologyKey: a, labelSelector: {matchExpressions: [
              &e {key: a, operator: In, values: [
                a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a,
                a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a]},
              *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e,
              *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e]}},
            *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t,
            *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t]
---
rule: flag-repeated
at: spec.predictor.model.args
change:
  spec:
    predictor: {model: {modelFormat: {name: onnx}, protocolVersion: v2, args: [--model-store=/other]}}
---
rule: flag-repeated
at: spec.explainer.art.args
change:
  spec: {explainer: {art: {type: SquareAttack, args: [--verbose]}}}
---
rule: flag-repeated
at: spec.explainer.containers[0].args
change:
  spec: {explainer: {containers: [{image: why, args: [--http_port=9000]}]}}
---
rule: template-escaped
at: spec.predictor.model
change:
  spec:
    predictor: {model: {args: ["--note={{.Annotations.note}}"]}}
  metadata: {annotations: {note: a+b}}
---
# One obstacle does not hide the next.
rule: cannot-render
at: "spec.transformer.containers[0].env"
change:
  spec: {predictor: {model: {runtime: absent}}, transformer: {containers: [{image: a/b, env: [{name: STORAGE_URI, value: "ftp://a"}]}]}}
---
rule: cannot-render
at: "spec.predictor.model.runtime"
change:
  spec:
    predictor: {model: {runtime: absent, storageUri: "ftp://a"}}
