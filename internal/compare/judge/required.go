package judge

import "slices"

// Required withholds the verdict if a guardrail that the user insists on cannot be
// watched. Names are their codes. It reads other checks, and so comes after them.
const Required Code = "required"

// Guardrails picks some of the guardrails.
type Guardrails struct{ Errors, Crashes, Memory bool }

var requiredRule = rule{code: Required, check: func(m *moment) (Standing, Evidence) {
	asked := m.budget.Require
	required := map[Code]bool{Errors: asked.Errors, Crashes: asked.Crashes, Memory: asked.Memory}
	if m.warmingUp() && m.Memory != "" {
		required[Memory] = false // it is exported, and is compared once the hosts are warm
	}
	var missing []string
	for _, c := range m.Checks {
		if c.Standing == NotExported && required[c.Code] {
			missing = append(missing, string(c.Code))
		}
	}
	if slices.Sort(missing); len(missing) > 0 {
		return CannotTell, Evidence{Names: missing}
	}
	return pass()
}}
