# Both bases exist for amd64 and arm64, and nothing below names an architecture.
ARG BUILD_BASE=docker.io/library/rust:1.95-trixie
ARG RUN_BASE=gcr.io/distroless/cc-debian13:nonroot

FROM $BUILD_BASE AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY .cargo .cargo
COPY benches benches
COPY src src
RUN cargo build --release --locked

FROM $RUN_BASE
LABEL org.opencontainers.image.title=usher org.opencontainers.image.licenses=Apache-2.0
# KServe's Deployment runs /manager, and under that name usher serves.
COPY --from=build /source/target/release/usher /manager
USER 65532:65532
ENTRYPOINT ["/manager"]
