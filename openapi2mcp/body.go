package openapi2mcp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/rest"
	"github.com/skillet/skillet/internal/schema"
)

// A body is a request's content on its way to becoming arguments.
type body struct {
	rest.Body
	schema *schema.Schema

	// properties and extra describe an object: what it declares, and what else it explicitly admits.
	properties []*input
	extra      *schema.Schema
}

// body returns nil for an operation that takes none.
func (o *operation) body(declared []parameter) (*body, error) {
	written := o.node.Get("requestBody")
	if !written.Exists() {
		return o.swaggerBody(declared), nil
	}
	node, err := o.refs.follow(written)
	if err != nil {
		return nil, err
	}
	chosen, err := o.chooseContent(node.Get("content"))
	if err != nil || chosen.mediaType == "" {
		return nil, err
	}
	s := o.requests.Read(chosen.node.Get("schema"))
	if rest.EncodingOf(chosen.mediaType) == rest.Form && hasFiles(s) {
		if upload, _ := o.refs.follow(node.Get("content").Get(multipartForm)); upload.Exists() {
			chosen, s = content{multipartForm, upload}, o.requests.Read(upload.Get("schema"))
		}
	}
	if items := chosen.node.Get("itemSchema"); items.Exists() && !chosen.node.Get("schema").Exists() {
		s = schema.ArrayOf(o.requests.Read(items))
	}
	// Parts of the schema may be dropped below, and a broken reference must not pass for a free-form body.
	if err := o.requests.Check(s); err != nil {
		return nil, err
	}
	b := newBody(chosen.mediaType, s.Annotate(node), node.Get("required").True())
	if b.Encoding == rest.Text {
		b.schema = b.schema.Annotate(chosen.node)
	} else if example := o.example(chosen.node); b.Encoding != rest.Binary && example.Exists() && isUntyped(s) && len(example.Compact()) <= 2000 {
		b.schema = describe(b.schema, "For example: "+example.Compact()) // It is all that the document says.
	}
	b.readProperties(func(in *input) {
		readEncoding(&in.Field, chosen.node.Get("encoding").Get(in.Name))
		// From 3.1, a part that has no type is bytes (Encoding Object, "contentType").
		in.Binary = isUntyped(in.schema) && (in.MediaType == "" && in.Style == "" && b.Encoding == rest.Multipart && o.version >= "3.1" ||
			in.MediaType != "" && rest.EncodingOf(in.MediaType) == rest.Binary)
	})
	return b, nil
}

const multipartForm = "multipart/form-data"

// newBody decides how content is written, and gives it the schema that a caller must then meet.
func newBody(mediaType string, s *schema.Schema, required bool) *body {
	b := &body{Body: rest.Body{MediaType: mediaType, Encoding: rest.EncodingOf(mediaType), Required: required}, schema: s}
	types, essence := s.Types(), rest.Essence(mediaType)
	structured := types&(schema.TypeObject|schema.TypeArray) != 0 || len(s.Resolved().Properties()) > 0
	vague := essence == "*/*" || essence == "application/*" || !strings.Contains(essence, "/")
	switch {
	case strings.HasSuffix(essence, "xml"):
		b.Encoding, b.schema = rest.Text, xmlText(s)
	case isBinary(s) && b.Encoding != rest.Text && b.Encoding != rest.JSONLines:
		b.Encoding = rest.Binary
	case vague || b.Encoding == rest.JSON && strings.Contains(essence, "*"):
		b.Encoding, b.MediaType = rest.JSON, "application/json"
	case b.Encoding == rest.Binary && structured && !rest.IsMedia(essence):
		b.Encoding = rest.JSON
	case b.Encoding == rest.Binary && types == schema.TypeString && !rest.IsMedia(essence):
		b.Encoding = rest.Text
	case b.Encoding == rest.JSONLines && types&schema.TypeObject != 0:
		b.schema = schema.ArrayOf(s)
	case b.Encoding == rest.JSONLines && !structured, b.Encoding == rest.Multipart && types != 0 && types&schema.TypeObject == 0:
		b.Encoding, b.schema = rest.Text, retyped(s, schema.TypeString)
	case types == 0 && !structured && b.Encoding == rest.Text:
		b.schema = retyped(s, schema.TypeString)
	case types == 0 && !structured && (b.Encoding == rest.Form || b.Encoding == rest.Multipart) && len(s.Resolved().Alternatives()) == 0:
		b.schema = retyped(s, schema.TypeObject)
	}
	switch wildcard := strings.Contains(essence, "*"); {
	case b.Encoding == rest.Binary:
		b.schema = base64Text(s)
	case wildcard && b.Encoding == rest.Multipart:
		b.MediaType = multipartForm
	case wildcard && strings.HasSuffix(essence, "xml"):
		b.MediaType = "application/xml"
	case wildcard && b.Encoding != rest.JSON:
		b.MediaType = "text/plain"
	}
	return b
}

// isBinary reports whether a schema stands for raw bytes, in the manner of 3.0 or of 3.1.
func isBinary(s *schema.Schema) bool {
	s = nonNull(s)
	mediaType := s.Literal("contentMediaType").Text()
	return s.Types().Admits(jsontree.String) && !s.Literal("contentEncoding").Exists() &&
		(s.Literal("format").Text() == "binary" || mediaType != "" && rest.EncodingOf(mediaType) == rest.Binary)
}

// isFile reports whether a property is one file or a list of them.
func isFile(s *schema.Schema) bool {
	items := nonNull(s).Child("items")
	return isBinary(s) || items != nil && isBinary(items)
}

// isUntyped reports whether a property, or each of its items, may be anything at all.
func isUntyped(s *schema.Schema) bool {
	if s = nonNull(s); s.Child("items") != nil {
		s = nonNull(s.Child("items"))
	}
	return s.Types() == 0 && len(s.Properties()) == 0 && len(s.Alternatives()) == 0 && !s.Literal("contentEncoding").Exists()
}

func hasFiles(s *schema.Schema) bool {
	return slices.ContainsFunc(nonNull(s).Properties(), func(p schema.Property) bool { return isFile(p.Schema) })
}

// nonNull resolves s, and sees through a union whose only other choice is null.
func nonNull(s *schema.Schema) *schema.Schema {
	s = s.Resolved()
	branches := slices.DeleteFunc(s.Alternatives(), func(b *schema.Schema) bool { return b.Types() == schema.TypeNull })
	if len(branches) == 1 && len(s.Properties()) == 0 {
		return branches[0].Resolved()
	}
	return s
}

// retyped returns a schema that keeps only the description of s.
func retyped(s *schema.Schema, types schema.Types) *schema.Schema {
	if description := s.Resolved().Literal("description"); description.Exists() {
		return schema.OfType(types).With("description", description)
	}
	return schema.OfType(types)
}

func base64Text(s *schema.Schema) *schema.Schema {
	return describe(retyped(s, schema.TypeString), "(Content in base64.)").With("contentEncoding", "base64")
}

func xmlText(s *schema.Schema) *schema.Schema {
	hint := "XML, as text."
	if names, _ := nonNull(s).Terms(); len(names) > 0 {
		hint = "XML, as text, with: " + strings.Join(names, ", ") + "."
	}
	return describe(retyped(s, schema.TypeString), hint)
}

// readEncoding reads an Encoding Object. Any of style, explode and allowReserved outranks contentType.
func readEncoding(f *rest.Field, node jsontree.Node) {
	encoding := openapi3.Encoding{
		ContentType: node.Get("contentType").Text(), Style: node.Get("style").Text(),
		Explode: flag(node.Get("explode")), AllowReserved: node.Get("allowReserved").True(),
	}
	f.MediaType, f.AllowReserved = encoding.ContentType, encoding.AllowReserved
	if encoding.Style != "" || encoding.Explode != nil || encoding.AllowReserved {
		method := encoding.SerializationMethod()
		f.Style, f.Explode = method.Style, method.Explode
	}
}

// readProperties lists an object's properties. In a form, encode says how each is written, and files become base64.
func (b *body) readProperties(encode func(*input)) {
	object := nonNull(b.schema)
	isForm := b.Encoding == rest.Form || b.Encoding == rest.Multipart
	if b.extra = object.Child("additionalProperties"); object.Child("patternProperties") != nil {
		b.extra = &schema.Schema{}
	}
	declared := object.Properties()
	for _, name := range object.Required() {
		if object.Property(name) == nil && len(object.Properties()) > 0 {
			declared = append(slices.Clip(declared), schema.Property{Name: name, Schema: &schema.Schema{}})
		}
	}
	files := false
	for _, property := range declared {
		in := &input{rest.Field{Name: property.Name}, property.Schema, slices.Contains(object.Required(), property.Name)}
		if isForm {
			encode(in)
			in.readFile()
			files = files || in.Binary
		}
		b.properties = append(b.properties, in)
	}
	if files && len(object.Alternatives()) == 0 {
		b.schema = inputSchema(b.properties, b.extra)
	}
	if !isForm {
		return
	}
	for _, branch := range object.Alternatives() {
		for _, property := range branch.Resolved().Properties() {
			in := &input{Field: rest.Field{Name: property.Name}, schema: property.Schema}
			if object.Property(in.Name) == nil && !slices.ContainsFunc(b.Fields, func(f rest.Field) bool { return f.Name == in.Name }) {
				encode(in)
				in.readFile()
				b.Fields = append(b.Fields, in.Field)
			}
		}
	}
}

// readFile makes a property of a form base64 if it stands for a file.
func (in *input) readFile() {
	s := nonNull(in.schema)
	if in.Binary = in.Binary || isFile(s); !in.Binary {
		return
	}
	const advice = "To name the file, give data:TYPE;name=NAME;base64,CONTENT."
	if items := s.Child("items"); items != nil {
		in.schema, s = describe(schema.ArrayOf(base64Text(items)).With("description", in.schema.Resolved().Literal("description").Text()), advice), nonNull(items)
	} else {
		in.schema = describe(base64Text(in.schema), advice)
	}
	if stated := s.Literal("contentMediaType").Text(); stated != "application/octet-stream" { // That one says only "bytes".
		in.MediaType = cmp.Or(in.MediaType, stated)
	}
}

// flatten decides whether each property becomes an argument of its own, and if so readies them for it.
func (b *body) flatten(parameters []*input) bool {
	object := nonNull(b.schema)
	closed := b.extra != nil && b.extra.IsNever()
	freeForm := len(b.properties) == 0 && (!closed || len(object.Alternatives()) > 0)
	clashes := slices.ContainsFunc(b.properties, func(in *input) bool {
		return slices.ContainsFunc(parameters, func(parameter *input) bool { return parameter.Name == in.Name })
	})
	if freeForm || clashes || !object.Types().Admits(jsontree.Object) {
		return false
	}
	for _, branch := range object.Alternatives() {
		branch = branch.Resolved()
		if !branch.Types().Admits(jsontree.Object) && branch.Types() != schema.TypeNull || len(branch.Alternatives()) > 0 ||
			slices.ContainsFunc(branch.Properties(), func(p schema.Property) bool { return object.Property(p.Name) == nil }) {
			return false
		}
	}
	if closed {
		b.extra = nil
	}
	// What an optional body requires is required only once some of it is given.
	b.Rules = object.Rules(!b.Required)
	for _, in := range b.properties {
		in.required = in.required && b.Required
	}
	return true
}

// binding returns the body with those of its fields that differ from the default.
func (b *body) binding() *rest.Body {
	bound := b.Body
	for _, in := range b.properties {
		if in.Field != (rest.Field{Name: in.Name}) {
			bound.Fields = append(bound.Fields, in.Field)
		}
	}
	return &bound
}

// choice returns a sentence for the description, if some of a flattened body's
// properties must be given and its schema's root has no way to say which.
func (b *body) choice() string {
	var options []string
	for _, branch := range nonNull(b.schema).Alternatives() {
		var names []string
		for _, in := range b.properties {
			if !in.required && slices.Contains(branch.Resolved().Required(), in.Name) {
				names = append(names, in.Argument())
			}
		}
		if len(names) == 0 {
			return ""
		}
		options = append(options, strings.Join(names, " and "))
	}
	if len(options) == 0 {
		return ""
	}
	return "\n\nGive " + strings.Join(slices.Compact(options), ", or ") + "."
}
