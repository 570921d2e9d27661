package schema

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/skillet/skillet/internal/jsontree"
)

// A form is one of the ways to write a schema.
type form int

const (
	listed   form = iota // for a model: only what every provider takes
	enforced             // for the validator: every demand and no annotation
	stored               // for a definition file: everything, with references unexpanded
)

const (
	// DefaultBudget is the size in bytes up to which references are expanded in a listed schema.
	DefaultBudget = 16 << 10

	// CutMarker, then a schema's name and "]", ends the description of what a listing leaves out.
	CutMarker = "[cut: "

	smallSchema    = 160 // bytes; repeating it reads better than referring to it
	longestExample = 64  // bytes
)

// List returns s as a self-contained schema for a model. References are
// expanded, nearest first, while the whole stays near budget bytes. What is
// cut still accepts every valid value.
func (s *Schema) List(budget int) []byte { return s.Resolved().expand(listed, budget) }

// AppendJSON appends s for storage, with each reference as #/$defs/NAME. See [Schema.Collect].
func (s *Schema) AppendJSON(dst []byte) []byte {
	w := writer{form: stored, out: dst}
	w.schema(s)
	return w.out
}

// MarshalJSON is [Schema.AppendJSON].
func (s *Schema) MarshalJSON() ([]byte, error) { return s.AppendJSON(nil), nil }

// A measure is a definition's size and references, with none of them expanded.
type measure struct {
	once sync.Once
	size int
	refs []*definition
}

func (d *definition) measure(f form) *measure {
	m := &d.measures[f]
	m.once.Do(func() {
		w := writer{form: f}
		w.schema(d.schema())
		m.size, m.refs = len(w.out), w.cut
	})
	return m
}

type writer struct {
	form form
	out  []byte

	// uses counts the references to each definition that is kept. Others are cut, and noted in cut.
	uses map[*definition]int
	cut  []*definition

	// loosened counts the places where less was demanded than the schema does.
	loosened int
}

func (s *Schema) expand(f form, budget int) []byte {
	w := writer{form: f, out: make([]byte, 0, 512)}
	if w.schema(s); len(w.cut) == 0 {
		return w.out
	}
	// Even a schema that fills the budget alone gets room for its enums.
	kept := w.choose(max(budget-len(w.out), budget/8))
	w.out = w.out[:0]
	w.schema(s)

	kept = slices.DeleteFunc(kept, w.inlines)
	if len(kept) == 0 {
		return w.out
	}
	w.out = append(jsontree.AppendName(w.out[:len(w.out)-1], "$defs"), '{')
	for _, d := range kept {
		w.out = jsontree.AppendName(w.out, d.name)
		w.schema(d.schema())
	}
	return append(w.out, "}}"...)
}

// choose decides what fits in room bytes, starting from the references that
// the root's first writing cut: level by level, and within one the smallest first.
func (w *writer) choose(room int) (kept []*definition) {
	w.uses = map[*definition]int{}
	for level := slices.Clone(w.cut); len(level) > 0; {
		slices.SortStableFunc(level, func(a, b *definition) int { return cmp.Compare(a.measure(w.form).size, b.measure(w.form).size) })
		var next []*definition
		for _, d := range level {
			if m := d.measure(w.form); w.uses[d] > 0 {
				w.uses[d]++
			} else if m.size <= room {
				room -= m.size
				w.uses[d] = 1
				kept = append(kept, d)
				next = append(next, m.refs...)
			}
		}
		level = next
	}
	return kept
}

// inlines reports whether a kept definition is written in place. Every cycle
// is entered at a definition that is used twice, which so goes to $defs.
func (w *writer) inlines(d *definition) bool {
	m := d.measure(w.form)
	return w.uses[d] == 1 || m.size <= smallSchema && len(m.refs) == 0
}

func (w *writer) schema(s *Schema) {
	var target string
	switch d := s.ref; {
	case d == nil:
	case w.form == stored || w.uses[d] > 0 && !w.inlines(d):
		target = "#/$defs/" + d.name
		w.loosened++ // It may be, out of sight.
	case w.uses[d] > 0:
		w.schema(d.schema().annotated(s.keywords))
		return
	default:
		w.cut = append(w.cut, d)
		w.loosened++
		s = stub(s)
	}

	w.out = append(w.out, '{')
	if target != "" {
		w.out = jsontree.AppendString(jsontree.AppendName(w.out, "$ref"), target)
	}
	if s.types != 0 {
		w.out = s.types.appendJSON(jsontree.AppendName(w.out, "type"))
	}
	w.keywords(s)
	if len(s.required) > 0 {
		w.out = append(jsontree.AppendName(w.out, "required"), '[')
		for _, name := range s.required {
			w.out = jsontree.AppendString(jsontree.AppendComma(w.out), name)
		}
		w.out = append(w.out, ']')
	}
	w.out = append(w.out, '}')
}

// stub stands in for a reference that is cut: its types, its description and its name.
func stub(s *Schema) *Schema {
	description := s.Literal("description").Text()
	if own := s.ref.schema().find("description"); description == "" && own != nil && len(own.literal) <= smallSchema {
		description = s.ref.schema().Literal("description").Text()
	}
	standIn := OfType(s.Types()).With("description", strings.TrimSpace(description+" "+CutMarker+s.ref.name+"]"))
	if standIn.types&TypeArray != 0 {
		standIn.set(subschemas("items", &Schema{}))
	}
	return standIn
}

func (w *writer) keywords(s *Schema) {
	entered := w.loosened
	var inverted []keyword
	for _, k := range s.keywords {
		switch {
		case w.form == stored:
			w.keyword(k)
		case w.omits(s, k):
		case slices.Contains([]string{"not", "if", "then", "else", "maxContains", "unevaluatedProperties", "unevaluatedItems"}, k.name):
			inverted = append(inverted, k)
		default:
			w.keyword(k)
		}
	}
	// These refuse more when a subschema demands less, so they stay only if nothing was loosened.
	mark := len(w.out)
	for _, k := range inverted {
		w.keyword(k)
	}
	if w.loosened > entered && w.form != stored {
		w.out = w.out[:mark]
	}
}

func (w *writer) omits(s *Schema, k keyword) bool {
	if w.form == enforced {
		return shapeOf(k.name) == annotation
	}
	switch k.name {
	case "title":
		return s.find("description") != nil || !strings.Contains(k.literal, " ")
	case "examples":
		example := s.Literal("examples").At(0)
		return len(k.literal) > longestExample || !example.IsScalar() || !s.Types().Admits(example.Kind()) || s.find("enum") != nil
	case "pattern":
		return w.drops(!Portable(s.Literal("pattern").Text()))
	case "patternProperties", "additionalProperties":
		return w.drops(slices.ContainsFunc(s.children("patternProperties"), func(p Property) bool { return !Portable(p.Name) }))
	}
	return false
}

// drops notes that a demand is left out, if it is.
func (w *writer) drops(dropped bool) bool {
	if dropped {
		w.loosened++
	}
	return dropped
}

func (w *writer) keyword(k keyword) {
	w.out = jsontree.AppendName(w.out, k.name)
	switch shapeOf(k.name) {
	case oneSchema:
		// Clients want a schema object everywhere but here, where the boolean is the familiar form.
		child := k.children[0].Schema
		takesBoolean := k.name == "additionalProperties" || k.name == "unevaluatedProperties"
		switch {
		case takesBoolean && child.IsNever():
			w.out = append(w.out, "false"...)
		case takesBoolean && child.isAnnotation() && len(child.keywords) == 0:
			w.out = append(w.out, "true"...)
		default:
			w.schema(child)
		}
	case schemaList:
		w.out = append(w.out, '[')
		for _, child := range k.children {
			w.out = jsontree.AppendComma(w.out)
			w.schema(child.Schema)
		}
		w.out = append(w.out, ']')
	case schemaMap:
		w.out = append(w.out, '{')
		for _, child := range k.children {
			w.out = jsontree.AppendName(w.out, child.Name)
			w.schema(child.Schema)
		}
		w.out = append(w.out, '}')
	default:
		w.out = append(w.out, k.literal...)
	}
}
