package mcpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/skillet/skillet/skillspec"
)

// A catalog is the usable part of a list of tools.
type catalog struct {
	summaries []skillspec.Summary
	byName    map[string]*listedTool
	findings  []skillspec.Finding
}

type listedTool struct {
	skillspec.Tool
	mirrored bool // some of its arguments may be repeated in HTTP headers
}

func newCatalog(entries []json.RawMessage) *catalog {
	c := &catalog{summaries: make([]skillspec.Summary, 0, len(entries)), byName: make(map[string]*listedTool, len(entries))}
	for i, entry := range entries {
		tool := &listedTool{mirrored: bytes.Contains(entry, []byte("x-mcp-header"))}
		switch err := tool.UnmarshalJSON(entry); {
		case err != nil:
			c.findings = append(c.findings, skillspec.Finding{
				Rule: "tool-malformed", Severity: skillspec.Error,
				Message: fmt.Sprintf("entry %d of the list of tools was dropped: %v", i+1, err),
			})
		case c.byName[tool.Name] != nil:
			c.findings = append(c.findings, skillspec.Finding{
				Rule: "name-collision", Severity: skillspec.Error, Tool: tool.Name,
				Message: fmt.Sprintf("entry %d of the list of tools was dropped, since an earlier one has its name; give each tool its own", i+1),
			})
		default:
			c.byName[tool.Name], c.summaries = tool, append(c.summaries, tool.Summary())
		}
	}
	return c
}

// Tools summarises the server's tools. It returns the same slice until the list changes.
func (s *Session) Tools(ctx context.Context) ([]skillspec.Summary, error) {
	known, err := s.current(ctx, &s.tools)
	if err != nil {
		return nil, err
	}
	return known.catalog.summaries, nil
}

// Describe returns one tool as the server lists it.
func (s *Session) Describe(ctx context.Context, name string) (*skillspec.Tool, error) {
	known, err := s.current(ctx, &s.tools)
	if err != nil {
		return nil, err
	}
	listed := known.catalog.byName[name]
	if listed == nil {
		return nil, skillspec.UnknownTool(name, known.catalog.summaries)
	}
	tool := listed.Tool
	tool.InputSchema, tool.OutputSchema, tool.Annotations = bytes.Clone(tool.InputSchema), bytes.Clone(tool.OutputSchema), bytes.Clone(tool.Annotations)
	return &tool, nil
}

// knownTool looks a tool up without regard to the list's age, or returns nil.
func (s *Session) knownTool(ctx context.Context, name string) *listedTool {
	known := s.tools.latest.Load()
	if known == nil || known.notices != s.tools.notices.Load() {
		known, _ = s.current(ctx, &s.tools) // The call may work though the list does not.
	}
	if known == nil {
		return nil
	}
	return known.catalog.byName[name]
}

// Findings reports the noise on the server's stdout so far, and what was dropped from the latest list of tools.
func (s *Session) Findings() []skillspec.Finding {
	s.mu.Lock()
	findings := s.noise.findings()
	s.mu.Unlock()
	if known := s.tools.latest.Load(); known != nil {
		findings = append(findings, known.catalog.findings...)
	}
	return findings
}
