package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"jitdash/internal/config"
	"jitdash/internal/format"
	"jitdash/internal/show/alert"
	"jitdash/model"
)

const (
	shell = "/bin/sh"
	// grace is how long the command has to finish once jitdash is told to exit, and to stop once it is told to.
	grace = 5 * time.Second
	// longestDetail keeps a label from making the environment too large to start a process with.
	longestDetail = 2000
	// settlingSteps is how long after a restart KEEP WATCHING does not show that a ROLL BACK is over.
	settlingSteps = 30
)

// rollbackCommand is the user's command of --on-rollback. Only the command line can give one.
type rollbackCommand struct {
	text    string // never shown, since it may hold a secret
	timeout config.Duration
	environ []string
	output  io.Writer

	key     string          // a short hash of the command and the groups, for the file of --record
	exiting <-chan struct{} // closed when jitdash is told to exit

	armed      time.Time
	ranEarlier bool             // in the run whose recording this one continues
	spent      bool             // this run will not start it any more
	running    chan alert.Event // gets how it ended; nil unless it is under way
}

func (c *rollbackCommand) addFlags(cmd *cobra.Command) {
	cmd.Flags().Func("on-rollback", "run this shell `command` once, at the first ROLL BACK", c.set)
	cmd.Flags().Var(textFlag{&c.timeout, "duration"}, "on-rollback-timeout",
		"time after which that command is stopped (default 10m)")
}

// set has the shell parse the command, so that a mistake shows now and not at the rollback.
func (c *rollbackCommand) set(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("it is empty: give a command in quotes, or leave the flag out")
	case c.text != "":
		return errors.New("it is given twice: join the commands with && in one pair of quotes")
	}
	c.text = strings.ReplaceAll(text+"\n", "\r\n", "\n") // or a CR would end up in the name of a file
	err := exec.Command(shell, "-n", "-c", c.text).Run()
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		return errors.New(shell + " cannot parse the command: check its quotes, or put it in a script")
	}
	return err
}

// checkFlags refuses a timeout that cannot be meant.
func (c *rollbackCommand) checkFlags() error {
	if c.timeout != "" && (c.text == "" || c.timeout.Or(0) == 0) {
		return errors.New("--on-rollback-timeout needs --on-rollback, and must be more than 0")
	}
	return nil
}

// arm makes the alerts run the command, if there is one. It is stopped soon after ctx ends.
func (c *rollbackCommand) arm(ctx context.Context, a *alerts, streams Streams, s config.Settings) {
	if c.text != "" {
		c.environ, c.output, c.exiting, c.armed = streams.Environ, streams.Err, ctx.Done(), time.Now()
		c.key, a.command = shortHash(c.text, s.Baseline, s.Candidate, s.Filter), c
	}
}

// start runs the command in the background for some results that say ROLL BACK, and returns the event of that.
func (c *rollbackCommand) start(look alert.Look, harmed []model.Result) alert.Event {
	c.spent, c.running = true, make(chan alert.Event, 1)
	environ := slices.Concat(c.environ, rollbackDetails(look, harmed))
	go func() { c.running <- c.run(environ) }()
	return commandEvent(alert.Started, "is running")
}

func (c *rollbackCommand) run(environ []string) alert.Event {
	began, timeout := time.Now(), c.timeout.Or(10*time.Minute)
	deadline, stop := context.WithTimeout(context.Background(), timeout)
	defer stop()
	go func() {
		select {
		case <-c.exiting:
			time.AfterFunc(grace, stop)
		case <-deadline.Done():
		}
	}()

	cmd := exec.CommandContext(deadline, shell, "-c", c.text)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = environ, c.output, c.output, grace
	// In a session of its own, ctrl-c does not cut it off halfway, and a prompt for a password fails at once.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var stopped time.Time
	cmd.Cancel = func() error {
		stopped = time.Now()
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
	}
	err := cmd.Run()
	took := format.Duration(time.Since(began))
	switch {
	case cmd.ProcessState == nil:
		return commandEvent(alert.Failed, fmt.Sprintf("could not start (%v). Roll back by hand", err))
	case !stopped.IsZero():
		killGroup(cmd.Process.Pid, stopped.Add(grace))
		if errors.Is(deadline.Err(), context.DeadlineExceeded) {
			return commandEvent(alert.TimedOut, "timed out after "+format.Duration(timeout)+". Check what it has done")
		}
		return commandEvent(alert.Interrupted, "was stopped after "+took+", as jitdash exits. Check what it has done")
	}
	e := commandEvent(alert.Succeeded, "succeeded after "+took)
	if !cmd.ProcessState.Success() {
		e = commandEvent(alert.Failed, fmt.Sprintf("failed after %s (%v). Roll back by hand", took, cmd.ProcessState))
	}
	if cmd.ProcessState.Exited() {
		e.ExitCode = new(cmd.ProcessState.ExitCode())
	}
	return e
}

// killGroup kills those of a shell's children that are still there at the deadline.
func killGroup(group int, deadline time.Time) {
	for syscall.Kill(-group, 0) == nil {
		if time.Now().After(deadline) {
			_ = syscall.Kill(-group, syscall.SIGKILL) // they may have just gone
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func commandEvent(outcome alert.Outcome, text string) alert.Event {
	return alert.Event{Kind: alert.Command, Outcome: outcome, Text: "The --on-rollback command " + text}
}

// rollbackDetails returns the command's variables. None is a setting of jitdash or the probe, such as JITDASH_SPLIT.
func rollbackDetails(look alert.Look, harmed []model.Result) (environ []string) {
	add := func(name string, lines ...string) {
		for i, line := range lines {
			lines[i] = format.Plain(line)
		}
		text := strings.Join(lines, "\n")
		environ = append(environ, "JITDASH_ROLLBACK_"+name+"="+strings.ToValidUTF8(text[:min(len(text), longestDetail)], ""))
	}
	var names, checks []string
	for _, r := range harmed {
		names = append(names, r.Name())
	}
	first := harmed[0]
	for _, check := range first.Checks {
		if check.Standing == model.Breached {
			checks = append(checks, check.Code)
		}
	}
	add("TIME", look.Time.UTC().Format(time.RFC3339))
	add("SOURCE", look.Report.Source.Name)
	add("REASON", first.Verdict.Why())
	add("CHECKS", strings.Join(checks, " "))
	add("BASELINE", first.Baseline.Selector)
	add("CANDIDATE", first.Candidate.Selector)
	add("SPLIT", format.Split(first.Split))
	add("ARM", first.Arm)
	add("RESULTS", names...)
	return environ
}

// rollBack starts the command at the first look that says ROLL BACK. It is given the look's other events, since the
// message of a ROLL BACK for which nothing is run has to say so.
func (a *alerts) rollBack(look alert.Look, live bool, others []alert.Event) []alert.Event {
	c, announced := a.command, slices.ContainsFunc(others, alert.Event.IsNewRollBack)
	harmed := slices.DeleteFunc(slices.Clone(look.Report.Results), func(r model.Result) bool {
		return r.Verdict.State != model.Worse
	})
	var skipped string
	switch {
	case len(harmed) == 0:
		if c.ranEarlier && !c.spent && c.rollBackIsOver(look) {
			c.ranEarlier = false
			a.rememberCommand("")
		}
		return nil
	case !live || !look.Report.Source.Kind.IsRemote():
		skipped = "is not run for a demo, a recording or a time that is past"
	case c.spent:
		skipped = "has run once, and is not run again until jitdash watch is restarted"
	case c.ranEarlier:
		c.spent, announced = true, true
		skipped = "ran for this ROLL BACK before the restart, and is not run again"
	default:
		a.rememberCommand(c.key)
		return []alert.Event{c.start(look, harmed).At(look)}
	}
	if !announced {
		return nil
	}
	return []alert.Event{commandEvent(alert.Skipped, skipped).At(look)}
}

// rollBackIsOver reports whether a look without a ROLL BACK shows that the one from before the restart has ended.
func (c *rollbackCommand) rollBackIsOver(look alert.Look) bool {
	switch look.Report.State() {
	case model.Unknown:
		return false
	case model.Undecided: // the gap that the restart left in the data can cause this for a while
		return look.Time.Sub(c.armed) > settlingSteps*look.Report.Results[0].Step()
	}
	return true
}

// commandEnd returns the event of the command's end, once. It waits for that end only if told to.
func (a *alerts) commandEnd(wait bool) []alert.Event {
	c := a.command
	if c == nil || c.running == nil || !wait && len(c.running) == 0 {
		return nil
	}
	e := <-c.running
	c.running = nil
	if e.Outcome != alert.Succeeded {
		a.rememberCommand("") // so that a restart tries again
	}
	a.latest.Time = time.Now()
	return []alert.Event{e.At(a.latest)}
}
