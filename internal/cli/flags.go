package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// arguments checks that a command got the named arguments, and no more unless the last ends in "...".
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return usagef("%s is missing", strings.TrimSuffix(names[len(args)], "..."))
		case len(args) > len(names) && (len(names) == 0 || !strings.HasSuffix(names[len(names)-1], "...")):
			return usagef("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}

// A choice is a flag that takes one of a few words.
type choice struct {
	value *string
	words []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.words, "|") }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.words, ", "))
	}
	*c.value = word
	return nil
}

// choiceFlag adds a flag whose default is the first of its words.
func choiceFlag(command *cobra.Command, value *string, name, usage string, words ...string) {
	*value = words[0]
	command.Flags().Var(choice{value, words}, name, usage)
	// This fails only for a flag that does not exist, or has completions already.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// A duration is a flag that takes a length of time. A bare number counts seconds.
type duration struct{ value *time.Duration }

func (d duration) String() string { return d.value.String() }
func (d duration) Type() string   { return "duration" }

func (d duration) Set(text string) (err error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	if *d.value, err = time.ParseDuration(text); err != nil || *d.value <= 0 {
		return errors.New("it must be a length of time such as 500ms, 30s or 2m")
	}
	return nil
}

func durationFlag(command *cobra.Command, value *time.Duration, name string, usual time.Duration, usage string) {
	*value = usual
	command.Flags().Var(duration{value}, name, usage)
}
