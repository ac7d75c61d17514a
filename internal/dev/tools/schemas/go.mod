module jitdash/internal/dev/tools/schemas

go 1.26.8

require (
	github.com/argoproj/argo-rollouts v1.9.0
	github.com/fluxcd/flagger v1.36.1
	github.com/santhosh-tekuri/jsonschema/v6 v6.0.3
	sigs.k8s.io/yaml v1.6.0
)

require (
	go.yaml.in/yaml/v2 v2.4.2 // indirect
	golang.org/x/text v0.28.0 // indirect
)
