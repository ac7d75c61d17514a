package lab

import "context"

// Server is a host as its tests see it. Its master leads a process group.
type Server struct {
	Web, Metrics string
	Master       int
}

// Servers lists the hosts. With one candidate, those at odd indexes have the JIT.
func (l *Lab) Servers() []Server {
	var servers []Server
	for _, h := range l.hosts {
		servers = append(servers, Server{h.web, h.metrics, h.cmd.Process.Pid})
	}
	return servers
}

// Served counts the requests that a host has answered. It is 0 once the host has ended.
func (l *Lab) Served(ctx context.Context, host int) float64 {
	reading, _ := l.hosts[host].Read(ctx)
	return reading.Requests
}
