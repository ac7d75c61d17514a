package judge

// Redeploy holds a pass back after another deploy, at Time, until the steps since would pass by themselves.
const Redeploy Code = "redeploy"

var redeployRule = rule{code: Redeploy, check: func(m *moment) (Standing, Evidence) {
	at := m.Past.Redeploy
	steps := m.to - m.StepAt(at)
	if at.IsZero() || steps <= 0 || !m.Design.Running(baseline) || m.warmingUp() {
		return pass()
	}
	if m.Mean(m.Deciding, m.Design.Latest(m.to, steps)).Outcome().Good() {
		return pass()
	}
	return Suspect, Evidence{Time: at}
}}
