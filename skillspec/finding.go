package skillspec

import (
	"fmt"
	"strings"
)

// Severity says how much a [Finding] matters.
type Severity string

// The severities, from worst to mildest.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// A Finding is something wrong with a source, or worth knowing about it.
type Finding struct {
	// Rule is a stable identifier of the kind of finding.
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`

	// Message names the offender and the correction.
	Message string `json:"message"`

	// The rest say where, as far as that is known. Lines count from 1.
	Source string `json:"source,omitempty"`
	Tool   string `json:"tool,omitempty"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// String returns the finding in the form that editors recognise: "file:line: severity: message".
func (f Finding) String() string {
	var text strings.Builder
	switch {
	case f.File != "" && f.Line > 0:
		fmt.Fprintf(&text, "%s:%d: ", f.File, f.Line)
	case f.File != "":
		fmt.Fprintf(&text, "%s: ", f.File)
	case f.Source != "":
		fmt.Fprintf(&text, "%s: ", f.Source)
	}
	fmt.Fprintf(&text, "%s: ", f.Severity)
	if f.Tool != "" {
		fmt.Fprintf(&text, "%s: ", f.Tool)
	}
	return text.String() + f.Message
}
