package profile

import (
	"strings"
	"testing"
)

func parseResponses(keys string) (Responses, error) {
	p, err := Parse("own.yaml", []byte("name: own\nweb:\n  total_time: {metrics: [a_seconds]}\n  responses: {"+keys+"}\n"))
	if err != nil {
		return Responses{}, err
	}
	return p.Web.Responses, nil
}

func TestWhichStatusesAreErrors(t *testing.T) {
	const tried = "200 2xx 101 304 429 500 5xx 503 -1 0 unknown failed"
	for keys, want := range map[string]struct{ errors, required string }{
		`errors: 'code=~"5.."'`:                {"500 5xx 503 0 unknown failed", "code"},
		`errors: 'code="5xx"'`:                 {"500 5xx 503 0 unknown failed", "code"},
		`errors: 'code=~"5.."', hijacked: "0"`: {"500 5xx 503 -1 unknown failed", "code"},
		`errors: 'code=~"5..|429"'`:            {"429 500 5xx 503", "code"},
		`errors: 'code="500"'`:                 {"500", "code"},
		`errors: 'code="failed"'`:              {"failed", ""},
	} {
		r, err := parseResponses(keys)
		if err != nil {
			t.Fatal(err)
		}
		var errors []string
		for status := range strings.FieldsSeq(tried) {
			if r.Errors[0].Matches(status) {
				errors = append(errors, status)
			}
		}
		if got := strings.Join(errors, " "); got != want.errors || r.Required != want.required || r.Status[0] != "code" {
			t.Errorf("%s: the errors are %s, %q is required and the status is in %v", keys, got, r.Required, r.Status)
		}
	}
}

func TestTheKeysOfResponses(t *testing.T) {
	r, err := parseResponses(`errors: 'code="x"', other_errors: ['a="1",b="2"'], untimed: 'code="-1"', ` +
		`route_errors: errors_total, status: [http_code, code]`)
	if err != nil || len(r.OtherErrors[0]) != 2 || len(r.Untimed) != 1 || r.RouteErrors != "errors_total" ||
		strings.Join(r.Status, " ") != "http_code code" {
		t.Errorf("%+v (%v)", r, err)
	}
	for _, keys := range []string{`other_errors: ['a=~"("']`, `untimed: 'code'`, `required: code`, `route_error: x`} {
		if _, err := parseResponses(keys); err == nil || !strings.Contains(err.Error(), "own.yaml") {
			t.Errorf("%s: %v", keys, err)
		}
	}
}
