package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillet/skillet/internal/config"
	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/nearest"
	"github.com/skillet/skillet/internal/selector"
	"github.com/skillet/skillet/internal/textfile"
	"github.com/skillet/skillet/skillspec"
	"github.com/skillet/skillet/skillspec/lint"
)

// lintSettings are the lint key of a skillet.yaml.
type lintSettings struct {
	lint.Options
	suppressions []suppression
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

// unknownName returns nil for a name that is known.
func unknownName(kind, name string, known []string) error {
	if slices.Contains(known, name) {
		return nil
	} else if hint := nearest.Hint(name, known); hint != "" {
		return fmt.Errorf("unknown %s %.60q%s", kind, name, hint)
	}
	return fmt.Errorf("unknown %s %.60q; choose from %s", kind, name, strings.Join(known, ", "))
}

// placed puts a node's file and line before an error, if there is one.
func placed(node jsontree.Node, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s:%d: %w", node.File(), node.Line(), err)
}

func placedf(node jsontree.Node, format string, args ...any) error {
	return placed(node, fmt.Errorf(format, args...))
}

// readMapping visits the members that have a value. Given keys, it admits no others.
func readMapping(node jsontree.Node, keys []string, visit func(key string, value jsontree.Node) error) error {
	if node.Kind() != jsontree.Object && node.Kind() > jsontree.Null {
		return placedf(node, `expected a mapping of "key: value"`)
	}
	lines := map[string]int{}
	for key, value := range node.Members() {
		if err := unknownName("key", key, keys); keys != nil && err != nil {
			return placed(value, err)
		} else if lines[key] > 0 {
			return placedf(value, "%q is already set on line %d", key, lines[key])
		}
		if lines[key] = value.Line(); value.Kind() != jsontree.Null {
			if err := visit(key, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// readList visits each item, and takes a lone value for a list of one.
func readList(node jsontree.Node, visit func(jsontree.Node) error) error {
	if node.Kind() != jsontree.Array {
		return visit(node)
	}
	for _, item := range node.Items() {
		if err := visit(item); err != nil {
			return err
		}
	}
	return nil
}

func readLintSettings(node jsontree.Node) (*lintSettings, error) {
	s := &lintSettings{Options: lint.Options{Rules: map[string]lint.Setting{}}}
	return s, readMapping(node, []string{"rules", "targets", "suppress"}, func(key string, value jsontree.Node) error {
		switch key {
		case "rules":
			return readMapping(value, nil, s.readRule)
		case "suppress":
			return readList(value, s.readSuppression)
		}
		return readList(value, func(target jsontree.Node) error {
			s.Targets = append(s.Targets, target.Text())
			return placed(target, unknownName("target", target.Text(), lint.Targets()))
		})
	})
}

func (s *lintSettings) readRule(id string, node jsontree.Node) error {
	rule, err := findRule(lint.Rules(), id)
	if err != nil {
		return placed(node, err)
	}
	read := func(key string, value jsontree.Node) (err error) {
		setting, word := s.Rules[id], strings.ToLower(value.Text())
		switch {
		case key == "max" && rule.Max == 0:
			return placedf(value, "the rule %s has no threshold", id)
		case key == "max":
			if setting.Max, err = strconv.Atoi(word); err != nil || setting.Max < 1 {
				return placedf(value, `"max" must be a whole number above zero`)
			}
			setting.On = true
		case word == "off" || word == "false":
			setting.Off = true
		case word == "on" || word == "true":
			setting.On = true
		default:
			setting.Severity, err = skillspec.Severity(word), unknownName("severity", word, []string{"error", "warning", "info", "on", "off"})
		}
		s.Rules[id] = setting
		return placed(value, err)
	}
	if node.IsScalar() {
		return read("severity", node)
	}
	return readMapping(node, []string{"severity", "max"}, read)
}

func (s *lintSettings) readSuppression(node jsontree.Node) error {
	entry := suppression{rule: node.Get("rule").Text(), source: node.Get("source").Text(), at: node}
	err := readMapping(node, []string{"rule", "match", "source", "reason"}, func(key string, value jsontree.Node) error {
		switch {
		case key == "match":
			return readList(value, func(item jsontree.Node) error {
				parsed, err := selector.Parse(item.Text())
				if !item.IsScalar() {
					return placedf(item, `"match" takes selectors such as "get*" or "tag:orders", with no space after the colon`)
				}
				entry.match = append(entry.match, parsed)
				return placed(item, err)
			})
		case !value.IsScalar():
			return placedf(value, "%q must be text", key)
		case key == "rule":
			_, err := findRule(lint.Rules(), entry.rule)
			return placed(value, err)
		}
		return nil
	})
	if err == nil && (entry.rule == "" || strings.TrimSpace(node.Get("reason").Text()) == "") {
		return placedf(node, `a suppression needs a "rule" and a "reason"`)
	}
	s.suppressions = append(s.suppressions, entry)
	return err
}
