package result

// Load is what the lab's client saw while it kept requests in flight against one server at a time.
type Load struct {
	InFlight int         `json:"in_flight"`
	Groups   []LoadGroup `json:"groups"` // the baseline first
}

// LoadGroup is the figures of the servers of one setting.
type LoadGroup struct {
	Name     string `json:"name"`
	Requests int    `json:"requests"`
	Failed   int    `json:"failed"`

	// Throughput is that of one server during its turns, in requests that worked. The change is from the baseline's.
	Throughput Number `json:"requests_per_second"`
	Change     Number `json:"change"`
	Low        Number `json:"low"`
	High       Number `json:"high"`

	Mean Number `json:"mean_seconds"`
	P50  Number `json:"p50_seconds"`
	P99  Number `json:"p99_seconds"`
}
