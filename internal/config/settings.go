// Package config holds the settings of a run and reads them from the config
// file, from saved choices and from recordings. Flags fill the same Settings.
package config

import (
	"cmp"
	"reflect"

	"jitdash/model"
)

// Settings are one layer of configuration. A zero field is not given.
type Settings struct {
	Source         string   `yaml:"source,omitempty"`
	HTTPConfigFile string   `yaml:"http_config_file,omitempty"`
	Headers        []string `yaml:"headers,omitempty"`

	// These are for metrics pages.
	Targets        string   `yaml:"targets,omitempty"`
	ScrapeInterval Duration `yaml:"scrape_interval,omitempty"`
	Record         string   `yaml:"record,omitempty"`
	Token          string   `yaml:"-"` // from JITDASH_TOKEN

	// Gate is set by a command whose verdict a pipeline acts on.
	Gate bool `yaml:"-"`

	Comparison  `yaml:",inline"`
	Budgets     `yaml:",inline"`
	Preferences `yaml:",inline"`
}

// Budgets say how the comparison is judged.
type Budgets struct {
	MaxMemoryIncrease MemoryBudget `yaml:"max_memory_increase,omitempty" json:"max_memory_increase,omitempty"`
	MaxCrashes        Count        `yaml:"max_crashes,omitempty" json:"max_crashes,omitempty"`
	HostSpread        Percent      `yaml:"host_spread,omitempty" json:"host_spread,omitempty"`
	Require           Required     `yaml:"require,omitempty" json:"require,omitempty"`
}

// Preferences change no verdict.
type Preferences struct {
	Refresh Duration `yaml:"refresh,omitempty"`
	Timeout Duration `yaml:"timeout,omitempty"`
	Theme   string   `yaml:"theme,omitempty"`
	ASCII   *bool    `yaml:"ascii,omitempty"`
	Mouse   *bool    `yaml:"mouse,omitempty"`

	CorePrice Price `yaml:"core_price,omitempty"`
	GiBPrice  Price `yaml:"gib_price,omitempty"`
}

// Over returns s, with whatever it does not give taken from the layer below.
func (s Settings) Over(below Settings) Settings {
	if s.Deploy != "" {
		below.Baseline, below.Candidate, below.Arms, below.Design, below.Switched = "", "", "", "", ""
	} else if s.NamesGroups() {
		below.Deploy = ""
	}
	// Arms take the place of a candidate, and a candidate that of arms. Only in one layer does one narrow the other.
	if s.Arms != "" && s.Arms != below.Arms {
		below.Candidate, below.CandidateName = "", ""
	} else if s.Arms == "" && s.Candidate != "" {
		below.Arms = ""
	}
	// A name goes with its group.
	if s.Baseline != "" && s.Baseline != below.Baseline && below.Baseline != "" {
		below.BaselineName = ""
	}
	if s.Candidate != "" && s.Candidate != below.Candidate && below.Candidate != "" {
		below.CandidateName = ""
	}
	if s.Profile != "" {
		below.ProfileText = ""
	}
	fill(reflect.ValueOf(&s).Elem(), reflect.ValueOf(below))
	return s
}

func fill(into, from reflect.Value) {
	for i := range into.NumField() {
		if field := into.Field(i); field.Kind() == reflect.Struct {
			fill(field, from.Field(i))
		} else if field.IsZero() {
			field.Set(from.Field(i))
		}
	}
}

// Experiment returns the budgets and the prices, with defaults for those not given.
func (s Settings) Experiment() model.Experiment {
	e := model.DefaultExperiment()
	if share, err := parsePercent(string(s.HostSpread)); err == nil {
		e.HostSpread = &share
	}
	if memory, err := parseMemoryBudget(string(s.MaxMemoryIncrease)); err == nil {
		e.MaxMemoryIncrease, e.MaxMemoryBytes = cmp.Or(memory.share, -1), memory.bytes // 0 would mean that none is given
	}
	e.MaxCrashes = valueOr(s.MaxCrashes, e.MaxCrashes, parseCount)
	e.Require = valueOr(s.required(), model.Required{}, parseRequired)
	e.Prices, _ = s.Prices() // a mistake in them is reported when the settings are checked
	return e
}
