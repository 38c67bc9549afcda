# Redis, a broker and workers, and a profile for each bus; see docs/deployment.md.
# Run scripts/make-tokens first. Nothing here has TLS, so ports are published on loopback only.
name: berth

x-berth: &berth
  build: .
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  healthcheck:
    test: [CMD, curl, --fail, --silent, --show-error, "http://127.0.0.1:7480/readyz"]
    interval: 5s
    timeout: 5s
    start_period: 30s

x-member: &member
  <<: *berth
  environment:
    BERTH_REDIS: redis://redis:6379
    BERTH_HTTP: 0.0.0.0:7480
    BERTH_TOKENS: /run/secrets/tokens
  secrets: [tokens]
  networks: [default, ledger]
  depends_on:
    redis: {condition: service_healthy}

x-bridge: &bridge
  <<: *berth
  environment:
    BERTH_SERVER: tcp://broker:7400
    BERTH_HTTP: 0.0.0.0:7480
    BERTH_TOKENS: /run/secrets/tokens

services:
  redis:
    image: redis:7.2
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    restart: unless-stopped
    networks: [ledger]
    volumes: ["ledger:/data"]
    healthcheck:
      test: [CMD, redis-cli, -e, -u, "redis://127.0.0.1:6379", ping]
      interval: 5s
      start_period: 1m

  broker:
    <<: *member
    command: [broker, "--listen=tcp://0.0.0.0:7400", --advertise=broker]
    ports: ["127.0.0.1:7400:7400", "127.0.0.1:7480:7480"]

  worker:
    <<: *member
    command: [worker]
    deploy: {replicas: 2}

  nats:
    profiles: [nats]
    image: nats:2.10-alpine
    command: [--jetstream, --store_dir=/data, --http_port=8222]
    restart: unless-stopped
    ports: ["127.0.0.1:4222:4222"]
    volumes: ["nats:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 5s

  nats-bridge:
    <<: *bridge
    profiles: [nats]
    command: [bridge, "--bus=nats://nats:4222", --token-file=/run/secrets/nats-bridge]
    secrets: [tokens, nats-bridge]
    depends_on:
      broker: {condition: service_healthy}
      nats: {condition: service_healthy}

  kafka:
    profiles: [kafka]
    image: apache/kafka:4.1.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      # Kafka sends each client on to the address that it advertises, and the host needs another.
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, "--bootstrap-server=kafka:19092", --list]
      interval: 15s
      start_period: 1m

  kafka-bridge:
    <<: *bridge
    profiles: [kafka]
    command: [bridge, "--bus=kafka://kafka:19092", --token-file=/run/secrets/kafka-bridge]
    secrets: [tokens, kafka-bridge]
    depends_on:
      broker: {condition: service_healthy}
      kafka: {condition: service_healthy}

  mqtt:
    profiles: [mqtt]
    image: eclipse-mosquitto:2.0
    restart: unless-stopped
    ports: ["127.0.0.1:1883:1883"]
    volumes:
      - ./deploy/mosquitto.conf:/mosquitto/config/mosquitto.conf:ro
      - mqtt:/mosquitto/data
    healthcheck:
      test: [CMD, mosquitto_sub, -E, -L, "mqtt://127.0.0.1:1883/health"]
      interval: 5s

  mqtt-bridge:
    <<: *bridge
    profiles: [mqtt]
    command: [bridge, "--bus=mqtt://mqtt:1883", --token-file=/run/secrets/mqtt-bridge]
    secrets: [tokens, mqtt-bridge]
    depends_on:
      broker: {condition: service_healthy}
      mqtt: {condition: service_healthy}

networks:
  # Redis has no password here, so only the broker and the workers may reach it.
  ledger: {internal: true}

secrets:
  tokens: {file: secrets/tokens}
  nats-bridge: {file: secrets/nats-bridge}
  kafka-bridge: {file: secrets/kafka-bridge}
  mqtt-bridge: {file: secrets/mqtt-bridge}

volumes:
  ledger:
  nats:
  kafka:
  mqtt:
