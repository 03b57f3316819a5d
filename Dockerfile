FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/ontonet \
    && /opt/ontonet/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 ontonet && install -d -o ontonet /data
COPY --from=build /opt/ontonet /opt/ontonet
ENV PATH=/opt/ontonet/bin:$PATH \
    NUMBA_CACHE_DIR=/home/ontonet/kernels \
    ONTONET_HOST=0.0.0.0
USER ontonet
# Compile the kernels now. A container on another kind of processor compiles its own when it starts.
RUN python -c "from ontonet_service.worker.fitter import rehearse; rehearse()"

# Without ONTONET_DATABASE_URL, the SQLite database is kept here.
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import os, urllib.request as r; r.urlopen(f\"http://127.0.0.1:{os.getenv('ONTONET_PORT', 8000)}/healthz\")"]
ENTRYPOINT ["ontonet"]
CMD ["serve"]
