# Prometheus alert rules for berth; docs/monitoring.md says what to do about each.
# They take one scrape job, whose name starts with "berth", for each deployment. Every broker shows
# the state of pools and quota, so those series are folded with `max`.
groups:
  - name: berth-processes
    rules:
      - alert: BerthTargetDown
        expr: up{job=~"berth.*"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."

      - alert: BerthNotReady
        expr: berth_ready == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot do its work; its /readyz has the cause."

      - alert: BerthNoBrokerReady
        expr: |
          group by (job) (up{job=~"berth.*"})
          unless on (job) (berth_ready == 1 and on (job, instance) berth_build_info{role="broker"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No broker is ready, so no snapshot is taken and no decision is served.

      - alert: BerthNoWorker
        expr: max by (job) (berth_members{role="worker"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No worker is running, so nothing is decided.

      - alert: BerthLeasesLost
        expr: sum by (job) (increase(berth_worker_leases_lost_total[15m])) > 2
        labels: {severity: warning}
        annotations:
          summary: Workers are losing leases, as they or Redis stall for longer than --lease.

  - name: berth-calls
    rules:
      - alert: BerthCallsFailing
        expr: |
          sum by (job) (rate(berth_broker_calls_total{code=~"internal|unavailable|data_loss|deadline_exceeded"}[5m]))
          / sum by (job) (rate(berth_broker_calls_total[5m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls fail through no fault of the caller."

      - alert: BerthBrokerOverloaded
        expr: sum by (job, instance) (rate(berth_broker_refusals_total{reason=~"backlog|long_polls|expired"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing calls for lack of room or time."

  - name: berth-pools
    rules:
      # Lag alone would miss a pool with a fast producer, whose newest snapshot is always young.
      - alert: BerthPoolStalled
        expr: |
          max by (job, pool) (berth_pool_lag_seconds) > 0
          and max by (job, pool) (changes(berth_pool_sequence[2m])) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Pool {{ $labels.pool }} has a snapshot waiting, and gets no decisions.

      - alert: BerthPoolFailing
        expr: max by (job, pool) (berth_pool_failing) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The snapshot of pool {{ $labels.pool }} cannot be decided; berth status says why.

      - alert: BerthPoolSilent
        expr: max by (job, pool) (berth_pool_snapshot_age_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Pool {{ $labels.pool }} sends no snapshots, and still holds its quota.

      - alert: BerthDecisionsSlow
        expr: |
          histogram_quantile(0.99, sum by (job, le) (rate(berth_worker_decision_delay_seconds_bucket[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 1 in 100 snapshots waits over 5 s for its decisions.

  - name: berth-quota
    rules:
      - alert: BerthSharedQuotaClosed
        expr: max by (job) (berth_shared_awaited_pools) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Shared quota is still closed since Redis restarted; berth status names the pools awaited.

      - alert: BerthCommitConflicts
        expr: |
          sum by (job) (rate(berth_worker_commits_total{result="conflict"}[5m]))
          / sum by (job) (rate(berth_worker_commits_total[5m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Most commits lose a race for shared quota, and are decided again.

  # A bridge that has lost its bus or its brokers is not ready, which BerthNotReady tells.
  - name: berth-bridges
    rules:
      - alert: BerthBridgeBehind
        expr: berth_bridge_lag_entries > 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has yet to send {{ $value }} entries."

      - alert: BerthBridgeGap
        expr: increase(berth_bridge_gaps_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has lost its place in the journal, and may have missed entries."

      - alert: BerthDeadLetters
        expr: sum by (job, instance) (increase(berth_bridge_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not deliver messages; each dead letter has its reason."
