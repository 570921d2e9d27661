package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/shell"

	"github.com/skillet/skillet/internal/cli"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md, and add new names to testdata/released")

// commands returns parent's descendants that do a job, hidden ones too.
func commands(parent *cobra.Command) (all []*cobra.Command) {
	for _, child := range parent.Commands() {
		if child.HasSubCommands() {
			all = append(all, commands(child)...)
		} else if child.Name() != "help" {
			all = append(all, child)
		}
	}
	return all
}

func TestCommandReference(t *testing.T) {
	const path, marker = "../../docs/commands.md", "<!-- The rest is generated: go test ./cmd/skillet -run Reference -update -->\n"
	page := read(t, path)
	written, _, _ := strings.Cut(page, marker)
	if want := written + marker + reference(); *update {
		check(t, os.WriteFile(path, []byte(want), 0o644))
	} else if page != want {
		t.Error("docs/commands.md is stale; run go test ./cmd/skillet -run Reference -update")
	}
}

// reference describes each command. A flag that three or more of them have is described once, at the end.
func reference() string {
	shown := slices.DeleteFunc(commands(cli.Root()), func(c *cobra.Command) bool { return c.Hidden })
	uses := map[string]int{}
	for _, command := range shown {
		command.Flags().VisitAll(func(f *pflag.Flag) { uses[flagRow(f)]++ })
	}
	const head = "\n| Flag | Meaning |\n|---|---|\n"
	var page strings.Builder
	var sharedRows []string
	for _, command := range shown {
		fmt.Fprintf(&page, "\n## %s\n\n%s.\n\n```\n%s\n```\n", command.CommandPath(), command.Short, strings.TrimSuffix(command.UseLine(), " [flags]"))
		var own, shared []string
		command.Flags().VisitAll(func(f *pflag.Flag) {
			switch row := flagRow(f); {
			case f.Hidden:
			case uses[row] < 3:
				own = append(own, row)
			default:
				shared, sharedRows = append(shared, "`--"+f.Name+"`"), append(sharedRows, row)
			}
		})
		if own != nil {
			page.WriteString(head + strings.Join(own, ""))
		}
		if shared != nil {
			fmt.Fprintf(&page, "\n[Shared flags](#shared-flags): %s.\n", strings.Join(shared, ", "))
		}
	}
	slices.Sort(sharedRows)
	return page.String() + "\n## Shared flags\n" + head + strings.Join(slices.Compact(sharedRows), "")
}

func flagRow(f *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(f)
	name := strings.TrimSpace("--" + f.Name + " " + value)
	if f.Shorthand != "" {
		name += "`, `-" + f.Shorthand
	}
	switch kind := f.Value.Type(); {
	case strings.HasSuffix(kind, "Slice"):
		usage += "; repeat it, or use commas"
	case strings.HasSuffix(kind, "Array"):
		usage += "; may be repeated"
	case !slices.Contains([]string{"", "0", "0s", "false"}, f.DefValue):
		usage += " (default " + f.DefValue + ")"
	}
	return fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(name, "|", `\|`), strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace(usage))
}

func TestHelpExamplesParse(t *testing.T) {
	for _, command := range commands(cli.Root()) {
		for line := range strings.Lines(command.Example) {
			line, _, _ = strings.Cut(strings.TrimSpace(line), "  ") // An explanation may follow.
			line, _, _ = strings.Cut(line, " > ")
			words, err := shell.Fields(line, func(string) string { return "" })
			check(t, err)
			found, rest, err := cli.Root().Find(words[slices.Index(words, "skillet")+1:])
			check(t, err)
			if err := found.ParseFlags(rest); err != nil {
				t.Errorf("%s: %v", line, err)
			} else if err := found.ValidateArgs(found.Flags().Args()); err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
}
