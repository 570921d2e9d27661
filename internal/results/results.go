// Package results keeps large results out of a model's context. It holds on to
// them, and gives the model an outline, a first part and a tool to read the rest.
package results

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/skillet/skillet/internal/bigjson"
	"github.com/skillet/skillet/internal/derived"
	"github.com/skillet/skillet/internal/exchange"
	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/localtool"
	"github.com/skillet/skillet/skillspec"
)

// The limit on a result's text, in bytes, and the least that leaves room for a notice and something to read.
const (
	DefaultLimit = 32_000
	LeastLimit   = 1000
)

// Options say how results are shaped. The zero value is ready to use.
type Options struct {
	Limit    int   // zero means DefaultLimit
	Envelope bool  // give every result the shape {code, message, data}
	Store    Store // nil means temporary files
}

// Cap returns tools with their results held to a limit, and with the tool read_result added.
// It also applies the jq program that a call's exchange asks for.
func Cap(tools skillspec.Toolset, options Options) skillspec.Toolset {
	options.Limit = cmp.Or(options.Limit, DefaultLimit)
	if options.Store == nil {
		options.Store = &Files{}
	}
	c := &capped{inner: tools, Options: options}
	c.listing = derived.From(tools, c.list)
	return c
}

type capped struct {
	Options
	inner   skillspec.Toolset
	listing func(context.Context) (*listing, error)
}

type listing struct {
	tools  []skillspec.Summary
	reader *localtool.Tool
}

func (c *capped) list(tools []skillspec.Summary) *listing {
	name := readerName
	for slices.ContainsFunc(tools, func(tool skillspec.Summary) bool { return tool.Name == name }) {
		name += "_" // The source's own tool keeps its name.
	}
	reader := c.newReader(name)
	return &listing{append(slices.Clip(tools), reader.Summary()), reader}
}

func (c *capped) Unwrap() skillspec.Toolset { return c.inner }

func (c *capped) Tools(ctx context.Context) ([]skillspec.Summary, error) {
	l, err := c.listing(ctx)
	if err != nil {
		return nil, err
	}
	return l.tools, nil
}

// reader returns read_result if that is what name means, and otherwise nil.
func (c *capped) reader(ctx context.Context, name string) *localtool.Tool {
	if strings.HasPrefix(name, readerName) {
		if l, err := c.listing(ctx); err == nil && l.reader.Name == name {
			return l.reader
		}
	}
	return nil
}

func (c *capped) Describe(ctx context.Context, name string) (*skillspec.Tool, error) {
	if reader := c.reader(ctx, name); reader != nil {
		return reader.Definition(), nil
	}
	tool, err := c.inner.Describe(ctx, name)
	switch {
	case err != nil || tool.OutputSchema == nil:
	case c.Envelope:
		tool.OutputSchema = json.RawMessage(envelopeSchema)
	default: // A client would throw away the notice that stands for a large result.
		loose := jsontree.MapOf(jsontree.From(tool.OutputSchema)).Delete("required", "additionalProperties", "unevaluatedProperties")
		tool.OutputSchema = jsontree.Marshal(loose)
	}
	return tool, err
}

func (c *capped) Call(ctx context.Context, name string, arguments json.RawMessage) (*skillspec.Result, error) {
	ctx, x := exchange.Open(ctx)
	if reader := c.reader(ctx, name); reader != nil {
		return reader.Call(ctx, arguments)
	}
	var handle string
	x.Overflow = func(text io.Reader) (_ *skillspec.Result, err error) {
		handle, err = c.Store.Put(ctx, x.Caller, text)
		return skillspec.TextResult(""), err
	}
	result, err := c.inner.Call(ctx, name, arguments)
	if err != nil {
		return nil, err
	}
	filtered := x.Filter != nil && !result.IsError
	if handle == "" && !filtered {
		if whole := c.finish(result, x.Status); c.fits(whole) {
			return whole, nil
		}
	}

	r := split(result, handle != "", c.Limit/4)
	r.handle, r.status = handle, x.Status
	if filtered {
		r.filter = x.Filter
	}
	if tool, err := c.inner.Describe(ctx, name); err == nil {
		r.structured = tool.OutputSchema != nil
	}
	if handle != "" {
		return c.presentKept(ctx, r), nil
	}
	return c.present(ctx, r, bigjson.Section(r.text)), nil
}

func (c *capped) fits(result *skillspec.Result) bool {
	return textSize(result) <= c.Limit && len(result.Structured) <= c.Limit+len(`{"result":}`)
}

func textSize(result *skillspec.Result) int {
	size := -1
	for _, block := range result.Content {
		size += len(block.Text) + len("\n")
	}
	return size
}

// split finds the body of a result: the block that overflowed, or its largest text.
// If the other texts come to more than room, all of them together are the body.
func split(result *skillspec.Result, overflowed bool, room int) *reading {
	r := &reading{frame: *result}
	r.frame.Structured = nil
	blocks := result.Content
	body := slices.IndexFunc(blocks, func(block skillspec.Content) bool { return block.Type == "text" && block.Text == "" })
	for i, block := range blocks {
		if !overflowed && block.Text != "" && (body < 0 || len(block.Text) > len(blocks[body].Text)) {
			body = i
		}
	}
	switch {
	case body < 0 || !overflowed && len(result.Structured) > room+2*textSize(result): // The text only sums it up.
		r.text = string(result.Structured)
		if textSize(result) <= room {
			r.at = len(blocks)
			return r
		}
	case overflowed || textSize(result)-len(blocks[body].Text) <= room:
		r.text, r.at, r.frame.Content = blocks[body].Text, body, slices.Delete(slices.Clone(blocks), body, body+1)
		return r
	}
	r.text = strings.TrimSuffix(result.Text()+"\n"+r.text, "\n")
	r.frame.Content = slices.DeleteFunc(slices.Clone(blocks), func(block skillspec.Content) bool { return block.Text != "" })
	return r
}
