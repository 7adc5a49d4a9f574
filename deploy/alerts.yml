# Prometheus alert rules for one rolecall deployment. docs/operations.md says what to do about each.
groups:
  - name: rolecall
    rules:
      - alert: RolecallNoWorker
        expr: absent(rolecall_partitions) or sum(rolecall_partitions) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No worker is reading the input topic.}

      - alert: RolecallWaiting
        expr: rolecall_waiting == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot use Kafka or Redis. Its /ready page says why."}

      - alert: RolecallEventsLost
        expr: rolecall_skipped_offsets_total > 0
        labels: {severity: critical}
        annotations: {summary: Kafka deleted events that Redis has no record of.}

      - alert: RolecallSpeechMissing
        expr: rolecall_incomplete_labels_total > 0 unless rolecall_incomplete_labels_total == rolecall_incomplete_labels_total offset 1h
        labels: {severity: warning}
        annotations: {summary: Some labels were made from part of their speech. Their warnings say which.}

      - alert: RolecallQueueing
        expr: min_over_time(rolecall_queued_conversations[30m]) > 0
        for: 30m
        labels: {severity: info}
        annotations: {summary: "{{ $labels.instance }} always has events waiting in Redis, so some results come late."}

      - alert: RolecallLagging
        expr: sum(rolecall_lag) > 20000
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The workers are {{ $value | humanize }} events behind."}

      - alert: RolecallSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(rolecall_latency_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Results take up to {{ $value | humanizeDuration }}."}

      - alert: RolecallRejecting
        expr: sum(rate(rolecall_results_total{type="rejected"}[10m])) / sum(rate(rolecall_events_total[10m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $value | humanizePercentage }} of events are rejected. The rejected topic says why."}

      - alert: RolecallContested
        expr: sum(increase(rolecall_fenced_total[10m])) > 20
        labels: {severity: warning}
        annotations: {summary: Workers keep taking partitions from each other.}

      - alert: RolecallRestarting
        expr: changes(process_start_time_seconds[30m]) > 3 and on (instance) rolecall_partitions
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} keeps restarting."}
