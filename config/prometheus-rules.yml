# Prometheus alerting rules for betawatch. docs/metrics.md describes the metrics.
#
# Every process reports the same figures from the database, so the rules take a max, never a sum.
# They assume that the scrape job is called "betawatch".
groups:
  - name: betawatch-service
    rules:
      - alert: BetawatchDown
        expr: up{job="betawatch"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "betawatch at {{ $labels.instance }} does not answer."

      # A target that service discovery has dropped has no `up`, and then no other rule here can fire.
      - alert: BetawatchAbsent
        expr: absent(up{job="betawatch"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus has no target in the job betawatch, so nothing watches the models."

      - alert: BetawatchNotReady
        expr: betawatch_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.part }} of betawatch at {{ $labels.instance }} cannot work. /readyz says why."

      - alert: BetawatchNoPublisher
        expr: max by (job) (betawatch_publisher_alive) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No process is publishing, so no result is refreshed and no alert can fire."

      - alert: BetawatchPartitionUnread
        expr: min by (job, topic, partition) (betawatch_consumer_report_age_seconds) > 120
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No consumer reports on {{ $labels.topic }}[{{ $labels.partition }}]."

      - alert: BetawatchPartitionStalled
        expr: |
          max by (job, topic, partition) (betawatch_consumer_lag) > 0
          and max by (job, topic, partition) (changes(betawatch_consumer_position[2m])) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.topic }}[{{ $labels.partition }}] has {{ $value | humanize }} records waiting, and counts none."

      - alert: BetawatchLagGrowing
        expr: |
          max by (job, topic, partition) (betawatch_consumer_lag) > 100000
          and max by (job, topic, partition) (deriv(betawatch_consumer_lag[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.topic }}[{{ $labels.partition }}] is {{ $value | humanize }} records behind, and falling back."

      - alert: BetawatchCommitsSlow
        expr: histogram_quantile(0.99, sum by (job, instance, le) (rate(betawatch_commit_seconds_bucket[10m]))) > 5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The slowest commits at {{ $labels.instance }} take {{ $value | humanizeDuration }}."

      - alert: BetawatchRejectStoreFilling
        expr: max by (job) (betawatch_reject_store_used_ratio) > 0.8
        labels: {severity: warning}
        annotations:
          summary: "Rejected events fill {{ $value | humanizePercentage }} of their room. Past it they cannot be replayed."

      - alert: BetawatchNotificationsStuck
        expr: max by (job) (betawatch_notifications_waiting) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A receiver has not taken {{ $value }} of betawatch's alert messages."

  # betawatch's own alerts, for those who route everything through Prometheus. Leave this group out if a [[notify]]
  # receiver delivers them already. Do not alert on betawatch_confidence: watched all the time, it gives false alarms.
  - name: betawatch-models
    rules:
      - alert: BetawatchAlert
        # The look back keeps an alert firing through a restart or a short absence of the database.
        expr: max by (job, experiment, kind, severity) (last_over_time(betawatch_alerts_firing{severity!="info"}[5m])) > 0
        annotations:
          summary: "betawatch has a {{ $labels.kind }} alert firing{{ with $labels.experiment }} in {{ . }}{{ end }}."
