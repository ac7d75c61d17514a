// Package ruby carries jitdash's Ruby source in the binary: the probe that
// applications install, and the lab's web application.
package ruby

import "embed"

// Probe is the text of jitdash_probe.rb.
//
//go:embed jitdash_probe.rb
var Probe string

// Lab holds one host of the lab. With jitdash_probe.rb beside the directory
// lab, `ruby lab/host.rb` runs it.
//
//go:embed lab
var Lab embed.FS
