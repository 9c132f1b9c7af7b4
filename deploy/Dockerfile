# A worker. Build it from the top of the repository: docker build -f deploy/Dockerfile -t inkgate .
FROM python:3.11-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/inkgate \
 && /opt/inkgate/bin/pip install --no-cache-dir --constraint constraints.txt '.[notify,neo4j]'

FROM python:3.11-slim
# The worker writes to books that are mounted from the host, so it has their owner's ids.
ARG USER_ID=1000
ARG GROUP_ID=1000
RUN groupadd --non-unique --gid "$GROUP_ID" author \
 && useradd --non-unique --uid "$USER_ID" --gid author --create-home author
COPY --from=build /opt/inkgate /opt/inkgate
ENV PATH=/opt/inkgate/bin:$PATH INKGATE_HOME=/home/author LANG=C.UTF-8
USER author
WORKDIR /books
ENTRYPOINT ["inkgate"]
CMD ["worker"]
