# An image for the bfcl sandbox. It has not yet been built.
#
#   docker build --tag tenantbox-bfcl images/bfcl
FROM docker.io/library/python:3.11-slim-bookworm

# The tasks, the simulators and the checker need none of the package's dependencies but mpmath.
RUN pip install --no-cache-dir --no-deps bfcl-eval==2026.3.23 mpmath==1.3.0

RUN useradd --uid 1000 --user-group --create-home user \
    && install --directory --owner user --group user /workspace

USER 1000:1000
WORKDIR /workspace
CMD ["bash"]
