package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. One may import only those in an earlier row.
var layers = [][]string{
	{"internal/jsontree", "internal/nearest", "internal/origin", "internal/prose", "internal/naming", "internal/parallel", "internal/shell", "internal/visible", "internal/expand"},
	{"internal/textfile", "internal/schema", "internal/secret", "internal/paramheader", "internal/bigjson"},
	{"skillspec", "internal/jq", "internal/configtext", "internal/login"},
	{"internal/provider", "internal/agents", "internal/derived", "internal/exchange", "internal/search", "internal/localtool", "internal/reload", "internal/definition"},
	{"internal/supervise", "internal/configedit", "internal/daemon", "internal/mcpclient", "internal/mcptest", "internal/mcpserver", "internal/rest", "internal/selector", "internal/results"},
	{"internal/gateway", "internal/config", "internal/detail"},
	{"internal/sandbox", "internal/policy", "internal/door", "internal/redisstore", "openapi2mcp", "mcp2skill", "internal/searchmode", "skillspec/lint"},
	{"internal/trace", "internal/audit", "internal/install", "internal/ownskill", "internal/source", "internal/drift", "internal/report"},
	{"internal/ui"},
	{"internal/cli", "internal/corpus", "internal/bench"},
	{"cmd/skillet", "examples/agent"},
}

func TestImportsPointDownward(t *testing.T) {
	const module = "github.com/skillet/skillet/"
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	layerOf := func(name string) int {
		return slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, name) })
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		importer := strings.TrimPrefix(paths[0], module)
		if layerOf(importer) < 0 {
			t.Errorf("%s has no layer", importer)
			continue
		}
		for _, path := range paths[1:] {
			if imported, ours := strings.CutPrefix(path, module); ours && layerOf(imported) >= layerOf(importer) {
				t.Errorf("%s imports %s, which is not below it", importer, imported)
			}
		}
	}
}
