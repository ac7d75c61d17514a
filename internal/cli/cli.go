// Package cli holds the commands and their flags, and wires the other packages together.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"jitdash/internal/config"
	"jitdash/internal/format"
)

// version is set by the release build.
var version string

// Streams are the program's surroundings.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	Environ  []string
}

func (s Streams) getenv(name string) string {
	for _, entry := range slices.Backward(s.Environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// The exit codes besides 0.
const (
	exitWorse     = 1
	exitCannotRun = 2
	exitNoVerdict = 3
)

// exit ends a command that has said all it has to say.
type exit int

func (e exit) Error() string { return fmt.Sprint("exit status ", int(e)) }

// program is one run of jitdash.
type program struct {
	Streams
	flags      config.Settings
	configPath string
	experiment string
	seed       uint64
	webhook    string

	duration    config.Duration // for which to scrape pages first
	brief       bool            // a few quick scrapes of pages will do
	closeSource func() error
	saying      sync.Mutex // the webhook reports its failures from a goroutine of its own
}

// Run runs jitdash with the arguments after its name, and returns the exit code.
func Run(ctx context.Context, args []string, streams Streams) int {
	p := &program{Streams: streams}
	root := p.dashboardCommand()
	root.Version, root.SilenceErrors, root.SilenceUsage, root.DisableAutoGenTag = buildVersion(), true, true, true
	root.SetVersionTemplate("jitdash {{.Version}}\n")
	root.SetArgs(append([]string{}, args...))
	root.SetOut(p.Out)
	root.SetErr(p.Err)
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(p.reportCommand(), p.checkCommand(), p.watchCommand(), p.doctorCommand(), p.recordCommand())
	root.AddCommand(p.labCommand(), p.tuneCommand(), p.probeCommand(), versionCommand(), manCommand(root))
	err := checkMissingValues(root, args)
	if err == nil {
		err = root.ExecuteContext(ctx)
	}
	if !p.finishRecording() && err == nil {
		return exitCannotRun
	}
	if code, ok := errors.AsType[exit](err); ok {
		return int(code)
	}
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	p.complain(err)
	return exitCannotRun
}

// finishRecording closes the source, and reports whether all that --record was asked to save is where it should be.
func (p *program) finishRecording() bool {
	if p.closeSource == nil {
		return true
	}
	err := p.closeSource()
	if err != nil {
		p.complain(err)
	}
	return err == nil
}

func (p *program) complain(err error) {
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		lines[i] = format.Plain(line)
	}
	p.say(strings.Join(lines, "\n"))
}

// say writes a message to standard error.
func (p *program) say(text string) {
	p.saying.Lock()
	defer p.saying.Unlock()
	fmt.Fprintln(p.Err, "jitdash: "+text)
}

func buildVersion() string {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", strings.Trim(name, "()"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: noArgs,
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "jitdash", buildVersion()) },
	}
}

func manCommand(root *cobra.Command) *cobra.Command {
	return &cobra.Command{
		Use: "man", Short: "Print the manual page", Hidden: true, Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// One page for all: the commands are listed, and their own pages not referred to.
			page := &cobra.Command{Use: root.Use, Short: root.Short, Long: root.Long, Example: root.Example}
			page.DisableAutoGenTag = true
			page.Flags().AddFlagSet(root.Flags())
			for _, sub := range root.Commands() {
				if sub.IsAvailableCommand() && sub.Name() != "completion" {
					page.Long += fmt.Sprintf("\n\n**jitdash %s**: %s. %s", sub.Use, sub.Short, sub.Long)
				}
			}
			header := doc.GenManHeader{Title: "JITDASH", Section: "1", Source: "jitdash " + version, Manual: "User commands"}
			return doc.GenMan(page, &header, cmd.OutOrStdout())
		},
	}
}
