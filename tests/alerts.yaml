# For `promtool test rules`. tests/all/alerts.rs writes rules.yaml.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
- name: all is well
  interval: 1m
  input_series:
  - series: 'up{job="usher",namespace="kserve"}'
    values: 1x70
  - series: 'leader_election_master_status{job="usher",namespace="kserve"}'
    values: 1x70
  - series: 'usher_certificate_expiry_timestamp_seconds{job="usher",namespace="kserve"}'
    values: 9000000x70
  - series: 'usher_watch_healthy{job="usher",namespace="kserve"}'
    values: 1x70
  - series: 'controller_runtime_webhook_requests_total{job="usher",namespace="kserve",code="200"}'
    values: 0+60x70
  - series: 'controller_runtime_reconcile_total{job="usher",namespace="kserve"}'
    values: 0+100x70
  - series: 'controller_runtime_reconcile_errors_total{job="usher",namespace="kserve"}'
    values: 0+5x70
  - series: 'usher_inference_services{job="usher",namespace="kserve",exported_namespace="a",ready="true",reason=""}'
    values: 1x70
  - series: 'usher_inference_services{job="usher",namespace="kserve",exported_namespace="a",ready="true",reason="RollingOut"}'
    values: 1x70
  - series: 'usher_inference_services{job="usher",namespace="kserve",exported_namespace="a",ready="false",reason="Stopped"}'
    values: 1x70
  promql_expr_test:
  - expr: &firing sum by (alertname, exported_namespace) (ALERTS{alertstate="firing"})
    eval_time: 65m
    exp_samples: []
- name: a roll-out is stuck, though its reason changes
  interval: 1m
  input_series:
  - series: 'up{job="usher",namespace="kserve"}'
    values: 1x70
  - series: 'usher_inference_services{job="usher",namespace="kserve",exported_namespace="a",ready="true",reason="ErrImagePull"}'
    values: 1x5 stale
  - series: 'usher_inference_services{job="usher",namespace="kserve",exported_namespace="a",ready="true",reason="ImagePullBackOff"}'
    values: _x6 1x60
  - series: 'usher_inference_services{job="usher",namespace="kserve",exported_namespace="b",ready="false",reason="OOMKilled"}'
    values: 1x70
  promql_expr_test:
  - expr: *firing
    eval_time: 9m
    exp_samples: []
  - expr: *firing
    eval_time: 11m
    exp_samples:
    - {labels: '{alertname="UsherRolloutStuck",exported_namespace="a"}', value: 1}
  - expr: *firing
    eval_time: 31m
    exp_samples:
    - {labels: '{alertname="UsherRolloutStuck",exported_namespace="a"}', value: 1}
    - {labels: '{alertname="UsherServiceNotReady",exported_namespace="b"}', value: 1}
- name: hooks and reconciles fail
  interval: 1m
  input_series:
  - series: 'up{job="usher",namespace="kserve"}'
    values: 1x70
  - series: 'controller_runtime_webhook_requests_total{job="usher",namespace="kserve",code="429"}'
    values: 0+1x70
  - series: 'controller_runtime_reconcile_total{job="usher",namespace="kserve"}'
    values: 0+10x70
  - series: 'controller_runtime_reconcile_errors_total{job="usher",namespace="kserve"}'
    values: 0+3x70
  promql_expr_test:
  - expr: *firing
    eval_time: 9m
    exp_samples: []
  - expr: *firing
    eval_time: 20m
    exp_samples:
    - {labels: '{alertname="UsherHookErrors"}', value: 1}
    - {labels: '{alertname="UsherReconcileErrors"}', value: 1}
- name: a hook panics, and still answers
  interval: 1m
  input_series:
  - series: 'up{job="usher",namespace="kserve"}'
    values: 1x70
  - series: 'controller_runtime_webhook_panics_total{job="usher",namespace="kserve"}'
    values: 0+1x70
  promql_expr_test:
  - expr: *firing
    eval_time: 20m
    exp_samples:
    - {labels: '{alertname="UsherHookErrors"}', value: 1}
- name: no replica answers
  interval: 1m
  input_series:
  - series: 'up{job="usher",namespace="kserve"}'
    values: 0x70
  promql_expr_test:
  - expr: *firing
    eval_time: 1m
    exp_samples: []
  - expr: *firing
    eval_time: 3m
    exp_samples:
    - {labels: '{alertname="UsherDown"}', value: 1}
- name: the install is unwell
  interval: 1m
  input_series:
  - series: 'up{job="usher",namespace="kserve"}'
    values: 1x70
  - series: 'leader_election_master_status{job="usher",namespace="kserve"}'
    values: 0x70
  - series: 'usher_certificate_expiry_timestamp_seconds{job="usher",namespace="kserve"}'
    values: 86400x70
  - series: 'usher_config_section_invalid{job="usher",namespace="kserve"}'
    values: 1x70
  - series: 'usher_permission_missing{job="usher",namespace="kserve"}'
    values: 1x70
  - series: 'usher_watch_healthy{job="usher",namespace="kserve"}'
    values: 0x70
  - series: 'workqueue_depth{job="usher",namespace="kserve"}'
    values: 101x70
  promql_expr_test:
  - expr: *firing
    eval_time: 4m
    exp_samples: []
  - expr: *firing
    eval_time: 65m
    exp_samples:
    - {labels: '{alertname="UsherBacklog"}', value: 1}
    - {labels: '{alertname="UsherCertificateExpiring"}', value: 1}
    - {labels: '{alertname="UsherConfigInvalid"}', value: 1}
    - {labels: '{alertname="UsherHasNoLeader"}', value: 1}
    - {labels: '{alertname="UsherPermissionMissing"}', value: 1}
    - {labels: '{alertname="UsherWatchFailing"}', value: 1}
