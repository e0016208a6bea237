# `tenantbox serve`, built from this repository. It has not yet been built.
#
#   docker build --tag tenantbox-service --file images/service/Dockerfile .
FROM docker.io/library/node:22-bookworm-slim AS node

FROM docker.io/library/rust:1.95-bookworm AS build
COPY --from=node /usr/local/bin /usr/local/bin
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
WORKDIR /source
COPY . .
# Packing builds the addon and the guests, and picks the files that an install has.
RUN npm pack --pack-destination /tmp \
    && mkdir /opt/tenantbox \
    && tar --extract --file /tmp/tenantbox-*.tgz --directory /opt/tenantbox --strip-components 1

FROM node
COPY --from=build /opt/tenantbox /opt/tenantbox
RUN install --directory --owner node --group node /data

USER 1000:1000
ENV TENANTBOX_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8080/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["node", "/opt/tenantbox/dist/cli/main.js", "serve", "--listen", "0.0.0.0:8080"]
