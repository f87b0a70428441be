# What an LLMInferenceServiceConfig says of the services that use it.
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceServiceConfig
metadata: {name: pair, namespace: team}
spec: {replicas: 2}
---
case: with no service it is not in use
expect: {status/ConfigInUse: False NotInUse, status/referencedBy: null}
---
case: it lists its services
beside: [{apiVersion: serving.kserve.io/v1alpha2, kind: LLMInferenceService, metadata: {name: chat, namespace: team}}]
expect: {status/ConfigInUse: True InUse, status/referencedBy: [{name: chat, namespace: team}]}
---
case: its deletion waits for them
beside: [{apiVersion: serving.kserve.io/v1alpha2, kind: LLMInferenceService, metadata: {name: chat, namespace: team}}]
edit: {metadata: {deletionTimestamp: "2027-01-01T00:00:00Z"}}
expect: {status/ConfigInUse: True DeletionBlocked}
