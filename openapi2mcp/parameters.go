package openapi2mcp

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"golang.org/x/net/http/httpguts"

	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/rest"
	"github.com/skillet/skillet/internal/schema"
)

// A parameter is a Parameter Object with its reference followed.
type parameter struct {
	name, in string
	node     jsontree.Node
	written  jsontree.Node // the reference, which may have a description of its own
}

// is compares identities. Swagger 2.0 has one body, whatever it is called.
func (p *parameter) is(in, name string) bool {
	return p.in == in && (p.name == name || in == "body" || in == rest.InHeader && strings.EqualFold(p.name, name))
}

// repeatsToken reports whether the parameter is another place for the bearer token,
// as RFC 6750 (section 2.3) once allowed, and not a token that the operation is about.
func (p *parameter) repeatsToken() bool {
	switch description := p.node.Get("description").Text(); p.name {
	case "token":
		return p.in != rest.InPath && strings.HasPrefix(description, "Authentication token")
	case "access_token", "oauth_token":
		return p.in == rest.InQuery && !p.node.Get("required").True()
	}
	return false
}

// declaredParameters merges those of the path with those of the operation, which override them.
func (o *operation) declaredParameters() ([]parameter, error) {
	var declared []parameter
	for _, list := range []jsontree.Node{o.item.get("parameters"), o.node.Get("parameters")} {
		list, err := o.refs.follow(list)
		if err != nil {
			return nil, err
		}
		for _, written := range list.Items() {
			node, err := o.refs.follow(written)
			if err != nil {
				return nil, err
			}
			p := parameter{node.Get("name").Text(), strings.ToLower(node.Get("in").Text()), node, written}
			if i := slices.IndexFunc(declared, func(other parameter) bool { return other.is(p.in, p.name) }); i >= 0 {
				declared[i] = p
			} else {
				declared = append(declared, p)
			}
		}
	}
	return declared, nil
}

// parameters returns those that the caller supplies, outside the body.
func (o *operation) parameters(declared []parameter, security [][]rest.Requirement) ([]*input, error) {
	inputs := make([]*input, 0, len(declared))
	unfilled := placeholders(o.path)
	for _, p := range declared {
		if p.in == "body" || p.in == "formdata" || o.supplied(&p, security) {
			continue
		}
		in, err := o.readParameter(&p)
		switch {
		case err != nil && p.node.Get("required").True() && p.name != "":
			return nil, &schema.BrokenRef{At: p.node, Err: err}
		case err != nil:
			o.repaired(p.node, "a parameter is ignored: %v", err)
			continue
		case p.in == rest.InPath:
			// {name+} and {+name} are how API Gateway and RFC 6570 let a value hold slashes.
			i := slices.IndexFunc(unfilled, func(name string) bool { return strings.Trim(name, "+*") == strings.Trim(p.name, "+*") })
			if i < 0 {
				o.repaired(p.node, "the path parameter %q is ignored, since %s has no place for it", p.name, o.path)
				continue
			}
			in.Name, in.required = unfilled[i], true
			in.AllowReserved = in.AllowReserved || strings.ContainsAny(unfilled[i], "+*")
			unfilled = slices.Delete(unfilled, i, i+1)
		}
		inputs = append(inputs, in)
	}
	for _, name := range unfilled {
		o.repaired(o.node, "{%s} in %s is taken as a string; declare it as a path parameter", name, o.path)
		field := rest.Field{Name: name, In: rest.InPath, Style: openapi3.SerializationSimple, AllowReserved: strings.ContainsAny(name, "+*")}
		inputs = append(inputs, &input{field, schema.OfType(schema.TypeString), true})
	}
	return inputs, nil
}

// supplied reports whether a parameter's value comes from somewhere other than the caller.
func (o *operation) supplied(p *parameter, security [][]rest.Requirement) bool {
	if p.in == rest.InHeader {
		name := http.CanonicalHeaderKey(p.name)
		// OpenAPI ignores the first three (Parameter Object, "name"), and the rest belong to the connection.
		reserved := []string{"Accept", "Content-Type", "Authorization", "Host", "Content-Length", "Accept-Encoding", "Connection", "Transfer-Encoding"}
		if slices.Contains(reserved, name) || o.options.Header[name] != nil {
			return true
		}
	}
	if _, query := rest.SplitPath(o.path); query != "" && p.in == rest.InQuery {
		if fixed, _ := url.ParseQuery(query); fixed.Has(p.name) {
			return true
		}
	}
	return slices.ContainsFunc(o.service.Schemes, func(s rest.Scheme) bool {
		return (p.is(s.In, s.Key) || s.Prefix == "Bearer" && p.repeatsToken()) && slices.ContainsFunc(slices.Concat(security...), func(r rest.Requirement) bool { return r.Scheme == s.Name })
	})
}

func (o *operation) readParameter(p *parameter) (*input, error) {
	in := &input{Field: rest.Field{Name: p.name, In: p.in}, required: p.node.Get("required").True()}
	switch {
	case p.name == "":
		return nil, errors.New("it has no name")
	case p.in == rest.InHeader && !httpguts.ValidHeaderFieldName(p.name):
		return nil, fmt.Errorf("%q cannot be the name of a header", p.name)
	case p.node.Get("content").Len() > 0:
		content, err := o.chooseContent(p.node.Get("content"))
		if err != nil {
			return nil, err
		}
		in.MediaType, in.schema = content.mediaType, o.requests.Read(content.node.Get("schema"))
	case p.node.Get("schema").Exists():
		in.schema = o.requests.Read(p.node.Get("schema"))
	default: // Swagger 2.0 writes the schema's keywords in the parameter itself.
		in.schema = o.requests.Read(p.node)
	}
	if in.schema = in.schema.Annotate(p.node); p.written != p.node {
		in.schema = in.schema.Annotate(p.written)
	}
	if p.in == rest.InQueryString {
		return in, nil
	}

	style, explode := p.node.Get("style").Text(), flag(p.node.Get("explode"))
	if o.swagger {
		style, explode = collectionStyle(p.node, p.in)
	}
	method, err := (&openapi3.Parameter{In: p.in, Style: style, Explode: explode}).SerializationMethod()
	if err != nil {
		return nil, fmt.Errorf(`%q must be "in" path, query, header or cookie, not %q`, p.name, p.in)
	}
	if in.MediaType == "" {
		in.Style, in.Explode = method.Style, method.Explode
	}
	in.AllowReserved = p.node.Get("allowReserved").True() || p.node.Get("x-ms-skip-url-encoding").True() || p.node.Get("x-multi-segment").True()
	return in, nil
}

// flag reads a boolean that may be left out.
func flag(node jsontree.Node) *bool {
	if !node.IsScalar() {
		return nil
	}
	return new(node.True())
}

// A content is one entry of a content map.
type content struct {
	mediaType string
	node      jsontree.Node // the Media Type Object
}

// chooseContent picks the media type that a model is best placed to write.
func (o *operation) chooseContent(contents jsontree.Node) (content, error) {
	var offered []content
	for mediaType, written := range contents.Members() {
		node, err := o.refs.follow(written)
		if err != nil {
			return content{}, err
		}
		offered = append(offered, content{mediaType, node})
	}
	if len(offered) == 0 {
		return content{}, nil
	}
	return slices.MinFunc(offered, func(a, b content) int { return cmp.Compare(preference(a.mediaType), preference(b.mediaType)) }), nil
}

// preference ranks media types, the best lowest.
func preference(mediaType string) int {
	essence := rest.Essence(mediaType)
	rank := 3 * slices.Index([]rest.Encoding{rest.JSON, rest.Form, rest.Multipart, rest.JSONLines, rest.Text, rest.Binary}, rest.EncodingOf(mediaType))
	switch {
	case essence == "application/json":
		return rank
	case strings.Contains(essence, "*") || strings.HasSuffix(essence, "xml") || strings.Contains(essence, "json-patch"):
		return rank + 2
	}
	return rank + 1
}
