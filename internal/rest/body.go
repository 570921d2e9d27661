package rest

import (
	"bytes"
	"cmp"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"golang.org/x/text/encoding"

	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/schema"
)

func (o *prepared) addBody(r *request, arguments jsontree.Node) error {
	value, err := o.bodyValue(arguments)
	if err != nil || !value.Exists() {
		return err
	}
	body, mediaType := o.Body, o.Body.MediaType
	switch body.Encoding {
	case JSON:
		r.body = value.AppendJSON(nil)
	case JSONLines:
		for _, item := range value.Items() {
			r.body = append(item.AppendJSON(r.body), '\n')
		}
	case Text:
		if r.body, err = cmp.Or(charsetOf(mediaType), encoding.Nop).NewEncoder().Bytes([]byte(plain(value))); err != nil {
			err = schema.Refuse(body.Argument, "must hold only characters that %s can carry", mediaType)
		}
	case Form:
		var form string
		form, err = body.form(value)
		r.body = []byte(form)
	case Multipart:
		r.body, mediaType, err = body.multipart(value)
	case Binary:
		var content file
		content, err = decodeFile(body.Argument, value, mediaType)
		r.body, mediaType = content.data, content.mediaType
	}
	r.header.Set("Content-Type", mediaType)
	return err
}

// bodyValue gathers the body from the arguments. It is absent if an optional body was left out.
func (o *prepared) bodyValue(arguments jsontree.Node) (jsontree.Node, error) {
	body := o.Body
	if body.Argument != "" {
		value := arguments.Get(body.Argument)
		if value.Kind() == jsontree.Null && (!body.Required || body.Encoding != JSON) {
			return jsontree.Node{}, nil
		}
		return value, nil
	}
	var properties jsontree.Map
	for name, value := range arguments.Members() {
		if slices.ContainsFunc(o.Parameters, func(f Field) bool { return f.Argument() == name }) {
			continue
		}
		if i := slices.IndexFunc(body.Fields, func(f Field) bool { return f.Renamed == name }); i >= 0 && name != "" {
			name = body.Fields[i].Name
		} else if renamed := body.field(name).Renamed; renamed != "" {
			return jsontree.Node{}, schema.Refuse(name, "must be given as %s", renamed)
		}
		properties = properties.Add(name, value)
	}
	if len(properties) == 0 && !body.Required {
		return jsontree.Node{}, nil
	}
	value := jsontree.From(jsontree.Marshal(properties))
	if o.rules != nil {
		if problems := o.rules.Check(value); len(problems) > 0 {
			return value, &schema.Invalid{Problems: problems}
		}
	}
	return value, nil
}

func (b *Body) field(name string) Field {
	if i := slices.IndexFunc(b.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return b.Fields[i]
	}
	return Field{Name: name}
}

// each yields the items of an array, or any other value once.
func each(value jsontree.Node) []jsontree.Node {
	if value.Kind() != jsontree.Array {
		return []jsontree.Node{value}
	}
	var items []jsontree.Node
	for _, item := range value.Items() {
		items = append(items, item)
	}
	return items
}

// pieces lists what a property without a style is sent as: an array repeats its
// name for each item, unless it is declared to be JSON (OpenAPI, Encoding Object).
func (f *Field) pieces(value jsontree.Node) []jsontree.Node {
	if EncodingOf(f.MediaType) == JSON && !f.Binary && value.At(0).Kind() != jsontree.Object {
		return []jsontree.Node{value}
	}
	return each(value)
}

func (b *Body) form(object jsontree.Node) (string, error) {
	if object.Kind() == jsontree.String { // Its schema asks for text that is encoded already.
		return object.Text(), nil
	}
	var pairs []pair
	for name, value := range object.Members() {
		switch f := b.field(name); {
		case f.Binary:
			for _, item := range each(value) {
				content, err := decodeFile(f.Argument(), item, "")
				if err != nil {
					return "", err
				}
				pairs = append(pairs, pair{strictly(name), strictly(string(content.data))})
			}
		case f.Style != "":
			pairs = append(pairs, f.pairs(value, strictly, f.escaper())...)
		case EncodingOf(f.MediaType) == JSON:
			pairs = append(pairs, pair{strictly(name), strictly(value.Compact())})
		default:
			for _, item := range each(value) {
				pairs = append(pairs, pair{strictly(name), strictly(plain(item))})
			}
		}
	}
	return join(pairs, "&"), nil
}

// multipart returns the body and its media type, which holds the boundary.
func (b *Body) multipart(object jsontree.Node) ([]byte, string, error) {
	var out bytes.Buffer
	writer := multipart.NewWriter(&out)
	for name, value := range object.Members() {
		f := b.field(name)
		parts, err := f.formParts(value)
		if err != nil {
			return nil, "", err
		}
		for _, part := range parts {
			content, _ := writer.CreatePart(part.header()) // A buffer takes all that it is given.
			_, _ = content.Write(part.data)
		}
	}
	_ = writer.Close()
	return out.Bytes(), Essence(b.MediaType) + "; boundary=" + writer.Boundary(), nil
}

type formPart struct {
	name string
	file
}

func (f *Field) formParts(value jsontree.Node) ([]formPart, error) {
	var parts []formPart
	if value.Kind() == jsontree.Null {
		return nil, nil
	}
	if !f.Binary && f.Style != "" && (f.Style != openapi3.SerializationForm || !f.Explode || value.Kind() == jsontree.Object) {
		for _, p := range f.pairs(value, verbatim, verbatim) {
			parts = append(parts, formPart{p.name, file{data: []byte(p.value)}})
		}
		return parts, nil
	}
	for _, piece := range f.pieces(value) {
		content := file{data: []byte(f.content(piece)), mediaType: concrete(f.MediaType)}
		if f.Binary {
			var err error
			if content, err = decodeFile(f.Argument(), piece, f.MediaType); err != nil {
				return nil, err
			}
			ending := cmp.Or(Extension(content.mediaType), Extension(http.DetectContentType(content.data)))
			content.filename = cmp.Or(content.filename, strings.TrimSuffix(f.Name, "[]")+ending)
		} else if !piece.IsScalar() && EncodingOf(content.mediaType) != JSON {
			content.mediaType = "application/json"
		}
		parts = append(parts, formPart{f.Name, content})
	}
	return parts, nil
}

// header quotes names as browsers do (HTML, "multipart/form-data encoding algorithm").
func (p formPart) header() textproto.MIMEHeader {
	quote := strings.NewReplacer("\n", "%0A", "\r", "%0D", `"`, "%22", `\`, "%5C").Replace
	disposition := `form-data; name="` + quote(p.name) + `"`
	if p.filename != "" {
		disposition += `; filename="` + quote(p.filename) + `"`
	}
	header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if p.mediaType != "" {
		header.Set("Content-Type", p.mediaType)
	}
	return header
}
