package rest

import (
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/schema"
)

// A request is what the arguments of one call come to, before any credential is added.
type request struct {
	path    string   // escaped
	query   []string // escaped, to be joined by &
	cookies []pair
	header  http.Header
	body    []byte
}

// build turns valid arguments into a request. Its error is a [*schema.Invalid].
func (o *prepared) build(arguments jsontree.Node) (*request, error) {
	template, query := SplitPath(o.Path)
	r := &request{header: http.Header{}}
	if query != "" {
		r.query = append(r.query, escape(query, keptInQuery+"&=+"))
	}
	segments := map[string]string{}
	for i := range o.Parameters {
		parameter := &o.Parameters[i]
		value := arguments.Get(parameter.Argument())
		if parameter.In == InPath {
			segments[parameter.Name] = parameter.inline(value)
			// Label and matrix styles add a prefix, which would hide what the value itself is.
			if leavesPath(segments[parameter.Name]) || isUndefined(parameter, value) || leavesPath(strictly(plain(value))) {
				return nil, schema.Refuse(parameter.Argument(), `must not be empty, "." or "..", which would address another resource`)
			}
		} else if !isUndefined(parameter, value) {
			if err := r.add(parameter, value); err != nil {
				return nil, err
			}
		}
	}
	r.path = expand(template, segments)
	if o.Body == nil {
		return r, nil
	}
	return r, o.addBody(r, arguments)
}

// isUndefined reports whether a parameter has nothing to send (RFC 6570, section 2.3).
func isUndefined(parameter *Field, value jsontree.Node) bool {
	return value.Kind() <= jsontree.Null || parameter.Style != "" && value.Kind() >= jsontree.Array && value.Len() == 0
}

// SplitPath parts a path template from the query that some documents write into it.
// A fragment, which only keeps two operations on one path apart, is dropped.
func SplitPath(template string) (path, query string) {
	template, _, _ = strings.Cut(template, "#")
	path, query, _ = strings.Cut(template, "?")
	if path != "" && path[0] != '/' {
		path = "/" + path
	}
	return path, query
}

// leavesPath reports whether an escaped path value is empty or holds a dot segment (RFC 3986, section 5.2.4).
func leavesPath(value string) bool {
	for segment := range strings.SplitSeq(strings.ReplaceAll(strings.ToLower(value), "%2e", "."), "/") {
		if segment == "." || segment == ".." {
			return true
		}
	}
	return strings.Trim(value, "/") == ""
}

func expand(template string, segments map[string]string) string {
	var path strings.Builder
	for {
		literal, after, _ := strings.Cut(template, "{")
		name, after, closed := strings.Cut(after, "}")
		if !closed {
			return path.String() + escape(template, keptInPath)
		}
		value := segments[name]
		if strings.HasSuffix(literal, "/") { // A value that is itself a path may bring its own slash.
			value = strings.TrimPrefix(value, "/")
		}
		path.WriteString(escape(literal, keptInPath) + value)
		template = after
	}
}

func (r *request) add(f *Field, value jsontree.Node) error {
	switch f.In {
	case InQuery:
		r.addQuery(join(f.pairs(value, strictly, f.escaper()), "&"))
	case InQueryString:
		if EncodingOf(f.MediaType) != Form || value.Kind() != jsontree.Object {
			r.addQuery(strictly(f.content(value)))
			break
		}
		form, err := (&Body{}).form(value)
		r.addQuery(form)
		return err
	case InHeader:
		text := f.inline(value)
		if !httpguts.ValidHeaderFieldValue(text) {
			return schema.Refuse(f.Argument(), "is sent as a header, so it must not hold line breaks or control characters")
		}
		r.header.Set(f.Name, text)
	case InCookie:
		for _, cookie := range f.pairs(value, func(name string) string { return escape(name, "!#$&'*+^`|") }, f.escaper()) {
			if strings.Contains(cookie.value, ";") || !httpguts.ValidHeaderFieldValue(cookie.value) {
				return schema.Refuse(f.Argument(), "is sent as a cookie, so it must not hold semicolons or control characters")
			}
			r.cookies = append(r.cookies, cookie)
		}
	}
	return nil
}

func (r *request) addQuery(text string) {
	if text != "" {
		r.query = append(r.query, text)
	}
}
