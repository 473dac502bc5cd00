# Prometheus alert rules for the metrics of `heaproot watch`. Adjust the sizes and times to your services.
groups:
  - name: heaproot
    rules:
      - alert: DotnetMemoryLeak
        expr: heaproot_growth_root_growth_bytes > 10e6 and heaproot_growth_root_steady == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.name }} keeps growing on {{ $labels.instance }}"
          description: "It gained {{ $value | humanize }}B across the kept snapshots. Its signature is {{ $labels.signature }}."
      # Without this, silence could mean that nothing is looking.
      - alert: HeaprootSnapshotsStopped
        expr: time() - heaproot_last_snapshot_timestamp_seconds > 3600
        labels:
          severity: info
        annotations:
          summary: "heaproot has taken no snapshot on {{ $labels.instance }} for an hour"
