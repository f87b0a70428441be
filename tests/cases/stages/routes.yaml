case: an Ingress waits for its predictor
expect: {children: [], held: [Ingress/iris], verdict: Unknown NotCreated, url: null}
---
case: and then gives the service its URL
running: true
expect: {children: [Ingress/iris], verdict: "True", url: "http://iris-team.example.com"}
---
case: a private service loses its route
running: true
edit: {metadata: {labels: {networking.kserve.io/visibility: cluster-local}}}
expect: {children: [], verdict: "True", pruned: [Ingress/iris], url: "http://iris-predictor.team.svc.cluster.local"}
---
case: a ready canary gets its share
config: {ingress: {enableGatewayApi: true}}
change: {spec: {canary: [{trafficPercent: 30, predictor: {name: next}}]}}
running: true
expect:
  specs/HTTPRoute iris/rules/0/backendRefs/0/weight: 70
  specs/HTTPRoute iris/rules/0/backendRefs/1/name: iris-next-predictor
  specs/HTTPRoute iris/rules/0/backendRefs/1/weight: 30
---
case: a canary with no pod gets none
config: {ingress: {enableGatewayApi: true}}
change: {spec: {canary: [{trafficPercent: 30, predictor: {name: next}}]}}
running: true
children: {Deployment/iris-next-predictor: {status: null}}
expect: {specs/HTTPRoute iris/rules/0/backendRefs/1: null, verdict: "True"}
---
case: a removed canary goes once every route is rewritten
config: {ingress: {enableGatewayApi: true}}
change: {spec: {canary: [{trafficPercent: 30, predictor: {name: next}}]}}
running: true
edit: {spec: {canary: null}}
expect:
  pruned:
  - Service/iris-next-predictor
  - Deployment/iris-next-predictor
  - HorizontalPodAutoscaler/iris-next-predictor
---
case: and stays while a held route still sends to it
config: {ingress: {enableGatewayApi: true}}
change:
  spec:
    canary: [{trafficPercent: 30, predictor: {name: next}}]
    explainer: {containers: [{name: kserve-container, image: why}]}
running: true
edit: {spec: {canary: null}}
children: {Deployment/iris-explainer: {status: null}}
expect:
  held: [HTTPRoute/iris-explainer, HTTPRoute/iris]
  pruned: [HorizontalPodAutoscaler/iris-next-predictor]
---
case: a removed transformer stays while its Ingress cannot be rewritten
change: {spec: {transformer: {containers: [{name: kserve-container, image: shape}]}}}
running: true
edit: {spec: {transformer: null}}
failures: {Ingress/iris: Forbidden}
expect: {verdict: False Forbidden, pruned: [HorizontalPodAutoscaler/iris-transformer]}
---
case: without the Gateway API an earlier Ingress is held
config: {ingress: {enableGatewayApi: true}}
lacks: [httproutes.gateway.networking.k8s.io]
expect: {held: [HTTPRoute/iris-predictor, HTTPRoute/iris, Ingress/iris], verdict: False APINotInstalled}
---
case: in Knative mode Istio gives the service a host of its own
config: {deploy: {defaultDeploymentMode: Knative}}
running: true
expect: {children: [VirtualService/iris, Service/iris], url: "http://iris.team.example.com"}
---
case: without Istio it is reached at its predictor
config: {deploy: {defaultDeploymentMode: Knative}}
lacks: [virtualservices.networking.istio.io]
running: true
expect: {verdict: True VirtualServiceCRDNotFound, url: "http://iris-predictor.team.example.com"}
---
case: Knative's label makes a service private in Standard mode too
running: true
edit: {metadata: {labels: {networking.knative.dev/visibility: cluster-local}}}
expect: {children: [], pruned: [Ingress/iris]}
---
case: a private service gets no path on the shared host
config: {ingress: {pathTemplate: "/{{ .Name }}"}}
change:
  metadata:
    annotations: {serving.kserve.io/deploymentMode: Knative}
    labels: {networking.kserve.io/visibility: cluster-local}
running: true
expect:
  specs/VirtualService iris/hosts: [iris.team.svc.cluster.local]
  url: http://iris.team.svc.cluster.local
---
case: an Ingress has the additional domains, last
config: {ingress: {additionalIngressDomains: [other.example]}}
running: true
expect: {specs/Ingress iris/rules/2/host: iris-team.other.example}
---
case: children named -default stay, and the routes lead to them
change: {spec: {transformer: {containers: [{name: kserve-container, image: shape}]}}}
running: true
renamed: {iris-predictor: iris-predictor-default, iris-transformer: iris-transformer-default}
expect:
  pruned: []
  url: http://iris-team.example.com
  specs/Ingress iris/rules/0/http/paths/0/backend/service/name: iris-transformer-default
  specs/Ingress iris/rules/2/host: iris-predictor-default-team.example.com
---
case: and in Knative mode the suffix is not in the service's own host
change: {metadata: {annotations: {serving.kserve.io/deploymentMode: Knative}}}
running: true
renamed: {iris-predictor: iris-predictor-default}
expect: {pruned: [], url: "http://iris.team.example.com"}
---
case: a predictor's name goes into its route's, as in v0.20
config: {ingress: {enableGatewayApi: true}}
change: {spec: {predictor: {name: blue}}}
running: true
expect: {children: [HTTPRoute/iris-blue-predictor, HTTPRoute/iris]}
---
case: but not where a later release made the route without it
config: {ingress: {enableGatewayApi: true}}
running: true
children: {HTTPRoute/iris-predictor: {spec: {rules: [{backendRefs: [{name: iris-blue-predictor}]}]}}}
edit: {spec: {predictor: {name: green}}}
expect: {held: [HTTPRoute/iris-predictor, HTTPRoute/iris]}
---
case: a tenant's certificate is never for the shared host
config: {ingress: {ingressPathTemplate: "/{{ .Namespace }}/{{ .Name }}"}}
change: {metadata: {annotations: {kserve-usher/tls-secret: own}}}
running: true
expect:
  specs/Ingress iris/tls: [{hosts: [iris-team.example.com, iris-predictor-team.example.com], secretName: own}]
  specs/Ingress iris/rules/2/host: example.com
  specs/Ingress iris/rules/2/http/paths/0/path: /team/iris
  url: https://iris-team.example.com
---
case: a path that nothing strips is not the URL
config: {ingress: {ingressPathTemplate: "/{{ .Namespace }}/{{ .Name }}"}}
running: true
expect: {url: "http://iris-team.example.com"}
---
case: one that is stripped is, without its groups
config: {ingress: {ingressPathTemplate: "/{{ .Namespace }}/{{ .Name }}(/|$)(.*)"}}
change: {metadata: {annotations: {nginx.ingress.kubernetes.io/rewrite-target: /$2}}}
running: true
expect:
  specs/Ingress iris/rules/2/http/paths/0/pathType: ImplementationSpecific
  url: http://example.com/team/iris
---
case: a route strips its prefix, for the explainer too
config:
  ingress:
    enableGatewayApi: true
    pathTemplate: "/{{ .Namespace }}/{{ .Name }}/"
    rawDeployment: {pathMatchType: PathPrefix, pathRewriteTarget: /}
change: {spec: {explainer: {containers: [{name: kserve-container, image: why}]}}}
running: true
expect:
  specs/HTTPRoute iris/rules/1/matches: [{path: {type: PathPrefix, value: /}}]
  specs/HTTPRoute iris/rules/2/matches: [{path: {type: Exact, value: "/team/iris/v1/models/iris:explain"}}]
  specs/HTTPRoute iris/rules/2/filters/1/urlRewrite/path/replaceFullPath: "/v1/models/iris:explain"
  specs/HTTPRoute iris/rules/3/matches: [{path: {type: PathPrefix, value: /team/iris}}]
  specs/HTTPRoute iris/rules/3/filters/1/urlRewrite/path: {type: ReplacePrefixMatch, replacePrefixMatch: /}
  url: http://example.com/team/iris
---
case: a component's gateways win, also for the service's route if requests reach it first
config: {ingress: {enableGatewayApi: true}}
change:
  metadata: {annotations: {kserve-usher/gateways: "edge/a,edge/b"}}
  spec:
    predictor: {annotations: {kserve-usher/gateways: edge/inner/https}}
    explainer: {containers: [{name: kserve-container, image: why}]}
running: true
expect:
  specs/HTTPRoute iris/parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, namespace: edge, name: inner, sectionName: https}
  specs/HTTPRoute iris-predictor/parentRefs/0/name: inner
  specs/HTTPRoute iris-explainer/parentRefs/1/name: b
---
case: nginx keeps nothing of a path with no groups
config: {ingress: {ingressPathTemplate: "/{{ .Namespace }}/{{ .Name }}"}}
change: {metadata: {annotations: {nginx.ingress.kubernetes.io/rewrite-target: /$2}}}
running: true
expect: {url: "http://iris-team.example.com"}
