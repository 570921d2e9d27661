package search

import (
	"net/http"
	"slices"
	"strings"

	"github.com/skillet/skillet/internal/naming"
	"github.com/skillet/skillet/skillspec"
)

// A Need is an id in a tool's path, and the tool that yields it.
type Need struct{ Argument, Tool string }

// A collection is a path that lists things, in one source.
type collection struct{ source, shape string }

func collectionAt(tool *skillspec.Summary, path string) collection {
	source, _ := splitName(tool.Name)
	return collection{source, shapeOf(path)}
}

// splitName parts "shop__listOrders" into its source and the tool's own name.
func splitName(name string) (source, own string) {
	if source, own, ok := strings.Cut(name, "__"); ok && own != "" {
		return source, own
	}
	return "", name
}

// shapeOf drops what differs between a collection's path and the start of its members' paths:
// the names of parameters, and a format's extension.
func shapeOf(path string) string {
	var shape strings.Builder
	shape.Grow(len(path))
	for path = strings.TrimSuffix(strings.TrimSuffix(path, "/"), ".json"); path != ""; {
		literal, rest, _ := strings.Cut(path, "{")
		shape.WriteString(literal)
		if rest != "" {
			shape.WriteString("{}")
		}
		_, path, _ = strings.Cut(rest, "}")
	}
	return shape.String()
}

func collections(tools []skillspec.Summary) map[collection]*skillspec.Summary {
	found := map[collection]*skillspec.Summary{}
	for i := range tools {
		if tool := &tools[i]; tool.Method == http.MethodGet && !endsInParameter(tool.Path) {
			if at := collectionAt(tool, tool.Path); found[at] == nil || found[at].Deprecated {
				found[at] = tool
			}
		}
	}
	return found
}

func endsInParameter(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(path, "/"), ".json"), "}")
}

// needs returns at most two of a tool's ids, from the end of its path backwards.
func (x *Index) needs(tool *skillspec.Summary) []Need {
	var needs []Need
	for path := tool.Path; len(needs) < 2; {
		open := strings.LastIndexByte(path, '{')
		if open < 0 {
			break
		}
		parameter, _, _ := strings.Cut(path[open+1:], "}")
		path = path[:open]
		parent := path[:max(0, strings.LastIndexByte(path, '/'))]
		if !isID(parameter, parent[strings.LastIndexByte(parent, '/')+1:]) {
			continue
		}
		if list := x.lister(tool, parent); list != nil && list != tool {
			argument := naming.Argument(parameter)
			if slices.Contains(tool.Arguments, "path_"+argument) {
				argument = "path_" + argument
			}
			needs = append(needs, Need{argument, list.Name})
		}
	}
	return needs
}

// lister returns the tool that lists the collection at path, or nil.
func (x *Index) lister(tool *skillspec.Summary, path string) *skillspec.Summary {
	known, at := x.collections(), collectionAt(tool, path)
	for _, suffix := range []string{"", "s", "/list", "/search"} {
		if list := known[collection{at.source, at.shape + suffix}]; list != nil {
			return list
		}
	}
	// Things are often listed under their owner, and then addressed without it.
	last := at.shape[max(0, strings.LastIndexByte(at.shape, '/')):]
	if len(last) < 2 || strings.Contains(last, "{") {
		return nil
	}
	var best *skillspec.Summary
	for other, list := range known {
		if other.source == at.source && strings.HasSuffix(other.shape, last) && !list.Deprecated &&
			strings.HasPrefix(other.shape, at.shape[:len(at.shape)-len(last)]) && (best == nil || simpler(list, best)) {
			best = list
		}
	}
	return best
}

func simpler(a, b *skillspec.Summary) bool {
	if len(a.Path) != len(b.Path) {
		return len(a.Path) < len(b.Path)
	}
	return a.Name < b.Name
}

// isID reports whether a caller is unlikely to know a parameter's value without asking the API:
// it is called an id, or it is named after its collection, as in /orders/{order}.
func isID(parameter, collection string) bool {
	last := lastWord(parameter)
	return slices.Contains([]string{"id", "sid", "gid", "uid", "uuid", "guid", "pk", "number", "key", "slug", "arn"}, last) ||
		last != "" && last == lastWord(collection) || strings.HasPrefix(parameter, "id")
}

func lastWord(text string) string {
	last := ""
	for last = range words(text) { //nolint:revive // the loop's work is its assignment
	}
	return stem(fold(last))
}
