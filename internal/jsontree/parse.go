// Package jsontree reads JSON by index instead of by decoding it.
//
// One pass records where each value starts and ends. Values are then slices of
// the original text, so key order and every digit survive, and the parts of a
// large document that nobody asks for cost twelve bytes each.
package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the deepest nesting that is read. It lets every walk of a tree recurse.
const MaxDepth = 500

// ErrTooDeep is the cause of a [SyntaxError] for input nested past [MaxDepth].
var ErrTooDeep = fmt.Errorf("nested more than %d levels deep", MaxDepth)

// A SyntaxError says where and why input could not be read.
type SyntaxError struct {
	Line int
	Err  error
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *SyntaxError) Unwrap() error { return e.Err }

// A span locates one value or member name. Spans are in document order, so a
// container's first child follows it, and next is the index after its last descendant.
type span struct{ start, end, next uint32 }

type tree struct {
	name  string
	text  string
	spans []span

	linesOnce sync.Once
	newlines  []uint32

	tables sync.Map // span index of a large object -> map[string]Node
}

// Parse indexes one JSON value. The caller must not change data afterwards.
// A repeated member name is allowed; the last one wins, as in encoding/json.
func Parse(data []byte) (Node, error) { return ParseFile("", data) }

// ParseFile is [Parse] for text whose nodes should report the given [Node.File].
func ParseFile(name string, data []byte) (Node, error) {
	if len(data) >= math.MaxUint32 {
		return Node{}, errors.New("JSON of 4 GiB or more")
	}
	t := &tree{name: name, text: unsafe.String(unsafe.SliceData(data), len(data))}
	if offset, err := t.index(data); err != nil {
		return Node{}, &SyntaxError{Line: 1 + strings.Count(t.text[:offset], "\n"), Err: err}
	}
	return Node{tree: t}, nil
}

// ParseString is [Parse] for a string, which it does not copy.
func ParseString(text string) (Node, error) {
	return Parse(unsafe.Slice(unsafe.StringData(text), len(text)))
}

// From indexes JSON that is known to be valid. Anything else gives an absent node.
func From(data []byte) Node {
	node, _ := Parse(data)
	return node
}

// index fills t.spans, or returns the offset and cause of the first fault.
func (t *tree) index(data []byte) (int, error) {
	// Every span but the root follows one of these bytes, and counting is far cheaper than regrowing.
	most := 1
	for _, mark := range []string{":", ",", "[", "{"} {
		most += strings.Count(t.text, mark)
	}
	spans := make([]span, 0, min(most, len(data)/2+1))

	// A decoder reads a bytes.Buffer in place.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var open []int
	for end := 0; ; {
		start := end
		token, err := decoder.ReadToken()
		if err != nil {
			return explain(err, len(data))
		}
		end = int(decoder.InputOffset())
		switch token.Kind() {
		case '{', '[':
			if len(open) == MaxDepth {
				return end, ErrTooDeep
			}
			open = append(open, len(spans))
			spans = append(spans, span{start: uint32(end - 1)})
		case '}', ']':
			closed := &spans[open[len(open)-1]]
			closed.end, closed.next = uint32(end), uint32(len(spans))
			open = open[:len(open)-1]
		default:
			for data[start] <= ' ' || data[start] == ',' || data[start] == ':' {
				start++
			}
			spans = append(spans, span{uint32(start), uint32(end), uint32(len(spans) + 1)})
		}
		if len(open) == 0 {
			if rest := bytes.TrimLeft(data[end:], " \t\r\n"); len(rest) > 0 {
				return len(data) - len(rest), errors.New("more text after the end of the JSON value")
			}
			t.spans = spans
			return 0, nil
		}
	}
}

func explain(err error, size int) (int, error) {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return size, errors.New("the JSON ends too soon")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return min(int(syntax.ByteOffset), size), syntax.Err
	}
	return size, err
}
