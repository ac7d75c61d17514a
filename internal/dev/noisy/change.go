package noisy

// Change plants something in a fleet. It is asked about each minute of each host, or of each half of a split host.
type Change func(at Place, e *Effect)

// Place is where and when a Change is asked.
type Place struct {
	Minute    int  // below 0 in the history
	Host      int  // counts from 0 in each group, or among all the hosts of a split
	Candidate bool // it runs the first candidate now
}

// Effect is how a place differs from the usual. A Change is given one that alters nothing.
type Effect struct {
	Routes []RouteEffect // busiest first

	Queue    float64 // further seconds that a request waits in the queue
	OtherCPU float64 // further CPU time outside requests, as a multiple of the usual time in Ruby
	Memory   float64 // multiplies each worker's
	Crashes  float64 // further ones, expected in the minute
	NotFound float64 // a further share of the responses that are 404
	Down     bool    // its scrapes fail
	Gone     bool    // it is no target. It starts anew when it comes back
}

// RouteEffect is how one route differs from the usual.
type RouteEffect struct {
	Traffic, Ruby float64 // multiply those
	Waits         float64 // further ones, as a multiple of its usual total time
	Cached        float64 // a further share of its requests that are answered from a cache
	Errors        float64 // a further share of its requests that fail
	Stalls        float64 // the share that wait for stallSeconds more
}

const stallSeconds = 6

func (e *Effect) reset() {
	*e = Effect{Routes: e.Routes, Memory: 1}
	for i := range e.Routes {
		e.Routes[i] = RouteEffect{Traffic: 1, Ruby: 1}
	}
}

// NoChange plants nothing.
func NoChange(Place, *Effect) {}

// JIT returns a candidate whose Ruby time is multiplied by a factor, and which takes 10% more memory.
func JIT(ruby float64) Change {
	return func(at Place, e *Effect) {
		if !at.Candidate {
			return
		}
		e.Memory *= 1.1
		for i := range e.Routes {
			e.Routes[i].Ruby *= ruby
		}
	}
}

// And plants another change on top of this one.
func (c Change) And(other Change) Change {
	return func(at Place, e *Effect) {
		c(at, e)
		other(at, e)
	}
}
