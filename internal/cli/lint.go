package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillet/skillet/internal/config"
	"github.com/skillet/skillet/internal/drift"
	"github.com/skillet/skillet/internal/jsontree"
	reports "github.com/skillet/skillet/internal/report"
	"github.com/skillet/skillet/internal/searchmode"
	"github.com/skillet/skillet/internal/shell"
	"github.com/skillet/skillet/internal/textfile"
	"github.com/skillet/skillet/skillspec"
	"github.com/skillet/skillet/skillspec/lint"
)

const (
	projectConfig = "skillet.yaml"

	ruleUnreadable = "source-unreadable"
	ruleUnused     = "suppression-unused"
)

// runRules adds the rules about a run itself, which no setting changes.
func runRules() []lint.Rule {
	return append(lint.Rules(),
		lint.Rule{ID: ruleUnreadable, Severity: skillspec.Error, Reason: "A source that cannot be read or reached has not been checked.", Example: "A server of a config exits at once."},
		lint.Rule{ID: ruleUnused, Severity: skillspec.Warning, Reason: "A suppression that hides nothing is mistyped, or will hide a fault that nobody has seen.", Example: "Its tool was renamed."},
	)
}

type lintCommand struct {
	source                   sourceFlags
	output                   findingFlags
	targets, enable, disable []string
	maxDepth                 int
	mode, explain, config    string
	baseline, writeBaseline  string
	fix                      string
}

func newLint() *cobra.Command {
	var c lintCommand
	command := &cobra.Command{
		Use:   "lint [SOURCE...]",
		Short: "Find what would break or mislead an agent",
		Long:  "Check sources, alone or together. With none, check the servers of ./skillet.yaml. A skill's server is never started." + sourceHelp,
		Example: `  skillet lint openapi.yaml
  skillet lint .mcp.json .agents/skills --format github
  skillet lint --explain schema-depth`,
		RunE: c.run,
	}
	c.source.register(command)
	c.output.register(command)
	flags := command.Flags()
	flags.StringSliceVar(&c.targets, "target", nil, "check the limits of this provider or client, by `NAME` (default: the common ones)")
	flags.IntVar(&c.maxDepth, "max-depth", 0, "warn of arguments nested deeper than `N`")
	flags.StringSliceVar(&c.enable, "enable", nil, "turn on the rule with this `ID`")
	flags.StringSliceVar(&c.disable, "disable", nil, "turn off the rule with this `ID`")
	choiceFlag(command, &c.mode, "mode", "how the tools will be served; behind search, their number and size cost nothing",
		string(searchmode.Direct), string(searchmode.Search), string(searchmode.Auto))
	flags.StringVar(&c.explain, "explain", "", "say what the rule with this `ID` finds, and why")
	flags.StringVar(&c.config, "config", "", "take settings from the lint key of this `FILE` (default: a source's, or ./skillet.yaml)")
	flags.StringVar(&c.baseline, "baseline", "", "report only findings that are not in this `FILE`")
	flags.StringVar(&c.writeBaseline, "write-baseline", "", "record the findings in `FILE`, for --baseline")
	flags.StringVar(&c.fix, "fix", "", "write a document's mechanical fixes to `FILE`, as an Overlay")
	command.MarkFlagsMutuallyExclusive("baseline", "write-baseline")
	return command
}

func (c *lintCommand) run(command *cobra.Command, args []string) error {
	if c.explain != "" {
		return explainRule(command, c.explain)
	}
	named, err := allSources(command, args)
	if _, absent := os.Stat(projectConfig); err != nil && absent != nil {
		return usagef("SOURCE is missing, and there is no %s here", projectConfig)
	} else if err != nil {
		named.locations = []string{projectConfig}
	}
	options, err := c.source.options(command)
	if err != nil {
		return err
	} else if options.Name != "" && len(named.each()) > 1 {
		return usagef("--name needs one source")
	}

	var sources lintSources
	defer sources.close()
	sources.open(command, &c.source, named)
	settings, err := c.settings(command, &sources)
	if err != nil {
		return cmp.Or(errors.Join(sources.failures...), err)
	}
	done := showProgress(command.ErrOrStderr(), "Listing tools")
	sources.read(command.Context(), options.Filter)
	done()
	switch {
	case command.Context().Err() != nil:
		return command.Context().Err()
	case len(sources.subjects) == 0 && len(sources.failures) == 1:
		return sources.failures[0]
	case len(sources.subjects) == 0 && len(sources.failures) == 0 && len(args) == 0:
		return usagef("SOURCE is missing, and %s has no servers", projectConfig)
	}

	r, err := c.check(command, &sources, settings)
	if err != nil {
		return err
	}
	err = c.output.finish(command, r)
	if _, said := errors.AsType[exitStatus](err); (said || err == nil) && len(sources.failures) > 0 {
		return sources.exit()
	}
	return err
}

func explainRule(command *cobra.Command, id string) error {
	rule, err := findRule(slices.Concat(runRules(), drift.Rules()), id)
	if err != nil {
		return usageError{err}
	}
	kind := string(rule.Severity)
	if rule.Max > 0 {
		kind += fmt.Sprint(", max ", rule.Max)
	}
	if rule.OptIn {
		kind += ", off unless enabled"
	}
	_, err = fmt.Fprintf(command.OutOrStdout(), "%s (%s)\n\n%s\n\nExample: %s\n", rule.ID, kind, rule.Reason, rule.Example)
	return err
}

// settings reads those of the config, and lays the command line over them.
func (c *lintCommand) settings(command *cobra.Command, sources *lintSources) (*lintSettings, error) {
	node, err := c.settingsNode(sources)
	if err != nil {
		return nil, err
	}
	s, err := readLintSettings(node)
	if err != nil {
		return nil, err
	}
	for _, target := range c.targets {
		if s.Targets, err = c.targets, unknownName("target", target, lint.Targets()); err != nil {
			return nil, usageError{err}
		}
	}
	for i, id := range slices.Concat(c.enable, c.disable) {
		if _, err := findRule(lint.Rules(), id); err != nil {
			return nil, usageError{err}
		}
		setting := s.Rules[id]
		setting.On, setting.Off = i < len(c.enable), i >= len(c.enable)
		s.Rules[id] = setting
	}
	if command.Flags().Changed("max-depth") {
		if c.maxDepth < 1 {
			return nil, usagef("--max-depth must be 1 or more")
		}
		setting := s.Rules["schema-depth"]
		setting.Max = c.maxDepth
		s.Rules["schema-depth"] = setting
	}
	return s, nil
}

func (c *lintCommand) settingsNode(sources *lintSources) (found jsontree.Node, err error) {
	for _, set := range sources.sets {
		for _, file := range set.Configs {
			if c.config == "" && found.Exists() && file.Lint.Exists() && found.File() != file.Path {
				return found, usagef("both %s and %s have lint settings; pick one with --config", found.File(), file.Path)
			}
			found = cmp.Or(found, file.Lint)
		}
	}
	if c.config == "" && found.Exists() {
		return found, nil
	}
	path := cmp.Or(c.config, projectConfig)
	text, err := textfile.Read(path)
	if c.config == "" && errors.Is(err, os.ErrNotExist) {
		return found, nil
	} else if err != nil {
		return found, err
	}
	file, err := config.Parse(path, text)
	if err != nil {
		return found, err
	}
	return file.Lint, nil
}

func (c *lintCommand) check(command *cobra.Command, sources *lintSources, settings *lintSettings) (*reports.Report, error) {
	settings.Searched = sources.searched(command.Context(), searchmode.Mode(c.mode))
	all, err := lint.Check(command.Context(), sources.subjects, settings.Options)
	if err != nil {
		return nil, err
	}
	r := &reports.Report{Rules: runRules()}
	for _, set := range sources.sets {
		for _, file := range set.Configs {
			r.Private = append(r.Private, file.Path)
		}
	}
	findings, unused := settings.suppress(all, sources.tools)
	if hidden := len(all) - len(findings); hidden > 0 {
		r.Remarks = append(r.Remarks, fmt.Sprint(hidden, " suppressed"))
	}
	if c.fix != "" {
		if err := c.writeFixes(command, sources, findings); err != nil {
			return nil, err
		}
	}
	if r.Findings, err = c.applyBaseline(command, sources, findings, r); err != nil {
		return nil, err
	}
	for _, entry := range unused {
		if advice := entry.advice(sources.subjects); advice != "" && len(sources.failures) == 0 && !slices.Contains(c.disable, entry.rule) {
			r.Findings = append(r.Findings, skillspec.Finding{
				Rule: ruleUnused, Severity: skillspec.Warning, File: entry.at.File(), Line: entry.at.Line(),
				Message: fmt.Sprintf("this suppression of %s hides nothing; %s", entry.rule, advice),
			})
			r.Private = append(r.Private, entry.at.File())
		}
	}
	r.Findings = append(r.Findings, sources.unreadable...)
	return r, nil
}

func (c *lintCommand) applyBaseline(command *cobra.Command, sources *lintSources, findings []skillspec.Finding, r *reports.Report) ([]skillspec.Finding, error) {
	switch {
	case c.writeBaseline != "" && len(sources.failures) > 0:
		command.PrintErrln("The baseline was not written, since a source could not be read.")
	case c.writeBaseline != "":
		r.Remarks = append(r.Remarks, fmt.Sprint(len(findings), " recorded in ", printable(c.writeBaseline)))
		return nil, replaceOwn(c.writeBaseline, "a baseline", "known", reports.MarshalBaseline(findings))
	case c.baseline != "":
		known, err := reports.ReadBaseline(c.baseline)
		if errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("%w; make it with --write-baseline", err)
		}
		fresh, gone := known.New(findings)
		r.Remarks = append(r.Remarks, fmt.Sprint(len(findings)-len(fresh), " in the baseline"))
		if gone > 0 {
			r.Remarks = append(r.Remarks, fmt.Sprint(gone, " no longer found, which --write-baseline would drop"))
		}
		return fresh, err
	}
	return findings, nil
}

func (c *lintCommand) writeFixes(command *cobra.Command, sources *lintSources, findings []skillspec.Finding) error {
	if len(sources.subjects) != 1 || len(sources.failures) > 0 {
		return usagef("--fix needs one source, an OpenAPI document")
	}
	var order []string
	target, _ := os.Stat(c.fix) // One that does not exist is the same as no other.
	for _, set := range sources.sets {
		for _, s := range set.Sources {
			for _, path := range s.Overlays {
				if given, err := os.Stat(path); err == nil && os.SameFile(given, target) {
					return usagef("--fix would replace the overlay %s, whose changes it does not repeat; give another file", path)
				}
				order = append(order, "--overlay", path)
			}
		}
	}
	overlay, fixed, err := lint.Fix(command.Context(), sources.subjects[0], findings)
	if err != nil {
		return err
	} else if fixed == 0 {
		command.PrintErrln("No finding has a mechanical fix, so nothing was written.")
		return nil
	}
	if err := replaceOwn(c.fix, "an Overlay", "overlay", overlay); err != nil {
		return err
	}
	advice := "Apply it with"
	if len(order) > 0 {
		advice = "It builds on the overlays that were given, so apply it after them:"
	}
	command.PrintErrln(printable(fmt.Sprintf("%s fixes %s. %s %s", c.fix, count(fixed, "finding"), advice, shell.Join(append(order, "--overlay", c.fix)))))
	return nil
}

// replaceOwn writes a file, unless that would destroy one of another kind, which is known by its lack of a key.
func replaceOwn(path, kind, key string, text []byte) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		present, err := textfile.Read(path)
		if root, _ := textfile.Parse(path, present, ""); err != nil || len(bytes.TrimSpace(present)) > 0 && !root.Get(key).Exists() {
			return fmt.Errorf("%s exists and is not %s, so it was left alone", path, kind)
		}
	}
	return textfile.Named(path, os.WriteFile(path, text, 0o666))
}
