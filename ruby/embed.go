// Package ruby carries jitdash's Ruby source in the binary: the probe that
// applications install, and the lab's web application.
package ruby

import (
	"embed"
	"regexp"
	"strings"
)

// Probe is the probe as one file.
var Probe = joinProbe()

// Lab holds the lab's Ruby. With Probe as jitdash_probe.rb beside the directory lab,
// `ruby lab/host.rb` runs one host, and lab/inject.rb prepares a user's application.
//
//go:embed lab
var Lab embed.FS

//go:embed jitdash_probe.rb jitdash_probe
var probeFiles embed.FS

// joinProbe puts each of the probe's files in the place of the line that requires it.
func joinProbe() string {
	read := func(name string) string {
		text, err := probeFiles.ReadFile(name + ".rb")
		if err != nil {
			panic(err) // the files are part of the binary
		}
		return string(text)
	}
	requirement := regexp.MustCompile(`(?m)^require_relative "(.+)"\n+`)
	return requirement.ReplaceAllStringFunc(read("jitdash_probe"), func(line string) string {
		part := read(requirement.FindStringSubmatch(line)[1])
		return strings.TrimPrefix(part, "# frozen_string_literal: true\n\n") + "\n"
	})
}
