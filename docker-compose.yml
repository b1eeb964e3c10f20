# docker compose up --build                  chat on :8000, Grafana on :3000, Prometheus on :9090
# docker compose --profile gpu up --build    and a second replica, on the GPU, on :8001
# docker compose --profile bookings up       and the example booking system: see docs/bookings.md
#
# No key is needed because every port is published on loopback. Set CONCIERGE_API_KEYS before you change that.
name: concierge

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-replica: &replica
  <<: *confined
  read_only: true
  stop_grace_period: 15s
  environment:
    CONCIERGE_DB: ${CONCIERGE_DB:-multiwoz}
    CONCIERGE_STORE: redis://redis:6379
    CONCIERGE_API_KEYS: ${CONCIERGE_API_KEYS:-}
    CONCIERGE_NOTIFY_URLS: ${CONCIERGE_NOTIFY_URLS:-}
    CONCIERGE_SMTP_URL: ${CONCIERGE_SMTP_URL:-}
    CONCIERGE_MAIL_FROM: ${CONCIERGE_MAIL_FROM:-}
    CONCIERGE_BOOKING_URL: ${CONCIERGE_BOOKING_URL:-}
    CONCIERGE_BOOKING_SECRET: ${CONCIERGE_BOOKING_SECRET:-}
    CONCIERGE_SITE_KEYS: ${CONCIERGE_SITE_KEYS:-}
    CONCIERGE_TRUSTED_PROXIES: ${CONCIERGE_TRUSTED_PROXIES:-}
    CONCIERGE_CORS_ORIGINS: ${CONCIERGE_CORS_ORIGINS:-}
    CONCIERGE_VISITOR_REQUESTS_PER_MINUTE: ${CONCIERGE_VISITOR_REQUESTS_PER_MINUTE:-}
    CONCIERGE_VISITOR_TURNS_PER_DAY: ${CONCIERGE_VISITOR_TURNS_PER_DAY:-}
    CONCIERGE_VISITOR_BOOKINGS: ${CONCIERGE_VISITOR_BOOKINGS:-}
    CONCIERGE_VISITORS_PER_ADDRESS: ${CONCIERGE_VISITORS_PER_ADDRESS:-}
    CONCIERGE_NEW_VISITORS_PER_HOUR: ${CONCIERGE_NEW_VISITORS_PER_HOUR:-}
    CONCIERGE_REVIEW_TTL_SECONDS: ${CONCIERGE_REVIEW_TTL_SECONDS:-}
    CONCIERGE_ALLOW_ANONYMOUS: "true"
    # The names by which other containers reach a replica. Add any by which a proxy does.
    CONCIERGE_ALLOWED_HOSTS: ${CONCIERGE_ALLOWED_HOSTS:-concierge,concierge-gpu,replicas}
  volumes: ["state:/app/state"]
  tmpfs: [/tmp]
  networks:
    default:
      aliases: [replicas] # Prometheus finds every running replica under this name.
    store:
  depends_on:
    redis:
      condition: service_healthy

services:
  concierge:
    <<: *replica
    image: concierge
    build: {context: ., target: cpu}
    ports: ["127.0.0.1:8000:8000"]

  concierge-gpu:
    <<: *replica
    profiles: [gpu]
    image: concierge:cuda
    build: {context: ., target: cuda}
    ports: ["127.0.0.1:8001:8000"]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  booking-system:
    <<: *confined
    profiles: [bookings]
    image: concierge:bookings
    build: {context: ., target: cpu}
    read_only: true
    entrypoint: [python, /app/booking_system.py, --host, 0.0.0.0]
    environment:
      CONCIERGE_BOOKING_SECRET: ${CONCIERGE_BOOKING_SECRET:-}
    volumes: ["./examples/booking_system.py:/app/booking_system.py:ro", "books:/app/state"]
    healthcheck: {disable: true} # The image's own asks for Concierge.

  redis:
    <<: *confined
    image: redis:7.4-alpine
    user: redis
    read_only: true
    # A turn is on disk before it is acknowledged, and a full Redis refuses turns instead of dropping sessions.
    command: redis-server --appendonly yes --appendfsync always --maxmemory 512mb --maxmemory-policy noeviction
    volumes: ["redis:/data"]
    networks: [store]
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 2s
      retries: 30

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./monitoring/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:12.2.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      # Anyone on this machine may look, and nobody can sign in.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/concierge.json
    volumes:
      - ./monitoring/grafana/datasource.yml:/etc/grafana/provisioning/datasources/concierge.yml:ro
      - ./monitoring/grafana/provider.yml:/etc/grafana/provisioning/dashboards/concierge.yml:ro
      - ./monitoring/grafana/dashboard.json:/etc/grafana/dashboards/concierge.json:ro

networks:
  store:
    internal: true

volumes:
  state:
  books:
  redis:
  prometheus:
