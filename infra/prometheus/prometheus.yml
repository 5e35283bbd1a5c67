global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # Compose gives a service one address for each of its replicas. Elsewhere, list the workers instead:
  #   static_configs:
  #     - targets: ["worker-1:9464", "worker-2:9464"]
  - job_name: gleaner
    dns_sd_configs:
      - names: [frontier, fetcher, miner, images, sinks, indexer]
        type: A
        port: 9464
