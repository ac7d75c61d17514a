package ruby

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestProbeAndProfileNameTheSameMetrics(t *testing.T) {
	profile, err := os.ReadFile("../query/profiles/probe.yaml")
	if err != nil {
		t.Fatal(err)
	}
	exported := captures(`(jitdash_\w+): \[:(?:gauge|counter|histogram)`, Probe)
	read := captures(`(jitdash_\w+)`, string(profile))
	if len(read) == 0 || !slices.Equal(exported, read) {
		t.Errorf("the probe exports\n%v\nbut its profile reads\n%v", exported, read)
	}
}

func TestProbeHoldsEveryFileOnce(t *testing.T) {
	files, err := filepath.Glob("jitdash_probe/*.rb")
	if err != nil || len(files) == 0 {
		t.Fatal(files, err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		_, body, _ := strings.Cut(string(text), "\n\n")
		if n := strings.Count(Probe, body); err != nil || n != 1 {
			t.Errorf("%s is in the probe %d times (%v)", file, n, err)
		}
	}
	if strings.Contains(Probe, "\nrequire_relative") || strings.Count(Probe, "frozen_string_literal") != 1 {
		t.Error("the probe does not read as one file")
	}
}
