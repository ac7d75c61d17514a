package lab

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jitdash/internal/setting"
)

// With several candidates, each host's target has the label ArmsLabel. The baseline's value is BaselineName.
const (
	ArmsLabel    = "variant"
	BaselineName = "interp"
)

const (
	hostsPerVariant = 3
	mostCandidates  = 4 // they share the machine, and its requests
)

// variant is one way to run Ruby.
type variant struct {
	name string
	setting.Setting
}

// variants lists the baseline, and then each candidate.
type variants []variant

// of returns the variant of the host at an index. Hosts take them in turn.
func (v variants) of(index int) variant { return v[index%len(v)] }

func (v variants) hosts() int { return hostsPerVariant * len(v) }

func hostName(index int) string { return fmt.Sprint("host-", index+1) }

// variants lists the interpreter of the first Ruby, each candidate on each Ruby, and each setting of --try.
func (o Options) variants() (variants, error) {
	candidates, err := o.candidates()
	if err != nil {
		return nil, err
	}
	tries, err := o.ParseTries()
	if err != nil {
		return nil, err
	}
	for _, s := range tries {
		candidates = append(candidates, variant{s.Name(), s})
	}
	rubies := o.AllRubies()
	all := variants{{BaselineName, setting.Setting{Ruby: rubies[0], JIT: setting.NoJIT}}}
	for i, ruby := range rubies {
		for _, v := range candidates {
			v.Ruby = ruby
			if len(rubies) > 1 {
				v.name = fmt.Sprintf("ruby-%d %s", i+1, v.name)
			}
			if slices.ContainsFunc(all, func(other variant) bool { return other.name == v.name }) {
				return nil, fmt.Errorf("--jit and --try list %s twice", v.name)
			}
			all = append(all, v)
		}
	}
	if len(all)-1 > mostCandidates {
		return nil, fmt.Errorf("there are %d candidates, and the lab's limit is %d. jitdash tune takes more",
			len(all)-1, mostCandidates)
	}
	return all, nil
}

// AllRubies lists the programs to run, in which "" is the one on PATH.
func (o Options) AllRubies() []string {
	if len(o.Rubies) == 0 {
		return []string{""}
	}
	return o.Rubies
}

// ParseTries reads what --try gave.
func (o Options) ParseTries() (tries []setting.Setting, err error) {
	for _, text := range o.Tries {
		s, err := setting.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("--try: %w", err)
		}
		tries = append(tries, s)
	}
	return tries, nil
}

// candidates reads JIT, in which each candidate is a compiler and perhaps options of its own.
func (o Options) candidates() (all variants, err error) {
	candidates := strings.Split(cmp.Or(o.JIT, setting.YJIT), ",")
	for _, text := range candidates {
		words := strings.Fields(text)
		if len(words) == 0 || !strings.EqualFold(words[0], "yjit") && !strings.EqualFold(words[0], "zjit") {
			return nil, fmt.Errorf("--jit is yjit or zjit, not %q", strings.TrimSpace(text))
		}
		jit, own := strings.ToLower(words[0]), words[1:]
		if i := slices.IndexFunc(own, func(word string) bool { return word[0] != '-' || isForOtherJIT(word, jit) }); i >= 0 {
			return nil, fmt.Errorf("--jit: %q is no option of %s. Put commas between candidates, as in "+
				"--jit 'zjit, yjit --yjit-mem-size=48'", own[i], jit)
		}
		// An option of one JIT turns it on, so among several candidates it goes only to those that run it.
		shared := slices.DeleteFunc(slices.Clone(o.JITOptions), func(option string) bool {
			return len(candidates) > 1 && isForOtherJIT(option, jit)
		})
		name := setting.Setting{JIT: jit, Options: own}.Name()
		all = append(all, variant{name, setting.Setting{JIT: jit, Options: slices.Concat(shared, own)}})
	}
	for _, option := range o.JITOptions {
		if !slices.ContainsFunc(all, func(v variant) bool { return slices.Contains(v.Options, option) }) {
			return nil, fmt.Errorf("--jit-option %s is for a JIT that no candidate runs", option)
		}
	}
	return all, nil
}

func isForOtherJIT(option, jit string) bool {
	return strings.HasPrefix(option, map[string]string{"yjit": "--zjit", "zjit": "--yjit"}[jit])
}
