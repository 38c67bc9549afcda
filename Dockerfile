FROM debian:12-slim AS build
WORKDIR /src
# First and alone, so that a change to the sources does not install the packages again.
COPY scripts/install-packages scripts/
COPY packaging/debian/control packaging/debian/
RUN scripts/install-packages build
COPY . .
# A bus whose library is missing fails the build, instead of being left out.
RUN meson setup --auto-features=enabled build && ninja -C build berth

FROM debian:12-slim
# curl is for health checks, and ca-certificates for buses that have TLS.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates curl libgnutls30 libhiredis0.14 libmbedcrypto7 libmbedx509-1 \
        libmicrohttpd12 libmosquitto1 libnats3.4 libnng1 libprotobuf-c1 librdkafka1 libxxhash0 \
        libyajl2 libyaml-0-2 libzstd1 zlib1g \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/build/berth /usr/local/bin/berth
USER 65534:65534
ENTRYPOINT ["berth"]
CMD ["--help"]
