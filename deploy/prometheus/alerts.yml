# Example alert rules for Prometheus. Fit the limits to your databases; see docs/monitoring.md.
groups:
  - name: tablestream
    rules:
      - alert: TableStreamGone
        # A job that has ended has no metrics. The alert ends a day after the job was last seen.
        expr: >-
          max by (job, tablestream) (
            max_over_time(flink_jobmanager_job_operator_coordinator_enumerator_tablestream_lag[1d]))
          unless on (job, tablestream)
            flink_jobmanager_job_operator_coordinator_enumerator_tablestream_lag
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "Replication {{ $labels.tablestream }} has no job."
          description: "Run 'tablestream status' for its last error. Its slot holds the source's log meanwhile."

      - alert: TableStreamLagging
        expr: >-
          flink_jobmanager_job_operator_coordinator_enumerator_tablestream_lag / 1000 > 300
          and flink_jobmanager_job_operator_coordinator_enumerator_tablestream_loading == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Replication {{ $labels.tablestream }} is {{ $value | humanizeDuration }} behind."
          description: "Run 'tablestream status' for its last error."

      - alert: TableStreamHoldsLog
        # Keep this well below max_slot_wal_keep_size, past which the replication needs a reload.
        expr: flink_jobmanager_job_operator_coordinator_enumerator_tablestream_logBytesHeld > 10 * 2 ^ 30
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Replication {{ $labels.tablestream }} holds {{ $value | humanize1024 }}B of the source's log."
          description: "It is behind or in a load, or a transaction has long been open in the source."

      - alert: TableStreamLoadStalled
        expr: >-
          changes(flink_jobmanager_job_operator_coordinator_enumerator_tablestream_loadRows[30m]) == 0
          and flink_jobmanager_job_operator_coordinator_enumerator_tablestream_loading == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "The load of replication {{ $labels.tablestream }} has read no row for half an hour."
          description: "It may wait for a transaction or a lock in the source, or build indexes in the target."

      - alert: TableStreamRestarting
        expr: >-
          increase(flink_jobmanager_job_numRestarts[15m]) > 5
          and on (job_id) flink_jobmanager_job_operator_coordinator_enumerator_tablestream_lag
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job_name }} keeps restarting."
          description: "Run 'tablestream status' for its last error."

      - alert: TableStreamSlowCommits
        expr: >-
          rate(flink_taskmanager_job_task_operator_tablestream_commitTimeTotal[15m])
          / rate(flink_taskmanager_job_task_operator_tablestream_commits[15m]) / 1000 > 30
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: "A commit of replication {{ $labels.tablestream }} takes {{ $value | humanizeDuration }}."
          description: "Look for locks and slow indexes in the target."

      - alert: TableStreamSkipsMessages
        expr: >-
          increase(flink_taskmanager_job_task_operator_numRecordsInErrors[15m]) > 0
          and on (job_id) flink_jobmanager_job_operator_coordinator_enumerator_tablestream_lag
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job_name }} passes over messages that it cannot read."
          description: "Its log names partition and offset."
