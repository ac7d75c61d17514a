package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"jitdash/internal/wholefile"
	"jitdash/internal/yamlfile"
	"jitdash/query"
)

// File is the config file: settings for every run, and named experiments.
type File struct {
	Settings    `yaml:",inline"`
	Experiments map[string]Settings `yaml:"experiments"`

	path string
}

// Load reads the config file at path, or in the XDG location if path is "".
// Only a file that was named has to exist.
func Load(path string, getenv func(string) string) (*File, error) {
	f := &File{path: path}
	if path == "" {
		dir := cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(getenv("HOME"), ".config"))
		if !filepath.IsAbs(dir) {
			return f, nil
		}
		f.path = filepath.Join(dir, "jitdash", "config.yaml")
	}
	text, err := yamlfile.Read(f.path)
	if path == "" && errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the config file: %w", err)
	}
	return f, yamlfile.Decode(f.path, text, f)
}

// Path returns where the file is, or would be.
func (f *File) Path() string { return f.path }

// Layer returns the file's settings, under those of an experiment if one is named.
func (f *File) Layer(experiment string) (Settings, error) {
	s := f.Settings
	if experiment != "" {
		named, ok := f.Experiments[experiment]
		if !ok {
			names := cmp.Or(strings.Join(slices.Sorted(maps.Keys(f.Experiments)), ", "), "none")
			file := cmp.Or(f.path, "the config file")
			return s, fmt.Errorf("there is no experiment %q in %s; it has: %s", experiment, file, names)
		}
		if named.NamesSource() && s.NamesSource() && !named.SameSource(s) {
			s.HTTPConfigFile, s.Headers, s.Source, s.Targets, s.Record = "", nil, "", "", ""
		}
		s = named.Over(s)
	}
	s.HTTPConfigFile, s.Targets, s.Record = f.beside(s.HTTPConfigFile), f.beside(s.Targets), f.beside(s.Record)
	if filepath.Ext(s.Profile) != "" {
		s.Profile = f.beside(s.Profile)
	}
	return s, nil
}

func (f *File) beside(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.path), path)
}

// NamesSource reports whether the settings say where the data is.
func (s Settings) NamesSource() bool { return s.Source+s.Targets != "" }

// HasCredentials reports whether the settings hold anything that is sent to a server and may be a secret.
func (s Settings) HasCredentials() bool { return s.HTTPConfigFile != "" || len(s.Headers) > 0 }

// SameSource reports whether two layers name one source, however each writes it.
func (s Settings) SameSource(other Settings) bool {
	absolute := func(path string) string {
		path, _ = filepath.Abs(path)
		return path
	}
	return slices.EqualFunc(strings.Fields(s.Source), strings.Fields(other.Source), func(a, b string) bool {
		return sourceName(a) == sourceName(b)
	}) && absolute(s.Targets) == absolute(other.Targets)
}

func sourceName(source string) string {
	if client, err := query.Connect(query.Server{Address: source}); err == nil {
		return client.Name()
	}
	return source
}

// SavedPath returns the file of the choices saved from the picker. They are kept
// apart from the config file, which jitdash never rewrites.
func (f *File) SavedPath() string { return filepath.Join(filepath.Dir(f.path), "saved.yaml") }

// Saved returns the saved choices, by the source's name.
func (f *File) Saved() (map[string]Comparison, error) {
	saved := map[string]Comparison{}
	text, err := yamlfile.Read(f.SavedPath())
	if f.path == "" || errors.Is(err, fs.ErrNotExist) {
		return saved, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the saved choices: %w", err)
	}
	return saved, yamlfile.Decode(f.SavedPath(), text, &saved)
}

// Save stores a source's choice, and keeps those of other sources.
func (f *File) Save(source string, choice Comparison) error {
	if f.path == "" {
		return errors.New("there is no config folder: set HOME or XDG_CONFIG_HOME")
	}
	saved, err := f.Saved()
	if err != nil {
		return err
	}
	saved[source] = choice
	text, err := yaml.Marshal(saved)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	const header = "# Choices saved from jitdash's picker. Delete an entry to be asked again.\n"
	file, err := wholefile.Create(f.SavedPath())
	if err != nil {
		return err
	}
	defer file.Abort()
	if _, err := file.Write(append([]byte(header), text...)); err != nil {
		return err
	}
	return file.Commit()
}
