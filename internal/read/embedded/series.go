package embedded

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/tsdb/chunkenc"
)

// samplesPerChunk bounds what must be decoded to reach any one sample.
const samplesPerChunk = 120

// A series holds its samples in XOR chunks, oldest first. Only the last chunk changes.
type series struct {
	labels   labels.Labels
	spilled  extent // the newest of those before the chunks
	files    *spillFiles
	chunks   []chunk
	appender chunkenc.Appender // of the last chunk

	late     []sample // out of order, and not yet merged into the chunks
	conflict *int64   // a time at which two different values were offered
	trimmed  bool     // no longer in the store
}

type chunk struct {
	from, to int64 // the times of its first and last sample
	data     *chunkenc.XORChunk
}

type sample struct {
	ms    int64
	value float64
}

func (s *series) append(ms int64, v float64) {
	n := len(s.chunks)
	if n > 0 && ms <= s.chunks[n-1].to {
		// Merging only when the series would double keeps a reversed file linear.
		s.late = append(s.late, sample{ms, v})
		if len(s.late) > n*samplesPerChunk {
			s.mergeLate()
		}
		return
	}
	if n == 0 || s.chunks[n-1].data.NumSamples() == samplesPerChunk {
		s.cut(ms)
	}
	s.appender.Append(0, ms, v)
	s.chunks[len(s.chunks)-1].to = ms
}

// cut closes the last chunk and opens another.
func (s *series) cut(ms int64) {
	if n := len(s.chunks); n > 0 {
		s.chunks[n-1].data.Compact()
	}
	data := chunkenc.NewXORChunk()
	s.appender, _ = data.Appender() // only a damaged chunk has none
	s.chunks = append(s.chunks, chunk{from: ms, data: data})
}

// mergeLate moves the samples that came out of order into the chunks.
func (s *series) mergeLate() {
	if len(s.late) == 0 {
		return
	}
	var all []sample
	for ms, v := range s.view(math.MinInt64, math.MaxInt64).samples {
		all = append(all, sample{ms, v})
	}
	all = append(all, s.late...)
	slices.SortStableFunc(all, func(a, b sample) int { return cmp.Compare(a.ms, b.ms) })

	s.spilled, s.chunks, s.late = extent{}, nil, nil
	for i, x := range all {
		if i == 0 || x.ms != all[i-1].ms {
			s.append(x.ms, x.value)
		} else if cmp.Compare(x.value, all[i-1].value) != 0 { // unlike !=, it holds NaN equal to NaN
			s.conflict = new(x.ms)
		}
	}
}

// trim drops the chunks that end before a time.
func (s *series) trim(before int64) {
	s.mergeLate()
	s.chunks = slices.DeleteFunc(s.chunks, func(c chunk) bool { return c.to < before })
	s.trimmed = len(s.chunks) == 0
}

// mayHave reports whether there could be samples in [from, to], without reading any from a file.
func (s *series) mayHave(from, to int64) bool {
	return len(s.overlapping(from, to)) > 0 || s.spilled.size > 0 && s.spilled.to >= from
}

func (s *series) overlapping(from, to int64) []chunk {
	rest := s.chunks[sort.Search(len(s.chunks), func(i int) bool { return s.chunks[i].to >= from }):]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].from > to })]
}

// A view is an unchanging part of a series. It starts at from, and may run on
// past the time that was asked for, to the end of a chunk.
type view struct {
	labels labels.Labels
	from   int64
	chunks []chunk
	err    error
}

func (s *series) view(from, to int64) *view {
	chunks, err := s.files.read(s.spilled, from, to)
	chunks = append(chunks, s.overlapping(from, to)...)
	if n := len(chunks); n > 0 && chunks[n-1].data == s.chunks[len(s.chunks)-1].data {
		open := &chunkenc.XORChunk{}
		open.Reset(slices.Clone(chunks[n-1].data.Bytes()))
		chunks[n-1].data = open
	}
	return &view{s.labels, from, chunks, err}
}

func (v *view) Labels() labels.Labels { return v.labels }

func (v *view) Iterator(reuse chunkenc.Iterator) chunkenc.Iterator {
	it, ok := reuse.(*iterator)
	if !ok {
		it = &iterator{Iterator: chunkenc.NewNopIterator()}
	}
	*it = iterator{Iterator: it.Iterator, from: v.from, chunks: v.chunks}
	return it
}

func (v *view) samples(yield func(ms int64, value float64) bool) {
	for it := v.Iterator(nil); it.Next() != chunkenc.ValNone && yield(it.At()); {
	}
}

// An iterator joins the chunks of a view.
type iterator struct {
	chunkenc.Iterator // over chunks[0], once open

	from   int64
	chunks []chunk
	open   bool
}

func (it *iterator) Next() chunkenc.ValueType {
	if !it.open {
		return it.Seek(it.from)
	}
	if found := it.Iterator.Next(); found != chunkenc.ValNone {
		return found
	}
	it.chunks, it.open = it.chunks[1:], false
	return it.Seek(it.from)
}

// millis keeps go vet from taking Seek for a misspelt io.Seeker.
type millis = int64

func (it *iterator) Seek(ms millis) chunkenc.ValueType {
	ms = max(ms, it.from)
	for len(it.chunks) > 0 && it.chunks[0].to < ms {
		it.chunks, it.open = it.chunks[1:], false
	}
	if len(it.chunks) == 0 {
		return chunkenc.ValNone
	}
	if !it.open {
		it.Iterator, it.open = it.chunks[0].data.Iterator(it.Iterator), true
	}
	return it.Iterator.Seek(ms)
}
