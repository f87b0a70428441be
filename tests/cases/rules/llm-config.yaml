apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceServiceConfig
metadata: {name: pair, namespace: team}
spec: {replicas: 2}
---
rule: llm-config-nested
at: spec.baseRefs
change: {spec: {baseRefs: [{name: other}]}}
---
rule: llm-config-template
at: spec.labels.size
change: {spec: {labels: {size: "{{ .Spec.Sizes }}"}}}
---
rule: llm-preset-edited
at: spec
change: {metadata: {name: kserve-config-llm-template, namespace: kserve}}
stored: {spec: {replicas: 3}}
---
rule: llm-preset-deleted
at: metadata.name
change: {metadata: {name: kserve-config-llm-template, namespace: kserve}}
deleted: true
---
rule: protection-ignored
at: "metadata.labels[networking.kserve.io/visibility]"
change: {metadata: {labels: {networking.kserve.io/visibility: cluster-local}}}
