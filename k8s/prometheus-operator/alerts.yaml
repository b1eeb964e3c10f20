# The rules of monitoring/alerts.yml, which kustomize cannot include. `make check-deploy` compares the two.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: concierge
spec:
  groups:
    - name: concierge
      rules:
        - alert: ConciergeDown
          expr: absent(up{job="concierge"} == 1)
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: No replica answers Prometheus.

        - alert: ConciergeErrors
          expr: |
            sum(rate(concierge_http_requests_total{route!~"/healthz|/readyz|/metrics", status=~"5.."}[5m]))
              / sum(rate(concierge_http_requests_total{route!~"/healthz|/readyz|/metrics"}[5m])) > 0.01
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: "{{ $value | humanizePercentage }} of requests fail with a 5xx."

        - alert: ConciergeStoreFailing
          expr: |
            sum(rate(concierge_store_errors_total[2m])) > 0
              or sum(rate(concierge_http_requests_total{route="/readyz", status="503"}[2m])) > 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: Replicas cannot use the store. It may be down, hung or full.

        - alert: ConciergeStoreAtRisk
          expr: max by (risk) (concierge_store_risk{risk!="unknown"}) == 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "Redis's settings let it lose acknowledged data: {{ $labels.risk }}."

        - alert: ConciergeSlowTurns
          expr: histogram_quantile(0.99, sum by (le) (rate(concierge_turn_duration_seconds_bucket[5m]))) > 0.1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: One turn in a hundred takes more than {{ $value | humanizeDuration }}.

        - alert: ConciergeFallbacks
          expr: |
            sum by (model) (rate(concierge_fallbacks_total[30m]))
              / sum by (model) (rate(concierge_turns_total[30m])) > 0.15
              and sum by (model) (increase(concierge_turns_total[30m])) > 100
              and on (model) concierge_info
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "Templates replace {{ $value | humanizePercentage }} of the replies of {{ $labels.model }}."

        # Every replica reports the whole store's.
        - alert: ConciergeBookingUnsettled
          expr: max(concierge_oldest_unsettled_seconds) > 86400
          labels: {severity: critical}
          annotations:
            summary: A booking has waited {{ $value | humanizeDuration }} for the booking system's answer.

        # While they go out, the count keeps falling back to zero.
        - alert: ConciergeNotificationsUnsent
          expr: max(concierge_unsent_notifications) > 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: Notifications or mails have waited for half an hour, and {{ $value }} wait now.
