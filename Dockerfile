FROM node:22-bookworm AS build
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/bin bin
COPY --from=build /app/dist dist
COPY --from=build /app/node_modules node_modules
RUN ln -s /app/bin/reefbell.js /usr/local/bin/reefbell && install -d -o node -g node /data
# For --filter on port 53, run with: --sysctl net.ipv4.ip_unprivileged_port_start=53 -p 53:53/udp -p 53:53/tcp
# With --network host, make that setting on the host instead. --cap-add has no effect on a user who isn't root.
USER node
ENV REEFBELL_DATA=/data REEFBELL_HOST=0.0.0.0 REEFBELL_PORT=8480
# Docker's proxy makes every client look private, so the filtering resolver answers only loopback until --home-net is given.
ENV REEFBELL_ONLY_HOME_NET=true
VOLUME /data
EXPOSE 8480
HEALTHCHECK --interval=15s --start-period=1m \
  CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.REEFBELL_PORT + '/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["reefbell"]
CMD ["serve"]
