# cAdvisor, as the kubelet serves it, and kube-state-metrics. Figures are for the
# whole pod: the application's own container label may name an exporter's sidecar.
name: kubernetes
title: cAdvisor and kube-state-metrics
priority: -10
join:
  - {namespace: namespace, pod: pod}
  - {namespace: kubernetes_namespace, pod: kubernetes_pod_name}
  - {namespace: k8s_namespace_name, pod: k8s_pod_name}
  - {pod: pod}
  - {pod: pod_name}
  - {pod: instance}
parts: [container]
signals:
  host_memory: [{metric: container_memory_working_set_bytes, match: 'container!~"POD|"', kind: container}]
  memory_limit:
    - {metric: container_spec_memory_limit_bytes, match: 'container!~"POD|"'}
    - {metric: kube_pod_container_resource_limits, match: 'resource="memory"'}
  host_cpu: [{metric: container_cpu_usage_seconds_total, match: 'container!~"POD|"', kind: container}]
  restarts: [{metric: kube_pod_container_status_restarts_total}]
  # A worker can be killed in a container that lives on. Some runtimes leave this counter at 0 whatever happens.
  oom_kills: [{metric: container_oom_events_total, match: 'container!~"POD|"'}]
  # A restart is a crash when the container's last end was one. Exit codes are 128 + the signal.
  crashes:
    - {metric: kube_pod_container_status_restarts_total, cause: OOM kill, when: 'kube_pod_container_status_last_terminated_reason{reason="OOMKilled"}'}
    - {metric: kube_pod_container_status_restarts_total, cause: SEGV, when: kube_pod_container_status_last_terminated_exitcode == 139}
    - {metric: kube_pod_container_status_restarts_total, cause: ABRT, when: kube_pod_container_status_last_terminated_exitcode == 134}
    - {metric: kube_pod_container_status_restarts_total, cause: ILL, when: kube_pod_container_status_last_terminated_exitcode == 132}
    - {metric: kube_pod_container_status_restarts_total, cause: BUS, when: kube_pod_container_status_last_terminated_exitcode == 135}
info: [kube_pod_labels]
