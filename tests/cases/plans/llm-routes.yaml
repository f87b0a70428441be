# The route of an LLMInferenceService: its Gateway, its pool and its group.
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata: {name: chat, namespace: team}
spec:
  model: {uri: "hf://acme/tiny", name: tiny}
  router: {route: {}, gateway: {refs: [{name: door, namespace: team}]}}
---
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceServiceConfig
metadata: {name: kserve-config-llm-template, namespace: kserve}
spec:
  annotations: {serving.kserve.io/model-based-routing-enabled: "true"}
  template: {containers: [{name: main, image: "server:1"}]}
---
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceServiceConfig
metadata: {name: kserve-config-llm-scheduler, namespace: kserve}
spec:
  router:
    scheduler:
      pool: {spec: {targetPorts: [{number: 8000}], endpointPickerRef: {name: picker}}}
      template: {containers: [{name: main, image: "picker:1"}]}
---
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceServiceConfig
metadata: {name: kserve-config-llm-router-route, namespace: kserve}
spec:
  router:
    route:
      http:
        spec:
          rules:
            - matches: [{path: {type: PathPrefix, value: "/team/{{ .Name }}"}}]
              backendRefs: &pool
                - {group: inference.networking.k8s.io, kind: InferencePool, name: "{{ .Name }}-inference-pool", port: 8000}
            - matches: [{headers: [{name: X-Gateway-Model-Name, value: "publishers/team/models/{{ .Spec.Model.Name }}"}]}]
              backendRefs: *pool
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: usual}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: door, namespace: team}
spec: {gatewayClassName: usual, listeners: [{name: http, protocol: HTTP, port: 80}]}
status: {addresses: [{value: 203.0.113.7}], conditions: [{type: Programmed, status: "True"}]}
---
case: the URL is the Gateway's address with the service's own path
expect:
  status/url: http://203.0.113.7/team/chat
  status/addresses/0/name: gateway-external-model-routing
  status/addresses/1/name: gateway-external
  specs/HTTPRoute chat-kserve-route/rules/0/backendRefs/0/name: chat-kserve-workload-svc
---
case: a listener gives its host, its scheme and its port
others: {Gateway/door: {spec: {listeners: [{name: tls, protocol: HTTPS, port: 8443, hostname: "*.models.test"}]}}}
expect: {status/url: "https://inference.models.test:8443/team/chat"}
---
case: an IPv6 address stands in brackets, and a private one is named so
others: {Gateway/door: {status: {addresses: [{value: "fd00::7"}]}}}
expect: {status/url: "http://[fd00::7]/team/chat", status/addresses/1/name: internal}
---
case: a host that only ends like the cluster's domain is not in the cluster
others: {Gateway/door: {spec: {listeners: [{name: http, protocol: HTTP, port: 80, hostname: api.mycluster.local}]}}}
expect: {status/addresses/1/name: internal}
---
case: the Gateway's Service gives an address in the cluster
others: {Gateway/door: {status: {addresses: null}}}
beside: [{apiVersion: v1, kind: Service, metadata: {name: door-proxy, namespace: team}}]
expect: {status/url: "http://door-proxy.team.svc.cluster.local/team/chat", status/addresses/1/name: gateway-internal}
---
case: a Gateway that is not programmed is told
others: {Gateway/door: {status: {conditions: null}}}
expect: {status/GatewaysReady: False GatewaysNotReady}
---
case: a Gateway that does not exist gets no route
others: {Gateway/door: null}
expect: {status/GatewaysReady: False RefsInvalid, specs/HTTPRoute chat-kserve-route: null}
---
case: a model's name that another had first is left out of the route
others: {LLMInferenceServiceConfig/kserve-config-llm-router-route: {spec: {router: {route: {http: {spec: {rules: [
  {matches: [{headers: [{name: X-Gateway-Model-Name, value: publishers/team/models/tiny}]}]}]}}}}}}}
running: true
taken: true
expect: {status/Ready: True ModelNameCollision, specs/HTTPRoute chat-kserve-route: null}
---
case: a pool waits for a Gateway to accept it
change: {spec: {router: {scheduler: {}}}}
running: true
expect: {status/InferencePoolReady: Unknown WaitingForGateway}
---
case: a new route names the pool's first API group
change: {spec: {router: {scheduler: {}}}}
running: true
expect: {specs/HTTPRoute chat-kserve-route/rules/0/backendRefs/0/group: inference.networking.x-k8s.io}
---
case: it moves to the second once the Gateway refuses the first
change: {spec: {router: {scheduler: {}}}}
running: true
children:
  HTTPRoute/chat-kserve-route:
    status:
      parents:
        - parentRef: {name: door}
          conditions: [{type: ResolvedRefs, status: "False", reason: InvalidKind}]
expect: {specs/HTTPRoute chat-kserve-route/rules/0/backendRefs/0/group: inference.networking.k8s.io}
---
case: it never moves back
change: {spec: {router: {scheduler: {}}}}
running: true
children: {HTTPRoute/chat-kserve-route: {metadata: {annotations: {serving.kserve.io/inference-pool-migrated: v1}}}}
expect: {specs/HTTPRoute chat-kserve-route/rules/0/backendRefs/0/group: inference.networking.k8s.io}
---
case: a group shares the model's requests by weight, and a member's own path stays its own
change: {spec: {router: {route: {group: pair, weight: 90}}}}
members: [{metadata: {name: next}, spec: {router: {route: {weight: 10}}}}]
expect:
  status/GroupReady: "True"
  specs/HTTPRoute chat-kserve-route/rules/0/backendRefs/1: null
  specs/HTTPRoute chat-kserve-route/rules/1/backendRefs:
    - {group: "", kind: Service, name: chat-kserve-workload-svc, port: 8000, weight: 90}
    - {group: "", kind: Service, name: next-kserve-workload-svc, port: 8000, weight: 10}
---
case: a member that is stopped gets no requests
change: {spec: {router: {route: {group: pair, weight: 90}}}}
members: [{metadata: {name: next, annotations: {serving.kserve.io/stop: "true"}}}]
expect: {specs/HTTPRoute chat-kserve-route/rules/1/backendRefs/1/weight: 0, status/router/group/members/1/stopped: true}
---
case: a member that serves another model is left out
change: {spec: {router: {route: {group: pair, weight: 90}}}}
members: [{metadata: {name: next}, spec: {model: {name: other}}}]
expect: {status/GroupDegraded: True MemberDivergence, specs/HTTPRoute chat-kserve-route/rules/1/backendRefs/1: null}
---
case: a deleted member waits while another's route sends it requests
change: {spec: {router: {route: {group: pair, weight: 90}}}}
members: [{metadata: {name: next}}]
edit: {metadata: {deletionTimestamp: "2026-12-31T23:59:00Z"}}
expect: {status/GroupReady: False FinalizationPending}
---
case: it waits no longer than two minutes
change: {spec: {router: {route: {group: pair, weight: 90}}}}
members: [{metadata: {name: next}}]
edit: {metadata: {deletionTimestamp: "2026-12-31T23:57:00Z"}}
expect: {status: null}
