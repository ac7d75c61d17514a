package traffic

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"jitdash/internal/format"
)

// sampleSize is the most requests that a mix holds. The lab tries each of them before it measures.
const sampleSize = 1000

// Mix is a set of requests in their real proportions, and what was left out of it.
type Mix struct {
	// Found counts the requests that the sample was taken from.
	Found int

	requests []*Request // a request is here as often as it is to be sent
	dropped  int
	leftOut  map[string]*omission
}

// omission is the requests that were left out for one reason.
type omission struct {
	count int
	names []string
}

// NewMix takes a sample of some requests in which each path keeps its share.
func NewMix(requests []Request) *Mix {
	m := &Mix{}
	m.sample(requests)
	return m
}

func (m *Mix) sample(requests []Request) {
	byPath := make([]int, len(requests))
	for i := range byPath {
		byPath[i] = i
	}
	slices.SortStableFunc(byPath, func(a, b int) int { return strings.Compare(requests[a].Target, requests[b].Target) })
	picked := make([]int, min(len(requests), sampleSize))
	for i := range picked {
		picked[i] = byPath[(2*i+1)*len(byPath)/(2*len(picked))]
	}
	slices.Sort(picked)

	same := map[string]*Request{}
	for _, i := range picked {
		r := requests[i]
		key := r.Identity()
		same[key] = cmp.Or(same[key], &r)
		m.requests = append(m.requests, same[key])
	}
	m.Found = len(requests)
}

// Len counts the requests, each as often as it is sent.
func (m *Mix) Len() int { return len(m.requests) }

// Sampled reports whether the mix stands for more requests than it has had.
func (m *Mix) Sampled() bool { return m.Len()+m.dropped < m.Found }

// Try calls try once for each request, and drops those for which it gives a reason. If it returns false, the mix
// shrinks to the requests before that one, which are a fair sample too.
func (m *Mix) Try(try func(*Request) (reason string, tried bool)) {
	m.requests = m.order(newRandom())
	reasons := map[*Request]string{}
	for i, r := range m.requests {
		if _, known := reasons[r]; known {
			continue
		}
		reason, tried := try(r)
		if !tried {
			m.requests = m.requests[:i]
			break
		}
		reasons[r] = reason
	}
	for _, r := range slices.Clone(m.requests) {
		if reasons[r] != "" {
			m.Drop(r, reasons[r])
		}
	}
}

// order returns the requests shuffled, so that a crawler's visit is spread out. Writes may depend on each other,
// so with any of them the file's order stays.
func (m *Mix) order(random *rand.Rand) []*Request {
	requests := slices.Clone(m.requests)
	if !slices.ContainsFunc(requests, (*Request).Writes) {
		random.Shuffle(len(requests), func(a, b int) { requests[a], requests[b] = requests[b], requests[a] })
	}
	return requests
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// Replay returns a function that gives the next request, for ever, or nil once all have been dropped.
// Every replay has the same order.
func (m *Mix) Replay() func() *Request {
	random, size := newRandom(), m.Len()
	var pending []*Request
	return func() *Request {
		if size != m.Len() { // one was dropped, and may be among those to come
			size = m.Len()
			pending = slices.DeleteFunc(pending, func(r *Request) bool { return !slices.Contains(m.requests, r) })
		}
		if len(pending) == 0 {
			pending = m.order(random)
		}
		if len(pending) == 0 {
			return nil
		}
		next := pending[0]
		pending = pending[1:]
		return next
	}
}

// Drop takes a request out. The reason is a clause such as "the interpreter answers 404".
func (m *Mix) Drop(request *Request, reason string) {
	before := m.Len()
	m.requests = slices.DeleteFunc(m.requests, func(r *Request) bool { return r == request })
	m.dropped += before - m.Len()
	m.leaveOut(before-m.Len(), request.String(), reason)
}

func (m *Mix) leaveOut(count int, name, reason string) {
	const mostNames, mostReasons = 8, 12
	if m.leftOut == nil {
		m.leftOut = map[string]*omission{}
	}
	if m.leftOut[reason] == nil && len(m.leftOut) >= mostReasons { // each redirect may lead to another place
		reason = "they fail in yet other ways"
	}
	o := cmp.Or(m.leftOut[reason], &omission{})
	m.leftOut[reason] = o
	o.count += count
	switch {
	case name == "" || slices.Contains(o.names, name):
	case len(o.names) < mostNames:
		o.names = append(o.names, name)
	case len(o.names) == mostNames:
		o.names = append(o.names, "more")
	}
}

// LeftOut says in sentences what is not sent, and why.
func (m *Mix) LeftOut() []string {
	sentences := []string{}
	for _, reason := range slices.Sorted(maps.Keys(m.leftOut)) {
		o, names := m.leftOut[reason], ""
		if len(o.names) > 0 {
			names = ": " + format.List(o.names)
		}
		sentences = append(sentences,
			fmt.Sprintf("Left out %s, because %s%s.", format.Count(o.count, "request", "requests"), reason, names))
	}
	return sentences
}
