# The image of the `browser` sandbox, for the docker and kubernetes providers. It has not yet been built.
#
#   docker build --tag tenantbox-browser images/browser
FROM docker.io/library/node:22-bookworm-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
      ca-certificates chromium fonts-liberation fonts-noto-cjk fonts-noto-color-emoji procps \
    && rm -rf /var/lib/apt/lists/*

RUN npm install --global playwright-core@1.66.1 && npm cache clean --force

# The base image calls the user with the id 1000 "node".
RUN usermod --login user --move-home --home /home/user node \
    && groupmod --new-name user node \
    && install --directory --owner user --group user /workspace

USER 1000:1000
WORKDIR /workspace
CMD ["bash"]
