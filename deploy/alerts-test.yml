# For `promtool test rules`. Each case compares all the alerts that fire, so a rule that speaks out
# of turn fails it too. Samples are a minute apart.
rule_files: [alerts.yml]

tests:
  - name: a healthy service raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="berth",instance="b1"}', values: 1x30}
      - {series: 'berth_build_info{job="berth",instance="b1",role="broker"}', values: 1x30}
      - {series: 'berth_ready{job="berth",instance="b1"}', values: 1x10 0 1x18}
      - {series: 'berth_members{job="berth",role="worker"}', values: 2x30}
      - {series: 'berth_worker_leases_lost_total{job="berth"}', values: 0x20 1x9}
      - {series: 'berth_broker_calls_total{job="berth",code="ok"}', values: 0+100x30}
      - {series: 'berth_broker_calls_total{job="berth",code="invalid_argument"}', values: 0+100x30}
      - {series: 'berth_broker_calls_total{job="berth",code="unavailable"}', values: 0+1x30}
      - {series: 'berth_broker_refusals_total{job="berth",reason="unauthenticated"}', values: 0+9x30}
      - {series: 'berth_pool_lag_seconds{job="berth",pool="busy"}', values: 0.2x30}
      - {series: 'berth_pool_sequence{job="berth",pool="busy"}', values: 0+60x30}
      - {series: 'berth_pool_lag_seconds{job="berth",pool="idle"}', values: 0x30}
      - {series: 'berth_pool_sequence{job="berth",pool="idle"}', values: 7x30}
      - {series: 'berth_pool_failing{job="berth",pool="idle"}', values: 0x30}
      - {series: 'berth_pool_snapshot_age_seconds{job="berth",pool="idle"}', values: 100x30}
      - {series: 'berth_worker_decision_delay_seconds_bucket{job="berth",le="5"}', values: 0+999x30}
      - {series: 'berth_worker_decision_delay_seconds_bucket{job="berth",le="10"}', values: 0+1000x30}
      - {series: 'berth_worker_decision_delay_seconds_bucket{job="berth",le="+Inf"}', values: 0+1000x30}
      - {series: 'berth_shared_awaited_pools{job="berth"}', values: 0x10 3 3 0x17}
      - {series: 'berth_worker_commits_total{job="berth",result="committed"}', values: 0+100x30}
      - {series: 'berth_worker_commits_total{job="berth",result="conflict"}', values: 0+30x30}
      - {series: 'berth_bridge_lag_entries{job="berth",instance="n1"}', values: 3x10 5000 2000 3x17}
      - {series: 'berth_bridge_gaps_total{job="berth",instance="n1"}', values: 1x30}
      - {series: 'berth_bridge_dead_letters_total{job="berth",instance="n1"}', values: 4x30}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}

  - name: one broker of two is not an outage, and both are
    interval: 1m
    input_series:
      - {series: 'up{job="berth",instance="b1"}', values: 0x20}
      - {series: 'up{job="berth",instance="b2"}', values: 1x20}
      - {series: 'berth_build_info{job="berth",instance="b2",role="broker"}', values: 1x20}
      - {series: 'berth_ready{job="berth",instance="b2"}', values: 1x10 0x9}
      - {series: 'berth_build_info{job="berth",instance="w1",role="worker"}', values: 1x20}
      - {series: 'berth_ready{job="berth",instance="w1"}', values: 1x20}
      - {series: 'up{job="redis",instance="r1"}', values: 0x20}
    promql_expr_test:
      - expr: &firing count by (alertname, instance, pool) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="BerthTargetDown",instance="b1"}', value: 1}
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="BerthTargetDown",instance="b1"}', value: 1}
          - {labels: '{alertname="BerthNotReady",instance="b2"}', value: 1}
          - {labels: '{alertname="BerthNoBrokerReady"}', value: 1}

  - name: with no worker a fast producer's pool stalls, and two brokers tell of it once
    interval: 1m
    input_series:
      - {series: 'berth_members{job="berth",instance="b1",role="worker"}', values: 0x10}
      - {series: 'berth_members{job="berth",instance="b2",role="worker"}', values: 0x10}
      - {series: 'berth_pool_lag_seconds{job="berth",instance="b1",pool="lab"}', values: 0.3x10}
      - {series: 'berth_pool_lag_seconds{job="berth",instance="b2",pool="lab"}', values: 0.4x10}
      - {series: 'berth_pool_sequence{job="berth",instance="b1",pool="lab"}', values: 41x10}
      - {series: 'berth_pool_sequence{job="berth",instance="b2",pool="lab"}', values: 41x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="BerthNoWorker"}', value: 1}
          - {labels: '{alertname="BerthPoolStalled",pool="lab"}', value: 1}
    alert_rule_test:
      - alertname: BerthPoolStalled
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: berth, pool: lab, severity: critical}
            exp_annotations: {summary: "Pool lab has a snapshot waiting, and gets no decisions."}

  - name: a silent pool keeps shared quota closed, and another fails
    interval: 1m
    input_series:
      - {series: 'berth_pool_snapshot_age_seconds{job="berth",pool="gone"}', values: 0+60x15}
      - {series: 'berth_shared_awaited_pools{job="berth"}', values: 1x15}
      - {series: 'berth_pool_failing{job="berth",pool="huge"}', values: 1x15}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="BerthPoolSilent",pool="gone"}', value: 1}
          - {labels: '{alertname="BerthSharedQuotaClosed"}', value: 1}
          - {labels: '{alertname="BerthPoolFailing",pool="huge"}', value: 1}

  - name: a service under strain
    interval: 1m
    input_series:
      - {series: 'berth_broker_calls_total{job="berth",code="ok"}', values: 0+90x20}
      - {series: 'berth_broker_calls_total{job="berth",code="unavailable"}', values: 0+10x20}
      - {series: 'berth_broker_refusals_total{job="berth",instance="b1",reason="backlog"}', values: 0+1x20}
      - {series: 'berth_worker_leases_lost_total{job="berth"}', values: 0+1x20}
      - {series: 'berth_worker_decision_delay_seconds_bucket{job="berth",le="5"}', values: 0+90x20}
      - {series: 'berth_worker_decision_delay_seconds_bucket{job="berth",le="10"}', values: 0+100x20}
      - {series: 'berth_worker_decision_delay_seconds_bucket{job="berth",le="+Inf"}', values: 0+100x20}
      - {series: 'berth_worker_commits_total{job="berth",result="committed"}', values: 0+10x20}
      - {series: 'berth_worker_commits_total{job="berth",result="conflict"}', values: 0+30x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="BerthCallsFailing"}', value: 1}
          - {labels: '{alertname="BerthBrokerOverloaded",instance="b1"}', value: 1}
          - {labels: '{alertname="BerthLeasesLost"}', value: 1}
          - {labels: '{alertname="BerthDecisionsSlow"}', value: 1}
          - {labels: '{alertname="BerthCommitConflicts"}', value: 1}

  - name: three bridges in trouble, of which one stays so
    interval: 1m
    input_series:
      - {series: 'berth_bridge_lag_entries{job="berth",instance="n1"}', values: 0+500x30}
      - {series: 'berth_bridge_gaps_total{job="berth",instance="n2"}', values: 0x5 1x24}
      - {series: 'berth_bridge_dead_letters_total{job="berth",instance="n3",topic="outcomes"}', values: 0x5 2x24}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="BerthBridgeBehind",instance="n1"}', value: 1}
          - {labels: '{alertname="BerthBridgeGap",instance="n2"}', value: 1}
          - {labels: '{alertname="BerthDeadLetters",instance="n3"}', value: 1}
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="BerthBridgeBehind",instance="n1"}', value: 1}
