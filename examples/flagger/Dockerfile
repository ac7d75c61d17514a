# Flagger's load tester answers a webhook by running a command. This adds jitdash and its gate.
FROM ghcr.io/fluxcd/flagger-loadtester:0.38.0
COPY --from=registry.example.com/jitdash:1.0.0 /usr/bin/jitdash /usr/local/bin/
COPY jitdash-gate /usr/local/bin/
