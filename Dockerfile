FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY benches benches
COPY src src
RUN cargo build --release --locked

FROM gcr.io/distroless/cc-debian12:nonroot
# KServe's Deployment runs /manager, and under that name usher serves.
COPY --from=build /source/target/release/usher /manager
USER 65532:65532
ENTRYPOINT ["/manager"]
