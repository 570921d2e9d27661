// Package lint finds what in a tool, a set of tools or a skill would break or mislead an agent.
package lint

import (
	"context"

	"github.com/skillet/skillet/internal/provider"
	"github.com/skillet/skillet/skillspec"
)

// A Rule is one kind of finding.
type Rule struct {
	ID              string
	Severity        skillspec.Severity
	Reason, Example string
	OptIn           bool
	Max             int
}

// Rules returns every rule.
func Rules() []Rule {
	return []Rule{{ID: "name-collision", Severity: skillspec.Error, Reason: "Providers refuse two tools of one name.", Example: "Two operations have the operationId getOrder."}}
}

// Targets returns the names of the providers and clients whose limits are known.
func Targets() (names []string) {
	for _, limits := range provider.Table() {
		names = append(names, limits.Name)
	}
	return names
}

// A Subject is one source to be checked.
type Subject struct {
	Name     string
	Tools    skillspec.Toolset
	Findings []skillspec.Finding
	Folder   string
	Config   string
	File     string
	Line     int
}

// A Setting changes one rule.
type Setting struct {
	Severity skillspec.Severity
	Off, On  bool
	Max      int
}

// Options say what to check for.
type Options struct {
	Targets  []string
	Rules    map[string]Setting
	Searched bool
}

// Check returns the findings.
func Check(ctx context.Context, subjects []Subject, options Options) (findings []skillspec.Finding, err error) {
	for _, subject := range subjects {
		findings = append(findings, subject.Findings...)
	}
	return findings, nil
}

// Fix returns an Overlay.
func Fix(ctx context.Context, subject Subject, findings []skillspec.Finding) (overlay []byte, fixed int, err error) {
	return nil, 0, nil
}
