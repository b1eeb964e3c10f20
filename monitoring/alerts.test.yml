# promtool test rules monitoring/alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: a busy, healthy service with one replica down and a rare error
    interval: 1m
    input_series:
      - {series: 'up{job="concierge", instance="a"}', values: 1x60}
      - {series: 'up{job="concierge", instance="b"}', values: 0x60}
      - {series: 'concierge_http_requests_total{route="/dialog/{session}/turn", status="200"}', values: 0+1000x60}
      - {series: 'concierge_http_requests_total{route="/dialog/{session}/turn", status="422"}', values: 0+200x60}
      - {series: 'concierge_http_requests_total{route="/dialog/{session}/turn", status="503"}', values: 0+5x60}
      - {series: concierge_store_errors_total, values: 0x20 3x40}
      - {series: 'concierge_turn_duration_seconds_bucket{le="0.05"}', values: 0+995x60}
      - {series: 'concierge_turn_duration_seconds_bucket{le="0.25"}', values: 0+1000x60}
      - {series: 'concierge_turn_duration_seconds_bucket{le="+Inf"}', values: 0+1000x60}
      - {series: 'concierge_info{model="hred"}', values: 1x60}
      - {series: 'concierge_turns_total{model="hred"}', values: 0+1000x60}
      - {series: 'concierge_fallbacks_total{model="hred"}', values: 0+50x60}
      - {series: 'concierge_turns_total{model="hred-paper"}', values: 0+100x60}
      - {series: 'concierge_fallbacks_total{model="hred-paper"}', values: 0+60x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: []}

  - name: every replica is down, and later gone
    interval: 1m
    input_series:
      - {series: 'up{job="concierge", instance="a"}', values: 1 1 0 0 0 0 stale}
    alert_rule_test:
      - {alertname: ConciergeDown, eval_time: 3m, exp_alerts: []}
      - alertname: ConciergeDown
        eval_time: 5m
        exp_alerts: &down
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No replica answers Prometheus.}
      - {alertname: ConciergeDown, eval_time: 20m, exp_alerts: *down}

  - name: errors in light traffic are not hidden by probes
    interval: 1m
    input_series:
      - {series: 'concierge_http_requests_total{route="/healthz", status="200"}', values: 0+1000x20}
      - {series: 'concierge_http_requests_total{route="/dialog/{session}/turn", status="200"}', values: 0+9x20}
      - {series: 'concierge_http_requests_total{route="/dialog/{session}/turn", status="500"}', values: 0+1x20}
    alert_rule_test:
      - {alertname: ConciergeErrors, eval_time: 5m, exp_alerts: []}
      - alertname: ConciergeErrors
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 10% of requests fail with a 5xx.}

  - name: the store fails turns, and later only the probes
    interval: 1m
    input_series:
      - {series: concierge_store_errors_total, values: 0+20x10 200x20}
      - {series: 'concierge_http_requests_total{route="/readyz", status="503"}', values: 0x10 20+20x19}
    alert_rule_test:
      - alertname: ConciergeStoreFailing
        eval_time: 8m
        exp_alerts: &store
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Replicas cannot use the store. It may be down, hung or full."}
      - {alertname: ConciergeStoreFailing, eval_time: 25m, exp_alerts: *store}

  - name: Redis evicts, and hides its other settings
    interval: 1m
    input_series:
      - {series: 'concierge_store_risk{risk="eviction", instance="a"}', values: 1x20}
      - {series: 'concierge_store_risk{risk="eviction", instance="b"}', values: 1x20}
      - {series: 'concierge_store_risk{risk="unknown", instance="a"}', values: 1x20}
      - {series: 'concierge_store_risk{risk="no_log", instance="a"}', values: 0x20}
    alert_rule_test:
      - {alertname: ConciergeStoreAtRisk, eval_time: 10m, exp_alerts: []}
      - alertname: ConciergeStoreAtRisk
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, risk: eviction}
            exp_annotations: {summary: "Redis's settings let it lose acknowledged data: eviction."}

  - name: one turn in fifty is slow
    interval: 1m
    input_series:
      - {series: 'concierge_turn_duration_seconds_bucket{le="0.1"}', values: 0+980x20}
      - {series: 'concierge_turn_duration_seconds_bucket{le="0.5"}', values: 0+1000x20}
      - {series: 'concierge_turn_duration_seconds_bucket{le="+Inf"}', values: 0+1000x20}
    alert_rule_test:
      - alertname: ConciergeSlowTurns
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: One turn in a hundred takes more than 300ms.}

  - name: fallbacks count only with enough turns
    interval: 1m
    input_series:
      - {series: 'concierge_info{model="hred"}', values: 1x120}
      - {series: 'concierge_turns_total{model="hred"}', values: 0+2x60 140+20x59}
      - {series: 'concierge_fallbacks_total{model="hred"}', values: 0+1x60 70+10x59}
    alert_rule_test:
      - {alertname: ConciergeFallbacks, eval_time: 1h, exp_alerts: []}
      - alertname: ConciergeFallbacks
        eval_time: 90m
        exp_alerts:
          - exp_labels: {severity: warning, model: hred}
            exp_annotations: {summary: Templates replace 50% of the replies of hred.}

  - name: a booking is unsettled for more than a day
    interval: 1m
    input_series:
      - {series: 'concierge_oldest_unsettled_seconds{instance="a"}', values: 86100+60x10 0x5}
      - {series: 'concierge_oldest_unsettled_seconds{instance="b"}', values: 86100+60x10 0x5}
    alert_rule_test:
      - {alertname: ConciergeBookingUnsettled, eval_time: 4m, exp_alerts: []}
      - alertname: ConciergeBookingUnsettled
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: A booking has waited 1d 0h 1m 0s for the booking system's answer.}
      - {alertname: ConciergeBookingUnsettled, eval_time: 13m, exp_alerts: []}

  - name: notifications wait for a short while, and later for a long one
    interval: 1m
    input_series:
      - {series: 'concierge_unsent_notifications{instance="a"}', values: 2x19 0x9 3x39 0x5}
    alert_rule_test:
      - {alertname: ConciergeNotificationsUnsent, eval_time: 55m, exp_alerts: []}
      - alertname: ConciergeNotificationsUnsent
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Notifications or mails have waited for half an hour, and 3 wait now."}
      - {alertname: ConciergeNotificationsUnsent, eval_time: 73m, exp_alerts: []}
