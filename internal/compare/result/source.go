package result

// Source says where the data came from.
type Source struct {
	Kind      SourceKind `json:"kind"`
	Simulated bool       `json:"simulated"`
	Profile   string     `json:"profile"`
	Name      string     `json:"name"`     // an address without credentials, a file name or a scenario
	Workload  string     `json:"workload"` // "web" or "jobs"
}

// SourceKind is a kind of place that data comes from. The values are those of the JSON report.
type SourceKind string

// The kinds of source.
const (
	SourceServer SourceKind = "prometheus" // a Prometheus API
	SourcePages  SourceKind = "pages"      // metrics pages, which jitdash scrapes
	SourceFile   SourceKind = "file"       // a recording, to which no new data comes
	SourceDemo   SourceKind = "demo"
	SourceLab    SourceKind = "lab"
)

// IsRemote reports whether the data comes from the user's own servers, as it happens.
func (k SourceKind) IsRemote() bool { return k == SourceServer || k == SourcePages }

// The codes of the check that carries the jobs' objection, and of the note on jobs that are not compared.
const (
	JobsCheck   = "jobs"
	JobsLeftOut = "jobs_not_compared"
)

// JITCheck is the code of the check that carries the most urgent finding of one group's JIT.
const JITCheck = "jit_health"

// IsOfJobs reports whether the finding is that of the check on the jobs.
func (f Finding) IsOfJobs() bool { return f.Code == JobsCheck }
