FROM rust:1-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path server --root /out

FROM debian:bookworm-slim
# Webhooks, sign-in providers and remote databases are reached over TLS.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home taskyard \
    && install -d -o taskyard -g taskyard -m 700 /data
COPY --from=build /out/bin/taskyard /usr/local/bin/taskyard
USER taskyard
ENV TASKYARD_DATA_DIR=/data TASKYARD_LISTEN=0.0.0.0:8374
VOLUME /data
EXPOSE 8374
ENTRYPOINT ["taskyard"]
CMD ["serve"]
