# An image for the appworld sandbox. It has not yet been built.
#
#   docker build --tag tenantbox-appworld images/appworld
#
# It unpacks AppWorld's encrypted apps and downloads its data. Read AppWorld's terms before you publish the image.
FROM docker.io/library/python:3.11-slim-bookworm

ENV APPWORLD_ROOT=/opt/appworld
WORKDIR /opt/appworld
RUN pip install --no-cache-dir appworld==0.1.3.post1 \
    && appworld install \
    && appworld download data

RUN useradd --uid 1000 --user-group --create-home user \
    && install --directory --owner user --group user /workspace

USER 1000:1000
WORKDIR /workspace
CMD ["bash"]
