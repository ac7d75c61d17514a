package cli

import (
	"context"
	"fmt"
	"os/exec"

	"github.com/spf13/cobra"

	"jitdash/ruby"
)

func (p *program) probeCommand() *cobra.Command {
	var install bool
	cmd := &cobra.Command{
		Use:   "probe",
		Short: "Add the Ruby code that exports timings, memory, crashes and JIT statistics",
		Long: "Gives a Rails or Rack application a metrics page for jitdash. With no flag, prints the probe as one file.\n" +
			"Set one secret as JITDASH_TOKEN for the application and for jitdash.",
		Example: "  jitdash probe --install\n  jitdash probe > jitdash_probe.rb",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if install {
				return p.installProbe(cmd.Context())
			}
			_, err := fmt.Fprint(p.Out, ruby.Probe)
			return err
		},
	}
	cmd.Flags().BoolVar(&install, "install", false, "install or upgrade the probe in the application in this folder")
	return cmd
}

var loadingTheProbe = map[ruby.Installed]string{
	ruby.WroteNew:     "Wrote " + ruby.Initializer + ", which loads it and shows the settings.",
	ruby.KeptSettings: "Left " + ruby.Initializer + " as it was.",
	ruby.ReplacedOneFile: "Rewrote " + ruby.Initializer + " to load it, with the settings that were at its end.\n" +
		"The old file is now " + ruby.OldInitializer + ". Delete it, unless you had edited the probe's code.",
	ruby.ForRack: "Load it in config.ru, above `run`:\n\n" +
		"  require_relative \"" + ruby.VendorFolder + "/jitdash_probe\"\n  use JitdashProbe::Middleware",
}

func (p *program) installProbe(ctx context.Context) error {
	did, err := ruby.Install(".")
	if err != nil {
		return err
	}
	fmt.Fprintf(p.Out, "Installed the probe in %s.\n%s\n\n", ruby.VendorFolder, loadingTheProbe[did])
	if exec.CommandContext(ctx, "git", "check-ignore", "--quiet", ruby.VendorFolder+"/jitdash_probe.rb").Run() == nil {
		fmt.Fprintf(p.Out, "Git ignores these files, and the application cannot boot without them: git add --force %s\n\n",
			ruby.VendorFolder)
	}
	_, err = fmt.Fprint(p.Out, "Next, set one secret as JITDASH_TOKEN for the application and in your shell.\n"+
		"Deploy, and run: jitdash HOST:PORT/metrics\n")
	return err
}
