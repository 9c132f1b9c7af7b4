# Temporal on PostgreSQL, its web UI, and two workers for a shelf of books. Settings are in .env; see docs/deploy.md.
name: inkgate

x-worker: &worker
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      USER_ID: ${USER_ID:-1000}
      GROUP_ID: ${GROUP_ID:-1000}
  command: [worker, --shelf, /books, --metrics, "0.0.0.0:9464"]
  working_dir: /books/${BOOK:-}
  init: true
  restart: unless-stopped
  environment:
    TEMPORAL_ADDRESS: ${TEMPORAL_ADDRESS:-temporal:7233}
    TEMPORAL_NAMESPACE: ${TEMPORAL_NAMESPACE:-default}
    TEMPORAL_API_KEY:  # passed on only if it is set, since it turns TLS on
    OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    INKGATE_MODEL: ${INKGATE_MODEL:-}
    INKGATE_NOTIFY: ${INKGATE_NOTIFY:-}
  volumes:
    - type: bind
      source: ${BOOKS:?set BOOKS in .env}
      target: /books
      bind:
        create_host_path: false
  depends_on:
    namespace:
      condition: service_completed_successfully

x-database: &database
  SQL_HOST: postgres
  SQL_PORT: 5432
  SQL_USER: temporal
  SQL_PASSWORD: &password ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}

services:
  worker:
    <<: *worker
    ports:
      - 127.0.0.1:9464:9464

  worker-2:
    <<: *worker
    ports:
      - 127.0.0.1:9465:9464

  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it makes a new database, the image runs a passing server that has only a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 2s
      retries: 60

  schema:
    image: &tools temporalio/admin-tools:${TEMPORAL_VERSION:-1.32.0}
    environment: *database
    entrypoint: [/bin/sh, /deploy/temporal-schema.sh, /etc/temporal/schema]
    volumes:
      - ./temporal-schema.sh:/deploy/temporal-schema.sh:ro
    depends_on:
      postgres:
        condition: service_healthy

  temporal:
    image: temporalio/server:${TEMPORAL_VERSION:-1.32.0}
    restart: unless-stopped
    environment:
      <<: *database
      BIND_ON_IP: 0.0.0.0
      TEMPORAL_SERVER_CONFIG_FILE_PATH: /deploy/temporal-server.yaml
      DYNAMIC_CONFIG_FILE_PATH: /deploy/temporal.yaml
      TEMPORAL_ALLOW_NO_AUTH: "true"
      TEMPORAL_VERSION_CHECK_DISABLED: 1
    volumes:
      - ./temporal-server.yaml:/deploy/temporal-server.yaml:ro
      - ./temporal.yaml:/deploy/temporal.yaml:ro
    ports:
      # It has no authentication: whoever reaches this port can watch and terminate workflows.
      - ${TEMPORAL_LISTEN:-127.0.0.1}:7233:7233
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 2s
      retries: 60
    depends_on:
      schema:
        condition: service_completed_successfully

  namespace:
    image: *tools
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -ec]
    command:
      - |
        for try in $$(seq 30); do
          temporal operator namespace describe --namespace default > /dev/null && exit
          temporal operator namespace create --namespace default --retention 720h || true
          sleep 2
        done
        exit 1
    depends_on:
      temporal:
        condition: service_healthy

  ui:
    image: temporalio/ui:${TEMPORAL_UI_VERSION:-2.49.1}
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      temporal:
        condition: service_healthy

volumes:
  postgres:
