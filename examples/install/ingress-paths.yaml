# Values for Ingresses with a second domain, and a path for each service on models.example.com.
config:
  ingress:
    ingressDomain: models.example.com
    additionalIngressDomains: [models.example.net]
    ingressPathTemplate: "/serving/{{ .Namespace }}/{{ .Name }}"
