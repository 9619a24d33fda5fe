# Two nodes on PostgreSQL and Valkey, behind Caddy. Put these in a file .env beside it:
#   DOMAIN=threats.example.org
#   POSTGRES_PASSWORD=   (letters and digits)
# One of the two nodes writes the first start's link and keys to a file. With --index 1 or 2, this shows them:
#   docker compose exec --index 1 reefbell cat /data/first-start.txt
name: reefbell

services:
  reefbell:
    build: ..
    deploy:
      replicas: 2
    # The image doesn't run as root. This lets --filter and --dns listen on port 53 inside the container.
    sysctls:
      net.ipv4.ip_unprivileged_port_start: 53
    restart: unless-stopped
    environment:
      REEFBELL_DATABASE_URL: postgres://reefbell:${POSTGRES_PASSWORD:?}@postgres/reefbell
      REEFBELL_REDIS_URL: redis://valkey
      REEFBELL_PUBLIC_URL: https://${DOMAIN:?}
      # Only Caddy can reach the nodes, from one of Docker's own networks.
      REEFBELL_TRUST_PROXY: 172.16.0.0/12,192.168.0.0/16
    depends_on:
      postgres:
        condition: service_healthy
      valkey:
        condition: service_started

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: reefbell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, reefbell]
      interval: 5s

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    command: [valkey-server, --save, ""]

  caddy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443", "443:443/udp"]
    environment:
      DOMAIN: ${DOMAIN:?}
      NODES: reefbell
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, caddy:/data]

volumes:
  postgres:
  caddy:
