package lab

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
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
	name    string
	jit     string   // as the probe names it
	options []string // for Ruby
}

// variants lists the baseline, and then each candidate.
type variants []variant

// of returns the variant of the host at an index. Hosts take them in turn.
func (v variants) of(index int) variant { return v[index%len(v)] }

func (v variants) hosts() int { return hostsPerVariant * len(v) }

// variants reads JIT, in which each candidate is a compiler and perhaps options of its own.
func (o Options) variants() (variants, error) {
	all := variants{{name: BaselineName, jit: "none"}}
	candidates := strings.Split(cmp.Or(o.JIT, "yjit"), ",")
	if len(candidates) > mostCandidates {
		return nil, fmt.Errorf("--jit lists %d candidates, and the lab's limit is %d", len(candidates), mostCandidates)
	}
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
		name := strings.ReplaceAll(strings.Join(append([]string{jit}, own...), " "), "--"+jit+"-", "")
		if slices.ContainsFunc(all, func(v variant) bool { return v.name == name }) {
			return nil, fmt.Errorf("--jit lists %s twice", name)
		}
		all = append(all, variant{name, jit, slices.Concat([]string{"--" + jit}, shared, own)})
	}
	for _, option := range o.JITOptions {
		if !slices.ContainsFunc(all, func(v variant) bool { return slices.Contains(v.options, option) }) {
			return nil, fmt.Errorf("--jit-option %s is for a JIT that no candidate runs", option)
		}
	}
	return all, nil
}

func isForOtherJIT(option, jit string) bool {
	return strings.HasPrefix(option, map[string]string{"yjit": "--zjit", "zjit": "--yjit"}[jit])
}
