package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillet/skillet/internal/audit"
	"github.com/skillet/skillet/internal/config"
	"github.com/skillet/skillet/internal/expand"
	"github.com/skillet/skillet/internal/gateway"
	"github.com/skillet/skillet/internal/nearest"
	"github.com/skillet/skillet/internal/policy"
	"github.com/skillet/skillet/internal/secret"
	"github.com/skillet/skillet/internal/selector"
	"github.com/skillet/skillet/internal/source"
	"github.com/skillet/skillet/internal/trace"
	"github.com/skillet/skillet/skillspec"
)

// A governor puts profiles, policy and the record around sources. Every command that calls tools goes through one.
type governor struct {
	profile, policy, auditDir, tracePath string

	usualAuditDir string // if neither the command line nor a config names one

	trace     *trace.Writer
	recording audit.Options
}

func (g *governor) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&g.profile, "profile", "", "offer only the tools of the config's profile `NAME`")
	choiceFlag(command, &g.policy, "policy", "where no rule of a config decides, careful allows reads, confirms writes and denies the destructive", "open", "careful")
	flags.StringVar(&g.auditDir, "audit", "", "log each call in `DIR`, in place of the config's audit folder")
	flags.StringVar(&g.tracePath, "trace", "", "record protocol messages in `FILE`, for skillet replay")
}

// use opens the sources for as long as work takes, which gets them with their governed tools.
func (g *governor) use(command *cobra.Command, flags *sourceFlags, named sourceArguments, work func(*source.Set, skillspec.Toolset) error) error {
	defer g.close(command)
	set, err := g.open(command, flags, named)
	if err != nil {
		return err
	}
	defer set.Close()
	tools, err := g.govern(set, "")
	if err != nil {
		return err
	}
	return work(set, tools)
}

// open opens the sources under the trace, and then the audit log. The caller must close the governor, and the set if there is one.
func (g *governor) open(command *cobra.Command, flags *sourceFlags, named sourceArguments) (set *source.Set, err error) {
	for _, setting := range os.Environ() {
		if name, value, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "SKILLET_AUTH_") || secret.IsName(name) && name != "PWD" && name != "OLDPWD" {
			g.recording.Secrets = g.recording.Secrets.With(value)
		}
	}
	g.recording.Warn = func(err error) { command.PrintErrln("warning:", printable(err.Error())) }
	if g.tracePath != "" {
		if g.trace, err = trace.Create(g.tracePath, g.recording.Secrets...); err != nil {
			return nil, err
		}
		flags.Trace = g.trace.Message
	}
	if set, err = flags.open(command, named); err != nil {
		return nil, err
	}
	for _, file := range set.Configs {
		for _, token := range file.Door.Tokens {
			g.recording.Secrets = g.recording.Secrets.With(os.Getenv(token.Variable))
			g.trace.Mask(os.Getenv(token.Variable))
		}
		if g.auditDir == "" && err == nil {
			g.auditDir, err = expand.Text(file.Audit.Dir, os.Getenv)
		}
	}
	if g.auditDir = cmp.Or(g.auditDir, g.usualAuditDir); g.auditDir != "" && err == nil {
		g.recording.Log, err = audit.Open(g.auditDir)
	}
	if err != nil {
		set.Close()
		return nil, fmt.Errorf("the audit log: %w", err)
	}
	return set, nil
}

func (g *governor) close(command *cobra.Command) {
	if err := errors.Join(g.trace.Close(), g.recording.Log.Close()); err != nil {
		command.PrintErrln("warning:", printable(err.Error()))
	}
}

// govern returns a set's tools as a caller with the given profile gets them. The command line's profile applies too.
func (g *governor) govern(set *source.Set, profile string) (skillspec.Toolset, error) {
	var tools skillspec.Toolset = set
	var rules []config.Rule
	profiles := map[string]selector.Filter{}
	for _, file := range set.Configs {
		rules = append(rules, file.Policy...)
		maps.Copy(profiles, file.Profiles)
	}
	// A config speaks of <source>__<tool>, even when one of its servers is picked, or renamed by --name.
	if !set.Prefixed && len(set.Configs) > 0 {
		location := set.Sources[0].Location
		prefix := location[strings.LastIndexByte(location, '#')+1:] + gateway.Separator
		for i := range rules {
			rules[i].Match = rules[i].Match.AlsoUnder(prefix)
		}
		for name, filter := range profiles {
			filter.Include, filter.Exclude = filter.Include.AlsoUnder(prefix), filter.Exclude.AlsoUnder(prefix)
			profiles[name] = filter
		}
	}
	for _, name := range []string{g.profile, profile} {
		filter, known := profiles[name]
		if names := slices.Sorted(maps.Keys(profiles)); name != "" && !known {
			return nil, fmt.Errorf("there is no profile %q%s; the config has %d: %s", name, nearest.Hint(name, names), len(names), strings.Join(names, ", "))
		} else if name != "" {
			tools = gateway.Narrow(filter.Apply(tools))
		}
	}
	if g.policy == "careful" {
		rules = append(rules, policy.Careful()...)
	}
	recording := g.recording
	recording.Unfiltered = set.Unfiltered
	return audit.Record(policy.Enforce(tools, rules), recording), nil
}

// idleRules warns of selectors in a policy that match no tool, and so guard nothing.
func idleRules(ctx context.Context, set *source.Set) (lines []string) {
	all, _ := set.Unfiltered.Tools(ctx)
	for _, file := range set.Configs {
		for _, rule := range file.Policy {
			for _, idle := range rule.Match.Idle(all) {
				if text := idle.String(); set.Prefixed && !strings.Contains(text, ":") {
					lines = append(lines, fmt.Sprintf("warning: %s: the policy's %q matches no tool; here tools are called <source>__<tool>%s", file.Path, text, selectorHint(text, all)))
				}
			}
		}
	}
	return lines
}
