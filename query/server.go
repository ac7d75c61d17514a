package query

import (
	"cmp"
	"time"

	"jitdash/internal/read/promapi"
)

// Server says how to reach a Prometheus API: its Address, as typed or pasted, and if need be an HTTPConfigFile in
// promtool's format, Headers that are each "Name: value", and a Timeout for each request, which is 10 s by default.
type Server = promapi.Config

// Client is a connection to a server.
type Client = promapi.Client

// Connect checks the settings and returns a client. It sends nothing.
func Connect(s Server) (*Client, error) {
	s.Timeout = cmp.Or(s.Timeout, 10*time.Second)
	return promapi.New(s)
}
