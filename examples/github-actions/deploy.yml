# Deploys a canary, and promotes it only when jitdash passes it. Save as .github/workflows/deploy.yml.
# The runner must have jitdash, and reach Prometheus. bin/deploy stands for your own script.
name: Deploy
on:
  push:
    branches: [main]
concurrency: deploy
permissions:
  contents: read
jobs:
  deploy:
    runs-on: self-hosted
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4

      - name: Start the canary
        id: canary
        run: |
          bin/deploy canary
          echo "started=$(date +%s)" >>"$GITHUB_OUTPUT"

      - name: Wait for the verdict
        id: verdict
        timeout-minutes: 60
        env:
          JITDASH_URL: ${{ secrets.PROMETHEUS_URL }}
          STARTED: ${{ steps.canary.outputs.started }}
          WAIT: 45m
        # The report goes to the run's page, and the exit code stays that of the verdict.
        run: >
          jitdash check "$JITDASH_URL" --filter job=shop --baseline track=stable --candidate track=canary
          --since "$STARTED" --require errors --wait "$WAIT" --format markdown >>"$GITHUB_STEP_SUMMARY"

      - name: Promote
        id: promote
        run: bin/deploy promote

      - name: Take the canary out
        if: always() && steps.canary.outcome != 'skipped' && steps.verdict.outcome != 'success'
        run: bin/deploy rollback
