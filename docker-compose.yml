# Postgres, the API and workers. See docs/deployment.md.
#   docker compose up --build --detach --scale worker=3

x-database: &database
  ONTONET_DATABASE_URL: postgresql://ontonet@postgres/ontonet
  # Apart from the URL, so that any character may stand in it.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}

x-ontonet: &ontonet
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    postgres:
      condition: service_healthy

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: ontonet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the image's short-lived first server does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ontonet]
      interval: 5s
      retries: 12

  api:
    <<: *ontonet
    command: [serve, --slots, "0"]
    environment:
      <<: *database
      ONTONET_API_KEY: ${ONTONET_API_KEY:?Set ONTONET_API_KEY in .env}
      ONTONET_ALLOWED_HOSTS: ${ONTONET_ALLOWED_HOSTS:-}
    ports:
      - ${ONTONET_PUBLISH:-127.0.0.1:8000}:8000

  worker:
    <<: *ontonet
    command: [worker, --slots, "${ONTONET_SLOTS:-1}"]
    environment: *database
    healthcheck:
      test: [CMD, python, -m, ontonet_service.worker.health]
      interval: 30s
      timeout: 15s
      start_period: 2m

volumes:
  database:
    name: ontonet_database  # or else it would follow the name of this folder
