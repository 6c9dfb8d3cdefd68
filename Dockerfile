# `support-kit play`, or `lab` on request, with the models built in. See docs/simulator.md.
FROM debian:bookworm-slim

# Debian's archive keeps only a package's newest version, so a pin would soon stop building.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 learner

COPY . /opt/source
RUN python3 -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir /opt/source
COPY docker/jupyter_server_config.json /etc/jupyter/jupyter_server_config.json

ENV PATH=/opt/venv/bin:/usr/local/bin:/usr/bin:/bin HOME=/home/learner PORT=8866
USER 1000
WORKDIR /home/learner
# This downloads the encoder, so a container needs no network and starts at once.
RUN support-kit simulate --agent cobalt

EXPOSE 8866
ENTRYPOINT ["sh", "/opt/source/docker/start.sh"]
CMD ["play"]
