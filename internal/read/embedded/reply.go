package embedded

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
)

// maxWarnings is how many Prometheus sends.
const maxWarnings = 10

type reply struct {
	status int
	body   []byte // JSON
}

func success(data any) reply {
	return reply{http.StatusOK, appendJSON(nil, map[string]any{"status": "success", "data": data})}
}

func failure(status int, kind string, err error) reply {
	return reply{status, appendJSON(nil, map[string]string{"status": "error", "errorType": kind, "error": err.Error()})}
}

func badData(err error) reply { return failure(http.StatusBadRequest, "bad_data", err) }

func queryReply(query string, result *promql.Result) reply {
	b := fmt.Appendf(nil, `{"status":"success","data":{"resultType":%q,"result":`, result.Value.Type())
	switch value := result.Value.(type) {
	case promql.Matrix:
		b = appendList(b, value, appendMatrixRow)
	case promql.Vector:
		b = appendList(b, value, appendVectorRow)
	default:
		b = appendJSON(b, value)
	}
	b = append(b, '}')
	if warnings, _ := result.Warnings.AsStrings(query, maxWarnings, 0); len(warnings) > 0 {
		b = appendJSON(append(b, `,"warnings":`...), warnings)
	}
	return reply{http.StatusOK, append(b, '}')}
}

// Points are written by hand because promql's own MarshalJSON reflects on each one.

func appendMatrixRow(b []byte, row promql.Series) []byte {
	b = append(appendMetric(b, row.Metric), `,"values":`...)
	return append(appendList(b, row.Floats, appendPoint), '}')
}

func appendVectorRow(b []byte, row promql.Sample) []byte {
	b = append(appendMetric(b, row.Metric), `,"value":`...)
	return append(appendPoint(b, promql.FPoint{T: row.T, F: row.F}), '}')
}

func appendMetric(b []byte, metric labels.Labels) []byte {
	return appendJSON(append(b, `{"metric":`...), metric.Map())
}

func appendPoint(b []byte, p promql.FPoint) []byte {
	b = append(appendSeconds(append(b, '['), p.T), `,"`...)
	return append(appendValue(b, p.F), `"]`...)
}

func appendSeconds(b []byte, ms int64) []byte {
	if ms%1000 == 0 {
		return strconv.AppendInt(b, ms/1000, 10)
	}
	return strconv.AppendFloat(b, float64(ms)/1000, 'f', 3, 64)
}

// appendValue writes the shortest text that reads back exactly.
func appendValue(b []byte, v float64) []byte {
	if size := math.Abs(v); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.AppendFloat(b, v, 'e', -1, 64)
	}
	return strconv.AppendFloat(b, v, 'f', -1, 64)
}

func appendList[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = append(b, '[')
	for i, item := range items {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendItem(b, item)
	}
	return append(b, ']')
}

// appendJSON takes only values made of strings, which always encode.
func appendJSON(b []byte, value any) []byte {
	text, _ := json.Marshal(value)
	return append(b, text...)
}
