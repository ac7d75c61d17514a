// Package schemas checks the manifests in examples/ against the definitions that come with Argo Rollouts and Flagger.
package schemas

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	// These two keep their modules, and so their definitions, among the requirements.
	_ "github.com/argoproj/argo-rollouts/utils/version"
	_ "github.com/fluxcd/flagger/pkg/version"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"
)

func documents(t *testing.T, path string) []string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(text), "\n---\n")
}

// schemas returns those in a module's file of custom resource definitions, by apiVersion and kind.
func schemas(t *testing.T, module, file string) map[string]any {
	t.Helper()
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]any{}
	for _, document := range documents(t, filepath.Join(strings.TrimSpace(string(dir)), file)) {
		var definition struct {
			Spec struct {
				Group    string
				Names    struct{ Kind string }
				Versions []struct {
					Name   string
					Schema struct{ OpenAPIV3Schema map[string]any }
				}
			}
		}
		if err := yaml.Unmarshal([]byte(document), &definition); err != nil {
			t.Fatal(err)
		}
		for _, v := range definition.Spec.Versions {
			found[definition.Spec.Group+"/"+v.Name+" "+definition.Spec.Names.Kind] = strict(v.Schema.OpenAPIV3Schema)
		}
	}
	return found
}

// strict makes a schema refuse the unknown fields that Kubernetes would drop in silence.
func strict(node any) any {
	schema, _ := node.(map[string]any)
	if properties, ok := schema["properties"].(map[string]any); ok {
		for _, property := range properties {
			strict(property)
		}
		if schema["x-kubernetes-preserve-unknown-fields"] == nil {
			schema["additionalProperties"] = false
		}
	}
	if items, ok := schema["items"]; ok {
		strict(items)
	}
	return node
}

func validate(t *testing.T, known map[string]any, document string) error {
	t.Helper()
	var manifest map[string]any
	if err := yaml.UnmarshalStrict([]byte(document), &manifest); err != nil {
		t.Fatal(err)
	}
	schema, ok := known[manifest["apiVersion"].(string)+" "+manifest["kind"].(string)]
	if !ok {
		t.Fatalf("no schema for %s %s", manifest["apiVersion"], manifest["kind"])
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema", schema); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("schema").Validate(manifest)
}

func TestManifests(t *testing.T) {
	typos := strings.NewReplacer("backoffLimit", "backofLimit", "setWeight: 25", "setWeight: a", "confirm-", "ask-")
	for file, known := range map[string]map[string]any{
		"argo-rollouts/rollout.yaml": schemas(t, "github.com/argoproj/argo-rollouts", "manifests/install.yaml"),
		"flagger/canary.yaml":        schemas(t, "github.com/fluxcd/flagger", "artifacts/flagger/crd.yaml"),
	} {
		for _, document := range documents(t, "../../../../examples/"+file) {
			if err := validate(t, known, document); err != nil {
				t.Errorf("%s: %v", file, err)
			}
			if validate(t, known, typos.Replace(document)) == nil {
				t.Errorf("%s would pass with a mistake in it", file)
			}
		}
	}
}
