# Temporal on PostgreSQL, its UI, and Perdure's workers and server.
name: perdure

services:
  postgres:
    image: postgres:16.10-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:-temporal}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image's first start runs a temporary server on the Unix socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
      interval: 3s
      retries: 40

  schema:
    image: &admin-tools temporalio/admin-tools:1.31.0
    entrypoint: [sh, /deploy/schema.sh]
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: 5432
      SQL_USER: temporal
      SQL_PASSWORD: *password
    volumes:
      - ./deploy:/deploy:ro
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /deploy/dynamic-config.yaml
    volumes:
      - ./deploy:/deploy:ro
    ports:
      - 127.0.0.1:${PERDURE_TEMPORAL_PORT:-7233}:7233
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 3s
      retries: 40
    depends_on:
      schema: { condition: service_completed_successfully }

  namespace:
    image: *admin-tools
    entrypoint: [sh, /deploy/namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: default
      RETENTION: ${PERDURE_RETENTION:-90d}
    volumes:
      - ./deploy:/deploy:ro
    depends_on:
      temporal: { condition: service_healthy }

  ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_CODEC_ENDPOINT: ${PERDURE_CODEC_ENDPOINT:-}
      # The UI is served over plain HTTP, where a browser may drop a cookie marked secure.
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"
    ports:
      - 127.0.0.1:${PERDURE_UI_PORT:-8233}:8080
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "8080"]
      interval: 10s
    depends_on:
      namespace: { condition: service_completed_successfully }

  # Carries live text from the workers to the server. Losing it loses no data, so it stores none.
  valkey:
    image: valkey/valkey:8.1.3-bookworm
    restart: unless-stopped
    command: [valkey-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 10s

  # It publishes no port and has no container name, so that `--scale worker=N` works.
  worker: &perdure
    build:
      context: .
      args:
        CONFIG: ${PERDURE_CONFIG:-examples/research/perdure.config.ts}
    restart: unless-stopped
    # Reaps the processes that tools leave behind.
    init: true
    # Longer than the 20 s for which a worker drains.
    stop_grace_period: 30s
    env_file:
      - { path: .env, required: false }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: default
      ANTHROPIC_API_KEY:
      PERDURE_ENCRYPTION_KEYS:
      PERDURE_REDIS_URL: redis://valkey:6379
      PERDURE_SERVER_TOKEN:
    volumes:
      - blobs:/app/.perdure/blobs
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    depends_on:
      namespace: { condition: service_completed_successfully }

  # The HTTP API and the console. Without PERDURE_SERVER_TOKEN it makes a token at each start, and logs it.
  server:
    <<: *perdure
    command:
      - sh
      - -c
      - exec perdure serve --config "$$CONFIG" --host 0.0.0.0 --port 8234 --temporal-ui http://127.0.0.1:${PERDURE_UI_PORT:-8233}
    ports:
      - 127.0.0.1:${PERDURE_SERVER_PORT:-8234}:8234
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8234/').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 10s

volumes:
  postgres:
  blobs:
