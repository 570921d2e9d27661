package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/nearest"
)

// enforcedBudget bounds the demands, in bytes, that one validator compiles.
// Parts that lie beyond it are checked by type alone, and the rest is left to the server.
const enforcedBudget = 96 << 10

// A Validator checks values against one schema. It is safe for concurrent use.
type Validator struct {
	root     *Schema
	compiled *jsonschema.Schema
}

// A Problem is one reason for which a value is not valid.
type Problem struct {
	Path    string `json:"path"`    // such as lines[0].unit; empty for the value as a whole
	Message string `json:"message"` // continues the sentence that Path begins
}

func (p Problem) String() string { return strings.TrimSpace(p.Path + " " + p.Message) }

// NewValidator compiles s.
func NewValidator(s *Schema) (*Validator, error) {
	s = s.Resolved()
	compiled, err := Compile(jsontree.From(s.expand(enforced, enforcedBudget)))
	return &Validator{s, compiled}, err
}

// Compile checks that document is a valid schema, in 2020-12 unless it says
// otherwise, and compiles it. No reference is followed out of the document.
func Compile(document jsontree.Node) (*jsonschema.Schema, error) {
	const location = "urn:skillet:schema"
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(compilePattern)
	if err := compiler.AddResource(location, document.Any()); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

// Check returns what is wrong with value, in the order of the paths.
func (v *Validator) Check(value jsontree.Node) []Problem {
	failure, failed := errors.AsType[*jsonschema.ValidationError](v.compiled.Validate(value.Any()))
	if !failed {
		return nil
	}
	problems := v.explain(failure)
	slices.SortFunc(problems, func(a, b Problem) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(problems)
}

func (v *Validator) explain(failure *jsonschema.ValidationError) []Problem {
	at := failure.InstanceLocation
	var problems []Problem
	switch k := failure.ErrorKind.(type) {
	case *kind.AnyOf:
		return v.explainUnion(failure)
	case *kind.RefCycle: // The schema's fault, not the value's.
	case *kind.Required:
		for _, name := range k.Missing {
			path := append(slices.Clip(at), name)
			problems = append(problems, Problem{pathText(path), "is required" + expectation(v.schemaAt(path))})
		}
	case *kind.AdditionalProperties:
		for _, name := range k.Properties {
			problems = append(problems, unknownProperty(at, name, v.schemaAt(at)))
		}
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			problems = append(problems, v.explain(cause)...)
		}
	default:
		problems = []Problem{{pathText(at), demand(k)}}
	}
	return problems
}

// explainUnion reports on the branches that the value came closest to.
func (v *Validator) explainUnion(failure *jsonschema.ValidationError) []Problem {
	here := pathText(failure.InstanceLocation)
	var closest [][]Problem
	var mismatch kind.Type
	for _, branch := range failure.Causes {
		if wrong := wrongType(branch, len(failure.InstanceLocation)); wrong != nil {
			mismatch.Got, mismatch.Want = wrong.Got, append(mismatch.Want, wrong.Want...)
			continue
		}
		switch problems := v.explain(branch); {
		case closest == nil || len(problems) < len(closest[0]):
			closest = [][]Problem{problems}
		case len(problems) == len(closest[0]):
			closest = append(closest, problems)
		}
	}
	switch {
	case closest == nil:
		mismatch.Want = slices.Compact(slices.Sorted(slices.Values(mismatch.Want)))
		return []Problem{{here, demand(&mismatch)}}
	case len(closest) == 1 || len(closest[0]) == 0:
		return closest[0]
	}
	var options []string
	for _, problems := range closest[:min(len(closest), 6)] {
		var texts []string
		for _, problem := range problems {
			texts = append(texts, problem.String())
		}
		slices.Sort(texts)
		if option := strings.Join(texts, " and "); !slices.Contains(options, option) {
			options = append(options, option)
		}
	}
	if len(options) == 1 {
		return closest[0]
	}
	return []Problem{{here, "must meet one of these: " + strings.Join(options, "; or ")}}
}

// wrongType returns the failure of a branch that wants another type of value altogether.
func wrongType(branch *jsonschema.ValidationError, depth int) *kind.Type {
	for len(branch.Causes) == 1 {
		branch = branch.Causes[0]
	}
	if wrong, ok := branch.ErrorKind.(*kind.Type); ok && len(branch.InstanceLocation) == depth {
		return wrong
	}
	return nil
}

func demand(failure jsonschema.ErrorKind) string {
	bound := func(relation string, want *big.Rat) string {
		decimals, _ := want.FloatPrec()
		return "must be " + relation + " " + want.FloatString(decimals)
	}
	switch k := failure.(type) {
	case *kind.Type:
		return fmt.Sprintf("must be %s, not %s", strings.Join(k.Want, " or "), k.Got)
	case *kind.Enum:
		return fmt.Sprintf("must be one of %s, not %s%s", choices(k.Want), brief(k.Got), nearestValue(k))
	case *kind.Const:
		return fmt.Sprintf("must be %s, not %s", brief(k.Want), brief(k.Got))
	case *kind.Pattern:
		return "must match the pattern " + k.Want
	case *kind.Minimum:
		return bound("at least", k.Want)
	case *kind.Maximum:
		return bound("at most", k.Want)
	case *kind.ExclusiveMinimum:
		return bound("more than", k.Want)
	case *kind.ExclusiveMaximum:
		return bound("less than", k.Want)
	case *kind.MultipleOf:
		return bound("a multiple of", k.Want)
	case *kind.MinLength:
		return fmt.Sprintf("must have at least %d characters, not %d", k.Want, k.Got)
	case *kind.MaxLength:
		return fmt.Sprintf("must have at most %d characters, not %d", k.Want, k.Got)
	case *kind.MinItems:
		return fmt.Sprintf("must have at least %d items, not %d", k.Want, k.Got)
	case *kind.MaxItems:
		return fmt.Sprintf("must have at most %d items, not %d", k.Want, k.Got)
	case *kind.Not, *kind.FalseSchema:
		return "is not allowed in this form"
	}
	return "is not valid: " + failure.LocalizedString(message.NewPrinter(language.English))
}

func nearestValue(enum *kind.Enum) string {
	got, isText := enum.Got.(string)
	if !isText {
		return ""
	}
	var texts []string
	for _, value := range enum.Want {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	return nearest.Hint(got, texts)
}

// choices lists values, or the first of very many.
func choices[T any](values []T) string {
	const most = 30
	texts := make([]string, min(len(values), most))
	for i := range texts {
		texts[i] = brief(values[i])
	}
	if len(values) > most {
		texts = append(texts, fmt.Sprintf("and %d more", len(values)-most))
	}
	return strings.Join(texts, ", ")
}

func brief(value any) string {
	const most = 80
	text := string(jsontree.Marshal(value))
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}

// expectation says in brackets what a missing value should be.
func expectation(s *Schema) string {
	if s == nil {
		return ""
	}
	if values, ok := s.Literal("enum").Any().([]any); ok {
		return " (one of " + choices(values) + ")"
	}
	if names := s.Types().Names(); len(names) > 0 {
		return " (" + strings.Join(names, " or ") + ")"
	}
	return ""
}

func unknownProperty(parent []string, name string, object *Schema) Problem {
	problem := Problem{pathText(append(slices.Clip(parent), name)), "is not known"}
	if object == nil {
		return problem
	}
	names, _ := object.Terms()
	if hint := nearest.Hint(name, names); hint != "" {
		problem.Message += hint
	} else if len(names) > 0 {
		problem.Message += "; the choices are " + choices(names)
	}
	return problem
}

// schemaAt returns the schema of the value at a path, or nil if no single one is declared.
func (v *Validator) schemaAt(path []string) *Schema {
	s := v.root
	for _, step := range path {
		child := s.memberSchema(step)
		if child == nil {
			child = s.itemSchema(0)
		}
		if child == nil {
			return nil
		}
		s = child.Resolved()
	}
	return s
}

func pathText(path []string) string {
	var text strings.Builder
	for i, step := range path {
		if _, err := strconv.Atoi(step); err == nil && i > 0 {
			text.WriteString("[" + step + "]")
			continue
		}
		if i > 0 {
			text.WriteByte('.')
		}
		fmt.Fprintf(&text, "%.100s", step)
	}
	return text.String()
}
