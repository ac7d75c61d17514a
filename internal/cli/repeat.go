package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"jitdash/internal/config"
	"jitdash/internal/format"
	"jitdash/model"
	"jitdash/query"
)

// repeat returns the command that reports on a comparison again. It returns "" where the data
// is gone by then: jitdash has scraped it, and kept it in memory.
func (s *setup) repeat(o query.Options) string {
	source, more := s.settings.Source, []string{}
	switch s.Kind {
	case model.SourceServer:
		source = s.Name
		if s.settings.HTTPConfigFile != "" {
			more = []string{"--http.config.file", s.settings.HTTPConfigFile}
		}
	case model.SourceDemo: // its times are counted from its start
		o.FindDeploy, o.Deploy, o.Since, o.Until, o.Switched = false, time.Time{}, time.Time{}, time.Time{}, time.Time{}
	case model.SourceFile:
	default:
		return ""
	}
	flags := config.Flags(s.settings, o)
	words := slices.Concat([]string{"jitdash", "report", source}, flags, more, s.invoked)
	for i, word := range words {
		words[i] = shellWord(word)
	}
	return strings.Join(words, " ")
}

func (p *program) invoked() (flags []string) {
	if p.configPath != "" {
		flags = append(flags, "--config", p.configPath)
	}
	if p.experiment != "" {
		flags = append(flags, "--experiment", p.experiment)
	}
	if p.seed != 1 {
		flags = append(flags, "--seed", fmt.Sprint(p.seed))
	}
	return flags
}

var plainWord = regexp.MustCompile(`^[\w%+,./:@-][\w%+,./:=@-]*$`)

// shellWord quotes text so that a shell passes it on as it is.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return format.ShellQuote(text)
}
