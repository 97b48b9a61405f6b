# BASE is any Debian 12 image. CRAN is a mirror, or a folder laid out like one; left empty, it is
# the first mirror in R's own list.
ARG BASE=debian:12-slim
FROM ${BASE}

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3 python3-venv \
    && rm -rf /var/lib/apt/lists/*

ENV PATH=/opt/venv/bin:$PATH \
    PIP_NO_CACHE_DIR=1 \
    PIP_CONSTRAINT=/opt/synthparity/requirements.txt \
    RPY2_CFFI_MODE=ABI \
    LANG=C.UTF-8
WORKDIR /opt/synthparity

ARG CRAN=
COPY requirements.txt ./
COPY r/setup.sh r/install.R r/conda.txt r/cran.csv r/
RUN python3 -m venv /opt/venv && SYNTHPARITY_CRAN="$CRAN" bash r/setup.sh /opt/r
ENV R_HOME=/opt/r/lib/R

COPY . .
# Numba keys its cache on the processor and on each source file's time. So compile for any
# processor, and give the files a time in whole seconds, which is all that an image keeps.
ENV NUMBA_CPU_NAME=generic \
    NUMBA_CACHE_DIR=/var/cache/synthparity/numba \
    MPLCONFIGDIR=/var/cache/synthparity/matplotlib
RUN pip install ".[r,test]" \
    && grep --recursive --files-with-matches --include='*.py' --null -e numba -e synthparity.jit \
        /opt/venv/lib/*/site-packages/synthparity /opt/venv/lib/*/site-packages/umap \
        /opt/venv/lib/*/site-packages/pynndescent | xargs --null touch --date=@1700000000 \
    && python -m compileall -q /opt/venv/lib/*/site-packages/synthparity \
        /opt/venv/lib/*/site-packages/umap /opt/venv/lib/*/site-packages/pynndescent \
    && python docker/compile.py \
    && chmod --recursive a+rwX /var/cache/synthparity \
    && useradd --create-home --uid 1000 synthparity \
    && install --directory --owner synthparity /data

USER synthparity
WORKDIR /data
ENV SYNTHPARITY_REQUIRE_R=1 \
    PYTEST_ADDOPTS="-p no:cacheprovider" \
    HYPOTHESIS_STORAGE_DIRECTORY=/tmp/hypothesis
CMD ["synthparity", "validate", "--r", "live"]
