# From the top of the checkout: docker build -f deploy/Dockerfile -t fracas .
FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY alembic alembic
COPY bot bot
COPY rules rules
RUN python -m venv /opt/fracas \
    && /opt/fracas/bin/pip install --no-cache-dir --constraint constraints.txt '.[postgres]'

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin fracas \
    && install -d -o fracas -g fracas -m 700 /data
COPY --from=build /opt/fracas /opt/fracas
COPY deploy/entrypoint.sh /opt/fracas/entrypoint.sh
ENV PATH=/opt/fracas/bin:$PATH SQLITE_TMPDIR=/data
# Makes glibc give back what large commands have freed. The threshold is above one socket read.
ENV GLIBC_TUNABLES=glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold=307200:glibc.malloc.trim_threshold=1048576
USER 10001:10001
WORKDIR /data
VOLUME /data
ENTRYPOINT ["sh", "/opt/fracas/entrypoint.sh"]
CMD ["run"]
