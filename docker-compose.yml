# Redis, a broker and workers; see docs/deployment.md.
name: berth

x-berth: &berth
  build: .
  restart: unless-stopped
  environment:
    BERTH_REDIS: redis://redis:6379
  depends_on:
    - redis

services:
  redis:
    image: redis:7.2
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    restart: unless-stopped
    volumes:
      - ledger:/data

  broker:
    <<: *berth
    # berth has no authentication, so its ports are published on the host's loopback only.
    command:
      - broker
      - --insecure
      - --listen=tcp://0.0.0.0:7400
      - --listen-decisions=tcp://0.0.0.0:7401
      - --advertise=broker
    ports:
      - 127.0.0.1:7400:7400
      - 127.0.0.1:7401:7401
    healthcheck:
      test: [CMD, berth, status]
      interval: 10s
      timeout: 15s

  worker:
    <<: *berth
    command: [worker]
    deploy:
      replicas: 2

volumes:
  ledger:
