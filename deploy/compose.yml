# One machine: Kafka, Redis, two workers and the monitor. Only loopback ports are published.
#   ROLECALL_TOKEN=$(openssl rand -hex 16) docker compose --file deploy/compose.yml up --build
name: rolecall

x-rolecall: &rolecall
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    kafka: {condition: service_healthy}
    redis: {condition: service_healthy}

x-connections: &connections
  ROLECALL_KAFKA: kafka:19092
  ROLECALL_REDIS: redis://redis:6379

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 15s
      timeout: 15s
      start_period: 60s

  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  worker:
    <<: *rolecall
    command: [worker, --web-host, 0.0.0.0, --web-port, "8701"]
    environment: *connections
    deploy:
      replicas: 2
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8701/ready')"]
      interval: 10s
      start_period: 60s

  monitor:
    <<: *rolecall
    command: [monitor, --host, 0.0.0.0, --port, "8700"]
    environment:
      <<: *connections
      ROLECALL_TOKEN: ${ROLECALL_TOKEN:?set it to a secret, which the monitor will ask for}
    ports: ["127.0.0.1:8700:8700"]

volumes:
  kafka:
  redis:
