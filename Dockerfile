FROM python:3.11-slim

WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY pyproject.toml README.md ./
COPY intone intone
RUN pip install --no-cache-dir --no-deps . && useradd --create-home intone && install -d -o intone /data

USER intone
WORKDIR /data
ENV INTONE_HOME=/data HF_HOME=/data/encoder NUMBA_CACHE_DIR=/home/intone/numba
VOLUME /data
EXPOSE 7860
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7860/health')"]
CMD ["intone", "serve", "--host", "0.0.0.0", "--port", "7860", "--no-browser"]
