package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"gopkg.in/yaml.v3"

	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/textfile"
)

var (
	tomlTable = regexp.MustCompile(`(?m)^[ \t]*(\[[ \t]*)?"?mcp_servers"?[ \t]*[.\]=]`)

	// A password that starts with * is taken for an alias, and the parser would repeat it.
	aliasName = regexp.MustCompile(`unknown anchor '.*' referenced`)
)

// parseDocument reads JSON with or without comments, YAML or TOML.
func parseDocument(path string, text []byte) (jsontree.Node, error) {
	if strings.EqualFold(filepath.Ext(path), ".toml") || bytes.Contains(text, []byte("mcp_servers")) && tomlTable.Match(text) {
		return parseTOML(path, text)
	}
	document, err := textfile.Parse(path, text, "")
	switch {
	case err != nil && aliasName.MatchString(err.Error()):
		return document, fmt.Errorf("%s: invalid YAML: an alias has no anchor; put quotes around text that starts with *", path)
	case err != nil || isAPI(document) || json.Valid(text):
		return document, err
	}
	return textfile.Parse(path, keepSpelling(text), "")
}

// keepSpelling quotes the numbers and booleans of YAML that JSON would spell
// differently, since 0x1F, +1 and True must reach a server as they were typed.
func keepSpelling(text []byte) []byte {
	var root yaml.Node
	if yaml.Unmarshal(text, &root) != nil {
		return text
	}
	lines := strings.SplitAfter(string(text), "\n")
	var visit func(*yaml.Node)
	visit = func(node *yaml.Node) {
		for _, child := range slices.Backward(node.Content) { // From the end, so that columns stay true.
			visit(child)
		}
		if node.Style != 0 || node.Line > len(lines) || !slices.Contains([]string{"!!int", "!!float", "!!bool"}, node.Tag) || json.Valid([]byte(node.Value)) {
			return
		}
		line := []rune(lines[node.Line-1])
		column := min(node.Column-1, len(line))
		if rest, found := strings.CutPrefix(string(line[column:]), node.Value); found {
			lines[node.Line-1] = string(line[:column]) + `"` + node.Value + `"` + rest
		}
	}
	visit(&root)
	return []byte(strings.Join(lines, ""))
}

// parseTOML gives the servers of Codex, the one agent that uses TOML, in their order and on their lines.
func parseTOML(path string, text []byte) (jsontree.Node, error) {
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		return jsontree.Node{}, tomlError(path, text, err)
	}
	const key = "mcp_servers"
	servers, ok := values[key].(map[string]any)
	if !ok && values[key] != nil {
		return jsontree.Node{}, fmt.Errorf("%s: write each server as a table, [%s.NAME]", path, key)
	} else if !ok {
		return jsontree.ParseFile(path, []byte("{}"))
	}
	out := jsontree.LineWriter{Out: []byte(`{"` + key + `":{`)}
	line, counted := 1, 0
	tomlKeys(text, func(names []string, offset int) {
		if len(names) < 2 || names[0] != key || servers[names[1]] == nil {
			return
		}
		line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
		entry, _ := json.Marshal(servers[names[1]]) // It fails on nan and inf, which costs that entry.
		out.Out = jsontree.AppendName(out.Out, names[1])
		out.MoveTo(line)
		out.Out = append(out.Out, cmp.Or(string(entry), "null")...)
		delete(servers, names[1])
	})
	return jsontree.ParseFile(path, append(out.Out, "}}"...))
}

// quotation matches where the TOML parser's messages start to repeat the input.
var quotation = regexp.MustCompile(`(: strconv\.| ?["'\x60]).*`)

func tomlError(path string, text []byte, err error) error {
	cause := quotation.ReplaceAllString(strings.TrimPrefix(err.Error(), "toml: "), "")
	if decoding, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decoding.Position()
		path = fmt.Sprintf("%s:%d", path, line)
		switch {
		case bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")):
			cause = "remove the Markdown fence around it"
		case strings.HasSuffix(cause, "U+00C2") && bytes.ContainsRune(text, '\u00a0'): // The parser names the first byte.
			cause = "replace the no-break space with a plain one"
		}
	}
	return fmt.Errorf("%s: invalid TOML: %s", path, cause)
}

// tomlKeys visits the full name of each table and value of a valid text, in order.
func tomlKeys(text []byte, visit func(names []string, offset int)) {
	var walk func(names []string, node *unstable.Node) []string
	walk = func(names []string, node *unstable.Node) []string {
		offset := 0
		for key := node.Key(); key.Next(); {
			names, offset = append(slices.Clip(names), string(key.Node().Data)), int(key.Node().Raw.Offset)
		}
		visit(names, offset)
		if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
			for member := node.Value().Children(); member.Next(); {
				walk(names, member.Node())
			}
		}
		return names
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			walk(table, node)
		} else {
			table = walk(nil, node)
		}
	}
}
