FROM debian:12-slim AS build
WORKDIR /src
# First and alone, so that a change to the sources does not install the packages again.
COPY scripts/install-packages scripts/
RUN scripts/install-packages build
COPY . .
RUN meson setup build && ninja -C build berth

FROM debian:12-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        libhiredis0.14 libmbedcrypto7 libnng1 libprotobuf-c1 libxxhash0 libyajl2 libyaml-0-2 \
        libzstd1 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/build/berth /usr/local/bin/berth
USER 65534:65534
ENTRYPOINT ["berth"]
CMD ["--help"]
