# A general image for the docker and kubernetes providers. It has not yet been built.
#
#   docker build --tag tenantbox-default images/default
FROM docker.io/library/almalinux:9

# AlmaLinux's dnf runs on its own Python 3.9 in /usr/bin, so 3.12 takes the plain names in /usr/local/bin.
RUN dnf install --assumeyes --setopt=install_weak_deps=False \
      bash diffutils findutils git gzip patch procps-ng python3.12 python3.12-pip tar unzip util-linux which xz \
    && dnf clean all \
    && for name in python python3; do ln -s /usr/bin/python3.12 /usr/local/bin/$name; done \
    && for name in pip pip3; do ln -s /usr/bin/pip3.12 /usr/local/bin/$name; done

RUN useradd --uid 1000 --user-group --create-home user \
    && install --directory --owner user --group user /workspace

USER 1000:1000
WORKDIR /workspace
CMD ["bash"]
