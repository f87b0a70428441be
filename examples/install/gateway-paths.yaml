# Values for HTTPRoutes, with each service also at https://models.example.com/serving/NAMESPACE/NAME.
config:
  ingress:
    enableGatewayApi: true
    kserveIngressGateway: edge/public
    ingressDomain: models.example.com
    urlScheme: https
    pathTemplate: "/serving/{{ .Namespace }}/{{ .Name }}"
    rawDeployment: {pathMatchType: PathPrefix, pathRewriteTarget: /}
