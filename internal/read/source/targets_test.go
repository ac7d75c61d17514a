package source

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLabelsInATargetsFileStayAsTyped(t *testing.T) {
	want := map[string]string{"ruby": "3.10", "team": "🐤", "path": `a/\ud83d`}
	for _, text := range []string{
		"[\n\t" + `{"targets": ["web-1:80"], "labels": {"ruby": 3.10, "team": "\ud83d\udc24", "path": "a\/\\ud83d"}}]`,
		"- targets: [web-1:80]\n  labels: {ruby: 3.10, team: 🐤, path: a/\\ud83d}",
	} {
		path := filepath.Join(t.TempDir(), "targets")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		targets, err := readTargets(path)
		if err != nil || !cmp.Equal(targets[0].labels, want) {
			t.Errorf("%s: %v, %v", text, targets, err)
		}
	}
}
