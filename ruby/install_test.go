package ruby

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func application(t *testing.T, files map[string]string) (app string, read func(string) string) {
	t.Helper()
	app, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(app, tree); err != nil {
		t.Fatal(err)
	}
	return app, func(name string) string {
		text, _ := os.ReadFile(filepath.Join(app, name))
		return string(text)
	}
}

func TestInstallKeepsTheSettings(t *testing.T) {
	const setting = "JitdashProbe.path = \"/jit\"\n"
	const firstRelease = "module JitdashProbe\n  METRICS = {}\n  install\n  at_exit { finish }\nend\n"
	fresh, onWindows := string(initializer), strings.ReplaceAll(Probe+setting, "\n", "\r\n")
	for name, c := range map[string]struct {
		before, after string
		did           Installed
	}{
		"an empty initializer":         {"", fresh, WroteNew},
		"an earlier installation":      {fresh + setting, fresh + setting, KeptSettings},
		"settings for the gem":         {setting, fresh + "\n" + setting, WroteNew},
		"one file":                     {Probe, fresh, ReplacedOneFile},
		"one file with a setting":      {Probe + setting, fresh + "\n" + setting, ReplacedOneFile},
		"one file saved on Windows":    {onWindows, fresh + "\n" + setting, ReplacedOneFile},
		"the first release's one file": {firstRelease + setting, fresh + "\n" + setting, ReplacedOneFile},
	} {
		t.Run(name, func(t *testing.T) {
			app, read := application(t, map[string]string{Initializer: c.before})
			if did, err := Install(app); err != nil || did != c.did || read(Initializer) != c.after {
				t.Errorf("did %d (%v), want %d. The initializer is:\n%.1000s", did, err, c.did, read(Initializer))
			}
			if did, err := Install(app); err != nil || did != KeptSettings || read(Initializer) != c.after {
				t.Errorf("a second run did %d (%v). The initializer is:\n%.1000s", did, err, read(Initializer))
			}
			if kept := read(OldInitializer) != "" && read(OldInitializer) == c.before; kept != (c.did == ReplacedOneFile) {
				t.Errorf("the old file is kept: %t", kept)
			}
		})
	}
}

func TestInstallReplacesOnlyTheProbesFiles(t *testing.T) {
	const dropped, stale, theirs = VendorFolder + "/jitdash_probe/gone.rb", VendorFolder + "/jitdash_probe/jit.rb",
		VendorFolder + "/NOTES"
	app, read := application(t, map[string]string{"config.ru": "", dropped: "old", stale: "old", theirs: "theirs"})
	did, err := Install(app)
	if err != nil || did != ForRack || read(Initializer) != "" {
		t.Errorf("did %d (%v) in a Rack application", did, err)
	}
	if read(dropped) != "" || !strings.Contains(read(stale), "module JIT") || read(theirs) != "theirs" {
		t.Errorf("the files are %.20q, %.20q and %.20q", read(dropped), read(stale), read(theirs))
	}
}

func TestInstallRefusesAndWritesNothing(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"run the command in your application's folder": {"README.md": ""},
		"config/initializers/jit.rb is a copy":         {"config/initializers/jit.rb": Probe},
	} {
		app, read := application(t, files)
		_, err := Install(app)
		if err == nil || !strings.Contains(err.Error(), want) || read(VendorFolder+"/jitdash_probe.rb") != "" {
			t.Errorf("got %v, want %q and no files", err, want)
		}
	}
}
