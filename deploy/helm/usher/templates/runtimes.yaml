{{- range (include "usher.stock" . | fromJson).objects }}
---
{{ toYaml . }}
{{- end }}
