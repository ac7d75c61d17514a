package ruby

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"jitdash/internal/wholefile"
)

// Where Install puts things, from the application's folder.
const (
	VendorFolder = "vendor/jitdash"
	Initializer  = "config/initializers/jitdash_probe.rb"
	// OldInitializer keeps a probe that was saved as one file. Rails does not load it.
	OldInitializer = Initializer + ".old"
)

//go:embed initializer.rb
var initializer []byte

// wholeProbe matches the probe as one file, from any release, up to where an application's settings begin.
var wholeProbe = regexp.MustCompile(
	`(?ms)\A.*^module JitdashProbe\b.*?^(JitdashProbe\.install|  at_exit \{ finish \}\r?\nend)\r?$`)

// Installed says what Install did about loading the probe.
type Installed int

// The things that Install may do.
const (
	ForRack         Installed = iota + 1 // nothing: config.ru has to load it
	WroteNew                             // wrote the initializer, with any settings that it had
	KeptSettings                         // left the initializer as it was
	ReplacedOneFile                      // moved the whole probe to OldInitializer, and kept its settings
)

// Install puts the probe's files under an application's vendor folder, in place of any earlier
// version's. In Rails it also writes an initializer that loads them.
func Install(app string) (Installed, error) {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(app, name))
		return err == nil
	}
	isRails := has("config/application.rb") || has("config/initializers")
	if !isRails && !has("config.ru") {
		return 0, errors.New("this folder has no config/application.rb and no config.ru: " +
			"run the command in your application's folder")
	}
	if err := checkForOtherCopies(app); err != nil {
		return 0, err
	}
	if err := copyProbe(filepath.Join(app, VendorFolder)); err != nil {
		return 0, fmt.Errorf("cannot write %s: %w", VendorFolder, err)
	}
	if !isRails {
		return ForRack, nil
	}
	return writeInitializer(app)
}

// checkForOtherCopies looks for the probe under another name. Rails might load that one first, and never the upgrade.
func checkForOtherCopies(app string) error {
	files := os.DirFS(app)
	names, _ := fs.Glob(files, "config/initializers/*.rb") // the pattern is valid
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err == nil && name != Initializer && wholeProbe.Match(text) {
			return fmt.Errorf("%s is a copy of the probe: rename it to %s, and run the command again", name, Initializer)
		}
	}
	return nil
}

func copyProbe(folder string) error {
	for _, name := range []string{"jitdash_probe.rb", "jitdash_probe"} {
		if err := os.RemoveAll(filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return os.CopyFS(folder, probeFiles)
}

func writeInitializer(app string) (Installed, error) {
	path := filepath.Join(app, Initializer)
	settings, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	did := WroteNew
	if probe := wholeProbe.Find(settings); probe != nil {
		if err := os.WriteFile(filepath.Join(app, OldInitializer), settings, 0o600); err != nil {
			return 0, err
		}
		did, settings = ReplacedOneFile, settings[len(probe):]
	} else if bytes.Contains(settings, []byte(VendorFolder)) {
		return KeptSettings, nil
	}
	text := string(initializer)
	if settings = bytes.TrimSpace(settings); len(settings) > 0 {
		text += "\n" + string(settings) + "\n"
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return 0, err
	}
	file, err := wholefile.Create(path)
	if err != nil {
		return 0, err
	}
	defer file.Abort()
	if _, err := io.WriteString(file, text); err != nil {
		return 0, err
	}
	return did, file.Commit()
}
