# docker build -t concierge .                      CPU, x86-64 or Arm
# docker build -t concierge:cuda --target cuda .   CUDA 13; the host supplies only the driver

FROM python:3.11-slim-bookworm AS base
ENV PATH=/app/venv/bin:$PATH

FROM base AS wheel
WORKDIR /app/source
COPY pyproject.toml README.md LICENSE ./
COPY service service
COPY training training
RUN python -m venv /app/venv && pip wheel --no-deps --wheel-dir /app/dist . && mkdir /app/state

# The pins come before the wheel, so that a change of code does not download them again.
FROM base AS cpu-packages
COPY requirements/cpu.txt /app/
RUN python -m venv /app/venv && pip install --no-cache-dir --no-deps -r /app/cpu.txt
COPY --from=wheel /app/dist /app/dist
RUN pip install --no-cache-dir --no-deps /app/dist/*.whl

FROM base AS cuda-packages
COPY requirements/cuda.txt /app/
RUN python -m venv /app/venv && pip install --no-cache-dir --no-deps -r /app/cuda.txt
COPY --from=wheel /app/dist /app/dist
RUN pip install --no-cache-dir --no-deps /app/dist/*.whl

FROM base AS runtime
# Made here, or the next line would give all of /app to the user.
WORKDIR /app
# The only folder that is written to: the downloaded database, and SQLite when there is no Redis.
COPY --from=wheel --chown=10001:10001 /app/state /app/state
ENV HOME=/app/state CONCIERGE_HOST=0.0.0.0 CONCIERGE_PORT=8000
USER 10001:10001
WORKDIR /app/state
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import httpx, os; httpx.get('http://127.0.0.1:%(CONCIERGE_PORT)s/readyz' % os.environ, trust_env=False).raise_for_status()"]
ENTRYPOINT ["concierge"]
CMD ["serve"]

FROM runtime AS cuda
COPY --from=cuda-packages /app/venv /app/venv
ENV CONCIERGE_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM runtime AS cpu
COPY --from=cpu-packages /app/venv /app/venv
ENV CONCIERGE_DEVICE=cpu
