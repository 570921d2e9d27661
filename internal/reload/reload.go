// Package reload replaces a toolset while it is being served, when the files behind it change.
package reload

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"github.com/skillet/skillet/skillspec"
)

// A Toolset stands for whichever was last set. A call in flight stays with the one that it began on.
type Toolset struct {
	current atomic.Pointer[skillspec.Toolset]
}

// New returns a toolset that stands for tools.
func New(tools skillspec.Toolset) *Toolset {
	t := &Toolset{}
	t.Set(tools)
	return t
}

// Set replaces the tools.
func (t *Toolset) Set(tools skillspec.Toolset) { t.current.Store(&tools) }

// Unwrap returns the current tools.
func (t *Toolset) Unwrap() skillspec.Toolset { return *t.current.Load() }

// Tools implements [skillspec.Toolset].
func (t *Toolset) Tools(ctx context.Context) ([]skillspec.Summary, error) {
	return t.Unwrap().Tools(ctx)
}

// Describe implements [skillspec.Toolset].
func (t *Toolset) Describe(ctx context.Context, name string) (*skillspec.Tool, error) {
	return t.Unwrap().Describe(ctx, name)
}

// Call implements [skillspec.Toolset].
func (t *Toolset) Call(ctx context.Context, name string, arguments json.RawMessage) (*skillspec.Result, error) {
	return t.Unwrap().Call(ctx, name, arguments)
}
