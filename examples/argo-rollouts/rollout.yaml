# Holds a canary at a quarter of the pods until jitdash passes it. Any other verdict aborts the rollout,
# and so does a Job that cannot run. It needs Argo Rollouts 1.8 or later.
# Prometheus must keep the pod label rollouts-pod-template-hash: with its Operator, list it in podTargetLabels.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: jitdash
spec:
  args:
    - {name: prometheus, value: "http://prometheus.monitoring:9090"}
    - {name: wait, value: 45m}
    - {name: namespace}
    - {name: stable-hash}
    - {name: canary-hash}
  metrics:
    # One measurement, which must succeed. A Job whose image cannot be pulled, or that is terminated, is
    # Inconclusive, and by default that pauses the rollout with the canary live. These limits make it a failure.
    # Keep all three: without consecutiveSuccessLimit, a tolerated Inconclusive would count as a success.
    - name: verdict
      count: 1
      consecutiveSuccessLimit: 1
      inconclusiveLimit: 1
      failureLimit: -1 # with 0, a missed consecutiveSuccessLimit is Inconclusive again
      provider:
        job:
          spec:
            backoffLimit: 0 # a second try could pass after a ROLL BACK
            activeDeadlineSeconds: 3600 # longer than the wait; it ends a pod that never starts
            template:
              spec:
                restartPolicy: Never
                containers:
                  - name: jitdash
                    image: registry.example.com/jitdash:1.0.0
                    args:
                      - check
                      - "{{args.prometheus}}"
                      - --filter=namespace="{{args.namespace}}"
                      - --baseline=rollouts_pod_template_hash="{{args.stable-hash}}"
                      - --candidate=rollouts_pod_template_hash="{{args.canary-hash}}"
                      - --require=errors
                      - --wait={{args.wait}}
                    securityContext:
                      runAsNonRoot: true
                      allowPrivilegeEscalation: false
                      readOnlyRootFilesystem: true
                      capabilities: {drop: [ALL]}
                      seccompProfile: {type: RuntimeDefault}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: shop
spec:
  replicas: 12
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
        - name: web
          image: registry.example.com/shop:2.0.0
  strategy:
    canary:
      steps:
        - setWeight: 25
        # As a step, the analysis blocks. In the background, it would be cut short by the last step.
        - analysis:
            templates:
              - templateName: jitdash
            args:
              - name: namespace
                valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
              - name: stable-hash
                valueFrom: {podTemplateHashValue: Stable}
              - name: canary-hash
                valueFrom: {podTemplateHashValue: Latest}
