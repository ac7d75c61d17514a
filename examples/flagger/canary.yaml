# Raises the canary to half of the traffic, and promotes it only when jitdash passes it. ROLL BACK
# rolls it back at any step. With no verdict it stays at WaitingPromotion, and is asked about again.
# The load tester runs the image of the Dockerfile beside this, as one replica.
apiVersion: flagger.app/v1beta1
kind: Canary
metadata:
  name: shop
  namespace: shop
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  service: {port: 80, targetPort: 3000}
  analysis:
    interval: 2m
    threshold: 5
    stepWeights: [10, 25, 50]
    webhooks:
      - name: note the start
        type: pre-rollout
        url: http://flagger-loadtester.shop/
        metadata: {type: bash, cmd: jitdash-gate pre-rollout shop shop}
      - name: jitdash says ROLL BACK
        type: rollback
        url: http://flagger-loadtester.shop/
        timeout: 45s
        metadata: {type: bash, cmd: jitdash-gate rollback shop shop}
      - name: jitdash passes
        type: confirm-promotion
        url: http://flagger-loadtester.shop/
        timeout: 45s
        metadata: {type: bash, cmd: jitdash-gate confirm-promotion shop shop}
      - name: forget the start
        type: post-rollout
        url: http://flagger-loadtester.shop/
        metadata: {type: bash, cmd: jitdash-gate post-rollout shop shop}
