package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jitdash/internal/read/source"
	"jitdash/internal/yamlfile"
	"jitdash/model"
)

// A mistyped argument may hold credentials, so the errors here repeat only a flag's name.

var (
	flagName       = regexp.MustCompile(`^[a-zA-Z._-]*`)
	onlyLetters    = regexp.MustCompile(`^[a-zA-Z]+$`)
	hasCredentials = regexp.MustCompile(`^--?header|://[^/]*@|^[\w.-]+:[^\s/]*@`)
)

func explainFlagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		err = unknownFlag(cmd.Flags(), unknown)
	} else if _, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		err = errors.New("a flag is malformed: write --name or --name=value")
	}
	return fmt.Errorf("%w\nSee %s --help", err, cmd.CommandPath())
}

func unknownFlag(flags *pflag.FlagSet, unknown *pflag.NotExistError) error {
	typed := flagName.FindString(unknown.GetSpecifiedName())
	message := "unknown flag: --" + typed
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		message, typed = "unknown flag: -"+typed+"; a flag's name takes two dashes", flagName.FindString(letters)
	} else if flags.Lookup(typed) != nil {
		return fmt.Errorf("--%s needs = or a space before its value, outside any quotes", typed)
	}
	var names []string
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if nearest := yamlfile.Nearest(typed, names); levenshtein.ComputeDistance(typed, nearest) <= len(typed)/3 {
		message += "; the nearest is --" + nearest
	}
	return errors.New(message)
}

// mistypedCommand refuses a first argument that is nearly a command's name, which would be looked up as a host.
func mistypedCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || !onlyLetters.MatchString(args[0]) || source.Kind(args[0]) != model.SourceServer {
		return nil
	}
	word := strings.ToLower(args[0])
	cmd.SuggestionsMinimumDistance = 2
	for _, name := range cmd.SuggestionsFor(word) {
		// A word on its own may well be a host, such as prom, so it has to be closer.
		if len(args) > 1 || levenshtein.ComputeDistance(word, name) <= len(word)/3 {
			return fmt.Errorf("there is no such command: did you mean jitdash %s?\nFor a server of that name, write http://%s",
				name, word)
		}
	}
	return nil
}

// checkMissingValues refuses a flag that would take credentials for its value, as after an unset variable.
func checkMissingValues(root *cobra.Command, args []string) error {
	cmd, _, _ := root.Find(args)
	for i := 1; i < len(args); i++ {
		name, isFlag := strings.CutPrefix(args[i-1], "--")
		f := cmd.Flags().Lookup(name)
		mayHoldThem := name == "header" || name == "on-rollback" && strings.Contains(args[i], " ")
		if isFlag && f != nil && f.NoOptDefVal == "" && !mayHoldThem && hasCredentials.MatchString(args[i]) {
			return fmt.Errorf("--%s needs a value", name)
		}
	}
	return nil
}

func noArgs(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes no SOURCE or other argument", cmd.CommandPath())
	}
	return nil
}
