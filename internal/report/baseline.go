package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/textfile"
	"github.com/skillet/skillet/internal/visible"
	"github.com/skillet/skillet/skillspec"
)

const baselineVersion = "1"

// An identity is what stays of a finding when its line moves, or a count in its message does.
type identity struct {
	Source   string `json:"source"`
	Tool     string `json:"tool,omitempty"`
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
}

// figure matches a number, or a file and a line, which depend on where the command is run.
var figure = regexp.MustCompile(`\S+\.\w+:\d+\b|\b\d+([.,]\d+)*\b`)

func identify(f skillspec.Finding) identity {
	return identity{f.Source, f.Tool, f.Rule, string(f.Severity), figure.ReplaceAllString(f.Message, "#")}
}

// A Baseline counts the findings that are known.
type Baseline map[identity]int

// MarshalBaseline returns the file that records findings: sorted, and one to a line, so that it merges well.
func MarshalBaseline(findings []skillspec.Finding) []byte {
	lines := make([]string, len(findings))
	for i, f := range findings {
		lines[i] = "\n    " + visible.Escape(string(jsontree.Marshal(identify(f))))
	}
	slices.Sort(lines)
	return fmt.Appendf(nil, "{\n  \"version\": %s,\n  \"known\": [%s\n  ]\n}\n", baselineVersion, strings.Join(lines, ","))
}

// ReadBaseline reads what [MarshalBaseline] wrote.
func ReadBaseline(path string) (Baseline, error) {
	root, err := textfile.Load(path)
	if err != nil {
		return nil, err
	}
	if root.Get("known").Kind() != jsontree.Array {
		return nil, fmt.Errorf(`%s: not a baseline: it has no list "known"`, path)
	} else if version := root.Get("version").Text(); version != baselineVersion {
		return nil, fmt.Errorf("%s: the baseline has version %.20s, and this skillet reads version %s", path, cmp.Or(version, "none"), baselineVersion)
	}
	known := Baseline{}
	for _, entry := range root.Get("known").Items() {
		text := func(key string) string { return entry.Get(key).Text() }
		known[identity{text("source"), text("tool"), text("rule"), text("severity"), text("message")}]++
	}
	return known, nil
}

// New returns the findings that are not known, and counts the known ones that were not found.
func (b Baseline) New(findings []skillspec.Finding) (fresh []skillspec.Finding, gone int) {
	met := Baseline{}
	for _, f := range findings {
		id := identify(f)
		if met[id]++; met[id] > b[id] {
			fresh = append(fresh, f)
		}
	}
	for id, count := range b {
		gone += max(count-met[id], 0)
	}
	return fresh, gone
}
