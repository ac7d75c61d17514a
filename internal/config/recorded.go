package config

import (
	"encoding/json"
	"fmt"

	"jitdash/query"
)

// RecordingMetric is the series in which a recording keeps its settings, so that
// replaying it repeats the comparison. Its labels are format and settings.
const RecordingMetric = "jitdash_recording_info"

const recordingFormat = "1"

// recorded is what a recording keeps: no address and no credentials.
type recorded struct {
	Comparison
	Budgets
}

// RecordingLabels returns the labels of RecordingMetric for a comparison as discovery resolved it.
func RecordingLabels(s Settings, o query.Options) (map[string]string, error) {
	r := recorded{comparisonOf(o), s.Budgets}
	r.Measures = s.Measures
	text, err := json.Marshal(r)
	return map[string]string{"__name__": RecordingMetric, "format": recordingFormat, "settings": string(text)}, err
}

// FromRecording returns the settings that the labels of RecordingMetric hold.
func FromRecording(labels map[string]string) (Settings, error) {
	if format := labels["format"]; format != recordingFormat {
		return Settings{}, fmt.Errorf("the recording has format %q, which this jitdash cannot read: upgrade it", format)
	}
	var r recorded
	if err := json.Unmarshal([]byte(labels["settings"]), &r); err != nil {
		return Settings{}, fmt.Errorf("the recording's settings are damaged (%w): to do without, delete its %s line",
			err, RecordingMetric)
	}
	return Settings{Comparison: r.Comparison, Budgets: r.Budgets}, nil
}
