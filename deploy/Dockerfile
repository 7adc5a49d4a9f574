# Build from the repository's root: docker build --file deploy/Dockerfile --tag rolecall .
FROM python:3.12-slim AS build
COPY pyproject.toml README.md /source/
COPY models/rolecall_models /source/models/rolecall_models
COPY streams /source/streams
COPY examples /source/examples
RUN python -m venv /opt/rolecall && /opt/rolecall/bin/pip install --no-cache-dir /source

FROM python:3.12-slim
COPY --from=build /opt/rolecall /opt/rolecall
RUN useradd --uid 10001 --create-home rolecall
USER 10001
# Compiled for the builder's own processor, the kernels would be compiled again on any other.
ENV PATH=/opt/rolecall/bin:$PATH \
    NUMBA_CACHE_DIR=/home/rolecall/kernels \
    NUMBA_CPU_NAME=generic \
    OPENBLAS_NUM_THREADS=1
RUN python -c "from rolecall import Engine; from rolecall.engine.warming import warm_up; warm_up(Engine().model)"
ENTRYPOINT ["rolecall"]
CMD ["worker"]
