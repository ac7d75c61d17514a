package promql

import (
	"strings"
	"testing"
)

var spellings = map[string][]string{
	`{variant="yjit"}`: {`variant="yjit"`, `{variant="yjit"}`, `variant=yjit`,
		` { variant = 'yjit' , } `, "variant=`yjit`", `variant==yjit`, `variant=“yjit”`},
	`{a="1",b!="x y",c=~"p|q{2}"}`: {`a=1, b!=x y, c=~p|q{2}`, `{a="1",b!="x y",c=~"p|q{2}"}`},
	`{track=""}`:                   {`track=`, `track=""`},
	`{name="カナリア"}`:                {`name=カナリア`},
	`{path="a,b\"\\"}`:             {`path="a,b\"\\"`},
	`{"service.name"="shop"}`:      {`service.name=shop`, `{"service.name"="shop"}`},
	`{instance="web-1:9394"}`:      {`instance=web-1:9394`},
	`target_info{v="2"}`:           {`target_info{v=2}`, `target_info {v="2"}`},
	`yjit_enabled == 1`:            {`yjit_enabled==1`, `yjit_enabled == 1.0`},
}

func TestSelectorsAsPeopleTypeThem(t *testing.T) {
	for want, typed := range spellings {
		for _, text := range typed {
			if got, err := ParseSelector(text); err != nil || got.String() != want {
				t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
			}
		}
	}
}

func TestBadSelectorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		`yjit`: `write label="value"`, `a="b`: "cannot read", `a=b c=d`: "commas",
		`{a=b`: "cannot read", `a=b}`: "cannot read",
		`a=~"("`: "missing closing )", `__name__="up"`: "a label of the hosts", `a="b"} or up{c="d"`: "cannot read",
	} {
		if got, err := ParseSelector(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, %v; want an error with %q", text, got, err, want)
		}
	}
}

func FuzzSelector(f *testing.F) {
	for _, typed := range spellings {
		for _, text := range typed {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := ParseSelector(text)
		if err != nil {
			return
		}
		if again, err := ParseSelector(s.String()); err != nil || again.String() != s.String() {
			t.Fatalf("%q reads as %s, and that as %s, %v", text, s, again, err)
		}
		if reads, err := Reads(Series("m", s.Matchers)); err != nil || len(reads) != 1 {
			t.Fatalf("%q escapes its braces: %v, %v", text, reads, err)
		}
	})
}

func TestAroundMatchesEveryValue(t *testing.T) {
	for _, n := range []int{2, 200} {
		var values []string
		for i := range n {
			values = append(values, "ウェブ.("+string(rune('あ'+i))+")")
		}
		matchers := Around("host", values)
		for _, value := range values {
			if !matchers.Match(map[string]string{"host": value + ":9100"}) {
				t.Fatalf("%s misses %s", matchers, value)
			}
		}
		if matchers.Match(map[string]string{"host": "ウェブx(あ)"}) || len(matchers.String()) > 700 {
			t.Errorf("%s is too wide or too long", matchers)
		}
	}
}
