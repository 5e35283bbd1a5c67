# A whole cluster on one machine, with every port on loopback. docs/cluster.md says how to use it.
name: gleaner

x-environment: &environment
  GLEANER_KAFKA: kafka:19092
  GLEANER_REGISTRY: http://registry:8081
  GLEANER_S3: http://s3:9000/gleaner
  GLEANER_QDRANT: http://qdrant:6333
  GLEANER_WEBHOOK: ${GLEANER_WEBHOOK:-}
  AWS_ACCESS_KEY_ID: gleaner
  AWS_SECRET_ACCESS_KEY: &password ${CLUSTER_PASSWORD:?set CLUSTER_PASSWORD, of eight characters or more, for S3, Qdrant and Grafana}
  QDRANT_API_KEY: *password

x-gleaner: &gleaner
  build: { context: .., dockerfile: infra/Dockerfile }
  init: true
  environment: *environment
  volumes: ["models:/cache"]
  depends_on:
    kafka: { condition: service_healthy }
    registry: { condition: service_healthy }
    bucket: { condition: service_completed_successfully }
    qdrant: { condition: service_started }

x-worker: &worker
  <<: *gleaner
  restart: unless-stopped
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 30s
    start_period: 60s

services:
  frontier: { <<: *worker, command: [run, intake, frontier] }
  fetcher: { <<: *worker, command: [run, fetcher, downloader] }
  miner: { <<: *worker, command: [run, miner] }
  images: { <<: *worker, command: [run, dedup, detector] }
  sinks: { <<: *worker, command: [run, s3-sink] }
  indexer: { <<: *worker, command: [run, embedder, image-embedder, qdrant-sink] }

  # For commands: docker compose run --rm gleaner seed URL
  gleaner:
    <<: *gleaner
    profiles: [commands]
    command: [status]
    volumes: ["models:/cache", "commands:/data"]

  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_RETENTION_MINUTES: 5256000
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 15s
      start_period: 60s

  registry:
    image: confluentinc/cp-schema-registry:8.0.0
    restart: unless-stopped
    ports: ["127.0.0.1:8081:8081"]
    depends_on:
      kafka: { condition: service_healthy }
    environment:
      SCHEMA_REGISTRY_HOST_NAME: registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://kafka:19092
      SCHEMA_REGISTRY_KAFKASTORE_TOPIC_REPLICATION_FACTOR: 1
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/8081"]
      interval: 5s
      start_period: 90s

  s3:
    image: &minio quay.io/minio/minio:RELEASE.2025-04-22T22-12-26Z
    command: [server, /data]
    restart: unless-stopped
    ports: ["127.0.0.1:9000:9000"]
    volumes: ["s3:/data"]
    environment: &s3-user
      MINIO_ROOT_USER: gleaner
      MINIO_ROOT_PASSWORD: *password
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    healthcheck:
      test: [CMD, mc, ready, local]
      interval: 5s

  bucket:
    image: *minio
    entrypoint: [sh, -c]
    command:
      - mc alias set s3 http://s3:9000 "$$MINIO_ROOT_USER" "$$MINIO_ROOT_PASSWORD" && mc mb --ignore-existing s3/gleaner
    environment: *s3-user
    depends_on:
      s3: { condition: service_healthy }

  qdrant:
    image: qdrant/qdrant:v1.16.0
    restart: unless-stopped
    ports: ["127.0.0.1:6333:6333"]
    volumes: ["qdrant:/qdrant/storage"]
    environment:
      QDRANT__SERVICE__API_KEY: *password
      QDRANT__TELEMETRY_DISABLED: "true"

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: *password
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./grafana/datasources.yml:/etc/grafana/provisioning/datasources/gleaner.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/gleaner.yml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/gleaner.json:ro

volumes: { kafka: {}, s3: {}, qdrant: {}, prometheus: {}, models: {}, commands: {} }
