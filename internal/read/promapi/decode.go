package promapi

import (
	"cmp"
	"io"
	"math"
	"regexp"
	"strconv"

	jsoniter "github.com/json-iterator/go"
)

// Result is the answer to a query.
type Result struct {
	Series []Series
	// Partial holds the server's reason if part of the data is missing.
	Partial string
}

// Series is one series of a vector or a matrix.
type Series struct {
	Labels     map[string]string
	Points     []Point
	Histograms []Histogram
}

// Point is a sample at a time in Unix milliseconds.
type Point struct {
	Time  int64
	Value float64
}

// reply is the API's envelope. It is decoded here because the types of the v1
// client allocate some 200 bytes a point, and drop VictoriaMetrics's isPartial.
type reply struct {
	Result
	status, failure              string
	names                        []string
	version                      string
	hasData, isVector, malformed bool
}

// engineRemark matches a remark on an expression, which says nothing of missing data.
// Each Thanos Query that passes one on from another engine adds a prefix.
var engineRemark = regexp.MustCompile(`^(remote query warning \(\S*\): )*PromQL `)

func decode(body io.Reader) reply {
	var r reply
	iter := jsoniter.Parse(jsoniter.ConfigFastest, body, 16<<10)
	iter.ReadObjectCB(func(iter *jsoniter.Iterator, key string) bool {
		switch key {
		case "status":
			r.status = iter.ReadAny().ToString()
		case "error", "message":
			failure := iter.ReadAny()
			r.failure = cmp.Or(failure.Get("message").ToString(), failure.ToString()) // Google's is an object
		case "data":
			r.readData(iter)
		case "isPartial":
			if iter.ReadBool() {
				r.Partial = "some storage nodes did not answer"
			}
		case "warnings":
			iter.ReadArrayCB(func(iter *jsoniter.Iterator) bool {
				if warning := iter.ReadString(); !engineRemark.MatchString(warning) {
					r.Partial = warning
				}
				return iter.Error == nil
			})
		default:
			iter.Skip()
		}
		return iter.Error == nil
	})
	if iter.Error != nil {
		return reply{malformed: true}
	}
	return r
}

func (r *reply) readData(iter *jsoniter.Iterator) {
	if iter.WhatIsNext() == jsoniter.ArrayValue {
		r.hasData = true
		iter.ReadVal(&r.names)
		return
	}
	iter.ReadObjectCB(func(iter *jsoniter.Iterator, key string) bool {
		switch key {
		case "version":
			r.hasData, r.version = true, iter.ReadString()
		case "resultType":
			r.isVector = iter.ReadString() == "vector"
		case "result":
			r.hasData = true
			var scratch []Point
			iter.ReadArrayCB(func(iter *jsoniter.Iterator) bool {
				r.Series = append(r.Series, readSeries(iter, &scratch))
				return iter.Error == nil
			})
		default:
			iter.Skip()
		}
		return iter.Error == nil
	})
}

func readSeries(iter *jsoniter.Iterator, scratch *[]Point) Series {
	var s Series
	points := (*scratch)[:0]
	point := func(iter *jsoniter.Iterator) bool {
		var p Point
		readPair(iter, &p.Time, func() { p.Value = readNumber(iter) })
		points = append(points, p)
		return iter.Error == nil
	}
	histogram := func(iter *jsoniter.Iterator) bool {
		var h Histogram
		readPair(iter, &h.Time, func() { readHistogram(iter, &h) })
		s.Histograms = append(s.Histograms, h)
		return iter.Error == nil
	}
	iter.ReadObjectCB(func(iter *jsoniter.Iterator, key string) bool {
		switch key {
		case "metric":
			iter.ReadVal(&s.Labels)
		case "value":
			point(iter)
		case "values":
			iter.ReadArrayCB(point)
		case "histogram":
			histogram(iter)
		case "histograms":
			iter.ReadArrayCB(histogram)
		default:
			iter.Skip()
		}
		return iter.Error == nil
	})
	*scratch, s.Points = points, append(s.Points, points...)
	return s
}

// readPair reads [seconds, value].
func readPair(iter *jsoniter.Iterator, ms *int64, value func()) {
	if iter.ReadArray() {
		*ms = int64(math.Round(iter.ReadFloat64() * 1000))
		if iter.ReadArray() {
			value()
			if !iter.ReadArray() {
				return
			}
		}
	}
	iter.ReportError("sample", "expected a time and a value")
}

func readNumber(iter *jsoniter.Iterator) float64 {
	v, err := strconv.ParseFloat(string(iter.ReadStringAsSlice()), 64)
	if err != nil {
		iter.ReportError("sample", "expected a number")
	}
	return v
}

func readHistogram(iter *jsoniter.Iterator, h *Histogram) {
	iter.ReadObjectCB(func(iter *jsoniter.Iterator, key string) bool {
		switch key {
		case "count":
			h.Count = readNumber(iter)
		case "sum":
			h.Sum = readNumber(iter)
		case "buckets":
			iter.ReadArrayCB(func(iter *jsoniter.Iterator) bool {
				var b Bucket
				iter.ReadArray()
				iter.Skip() // which ends are open
				for _, field := range []*float64{&b.Lower, &b.Upper, &b.Count} {
					iter.ReadArray()
					*field = readNumber(iter)
				}
				h.Buckets = append(h.Buckets, b)
				return !iter.ReadArray() && iter.Error == nil
			})
		default:
			iter.Skip()
		}
		return iter.Error == nil
	})
}
