FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/betawatch && /opt/betawatch/bin/pip install --no-cache-dir --constraint constraints.txt '.[otlp]'

FROM python:3.13-slim
RUN useradd --uid 10001 --home-dir /data --create-home betawatch
COPY --from=build /opt/betawatch /opt/betawatch
ENV PATH=/opt/betawatch/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
# The default database, betawatch.db, is kept in the working folder.
WORKDIR /data
VOLUME /data
EXPOSE 8420
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8420/readyz', timeout=4)"]
ENTRYPOINT ["betawatch"]
# Off loopback the service needs BETAWATCH_HTTP__READ_TOKEN and BETAWATCH_HTTP__WRITE_TOKEN.
CMD ["serve", "--host", "0.0.0.0"]
