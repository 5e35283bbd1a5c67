# Every worker reports the lag of every processor that a crawl needs, so lag is read with max, never with sum.
groups:
  - name: gleaner
    rules:
      - alert: GleanerWorkerDown
        expr: up{job="gleaner"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer"
          description: Other workers of the same processors have taken its partitions, if there are any.

      - alert: GleanerNoWorkers
        expr: absent(up{job="gleaner"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No gleaner worker answers
          description: Nothing is crawled until one runs.

      - alert: GleanerProcessorAbsent
        expr: max by (processor) (gleaner_lag_records) > 0 unless max by (processor) (gleaner_joined) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Work waits for {{ $labels.processor }}, and no worker runs it"
          description: "Start one with: gleaner run {{ $labels.processor }}"

      - alert: GleanerProcessorStalled
        expr: >-
          max by (processor) (gleaner_lag_records) > 0
          and sum by (processor) (rate(gleaner_records_in_total[5m])) == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.processor }} has work and finishes none"
          description: Its workers' logs and /readyz say what they wait for.

      - alert: GleanerServiceAway
        expr: max by (service) (gleaner_outage) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Workers cannot reach {{ $labels.service }}"
          description: They wait for it and lose nothing. gleaner doctor shows the cause.

      - alert: GleanerDeadLetters
        expr: sum by (processor) (increase(gleaner_errors_total{kind="dead-letter"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.processor }} could not process some records"
          description: gleaner dead-letters lists them with their errors.

      - alert: GleanerBackPressure
        expr: max by (topic) (avg_over_time(gleaner_back_pressure[15m])) > 0.5
        for: 30m
        labels: { severity: info }
        annotations:
          summary: "Lag holds back {{ $labels.topic }} most of the time"
          description: The crawl would go faster with more workers for the processor that lags most.

      - alert: GleanerRebalancing
        expr: max by (processor) (increase(gleaner_claims_total[10m])) > 10
        labels: { severity: warning }
        annotations:
          summary: "The partitions of {{ $labels.processor }} keep moving"
          description: A worker is crashing, or is silent for longer than --session-seconds.
