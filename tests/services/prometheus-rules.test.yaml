# For `promtool test rules`, whose clock starts at 0.
rule_files: [../../monitoring/prometheus-rules.yaml]
tests:
  - interval: 1m
    input_series:
      - series: offsetscope_finding{cluster_name="shop", group="etl", kind="loss-near", severity="warning", held="false"}
        values: 1x120
      - series: offsetscope_finding{cluster_name="shop", group="held", kind="loss-near", severity="warning", held="true"}
        values: 1x120
      - series: offsetscope_finding{cluster_name="shop", group="minor", kind="never-committed", severity="info", held="false"}
        values: 1x120
      - series: offsetscope_group_earliest_loss_timestamp_seconds{cluster_name="shop", group="etl"}
        values: 7200x120
      - series: offsetscope_group_earliest_loss_timestamp_seconds{cluster_name="shop", group="held"}
        values: 7200x120
      - series: offsetscope_collector_up{cluster_name="shop"}
        values: 1x9 0x10
    alert_rule_test:
      - eval_time: 5m
        alertname: OffsetscopeFinding
        exp_alerts:
          - exp_labels: { cluster_name: shop, group: etl, kind: loss-near, severity: warning, held: 'false' }
            exp_annotations: { summary: 'etl on shop: loss-near' }
      - { eval_time: 59m, alertname: OffsetscopeLossWithinAnHour, exp_alerts: [] }
      - eval_time: 63m
        alertname: OffsetscopeLossWithinAnHour
        exp_alerts:
          - exp_labels: { cluster_name: shop, group: etl, severity: critical }
            exp_annotations: { summary: Retention can delete records that etl has not read within an hour }
      - { eval_time: 11m, alertname: OffsetscopeCannotSeeCluster, exp_alerts: [] }
      - eval_time: 13m
        alertname: OffsetscopeCannotSeeCluster
        exp_alerts:
          - exp_labels: { cluster_name: shop, severity: critical }
            exp_annotations: { summary: 'offsetscope cannot see shop, so it cannot warn of losses there' }
