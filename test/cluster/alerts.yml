# Read by promtool. It checks which alerts fire, through the ALERTS series, and not their wording.
rule_files: [../../infra/prometheus/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a healthy crawl raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="gleaner", instance="a"}', values: 1x60 }
      - { series: 'gleaner_lag_records{processor="miner"}', values: 40x60 }
      - { series: 'gleaner_joined{processor="miner"}', values: 1x60 }
      - { series: 'gleaner_records_in_total{processor="miner"}', values: 0+100x60 }
      - { series: 'gleaner_errors_total{processor="miner", kind="dead-letter"}', values: 3x60 }
      - { series: 'gleaner_claims_total{processor="miner"}', values: 2x60 }
      - { series: 'gleaner_outage{service="s3"}', values: 0x60 }
      - { series: 'gleaner_back_pressure{topic="page-requests"}', values: 0x60 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 50m, exp_samples: [] }

  - name: each trouble raises its alert
    interval: 1m
    input_series:
      - { series: 'up{job="gleaner", instance="a"}', values: 0x60 }
      - { series: 'gleaner_lag_records{processor="detector"}', values: 40x60 }
      - { series: 'gleaner_lag_records{processor="miner"}', values: 40x60 }
      - { series: 'gleaner_joined{processor="miner"}', values: 1x60 }
      - { series: 'gleaner_records_in_total{processor="miner"}', values: 7x60 }
      - { series: 'gleaner_errors_total{processor="miner", kind="dead-letter"}', values: 0+1x60 }
      - { series: 'gleaner_claims_total{processor="miner"}', values: 0+2x60 }
      - { series: 'gleaner_outage{service="s3"}', values: 1x60 }
      - { series: 'gleaner_back_pressure{topic="page-requests"}', values: 1x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - { labels: '{alertname="GleanerWorkerDown"}', value: 1 }
          - { labels: '{alertname="GleanerNoWorkers"}', value: 1 }
          - { labels: '{alertname="GleanerProcessorAbsent"}', value: 1 }
          - { labels: '{alertname="GleanerProcessorStalled"}', value: 1 }
          - { labels: '{alertname="GleanerServiceAway"}', value: 1 }
          - { labels: '{alertname="GleanerDeadLetters"}', value: 1 }
          - { labels: '{alertname="GleanerBackPressure"}', value: 1 }
          - { labels: '{alertname="GleanerRebalancing"}', value: 1 }
