// Package reload replaces a toolset while it is being served, when the files behind it change.
package reload

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"sync/atomic"
	"time"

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

const interval = 200 * time.Millisecond

// Watch calls changed each time that one of the files has changed and then kept still, until ctx is done.
// A file counts as changed if it is newer than since when it is first seen.
//
// It polls. Notifications are lost when an editor renames a file into place,
// when a symbolic link is turned, and across most container and network mounts.
func Watch(ctx context.Context, since time.Time, files func() []string, changed func()) {
	seen := map[string]string{}
	unsettled := false
	for ticks := time.Tick(interval); ; {
		moving := false
		for _, path := range files() {
			state, fresh := "missing", false
			if info, err := os.Stat(path); err == nil {
				state, fresh = fmt.Sprint(info.Size(), info.ModTime()), info.ModTime().After(since)
			}
			before, known := seen[path]
			seen[path], moving = state, moving || known && before != state || !known && fresh
		}
		if unsettled && !moving {
			since = time.Now()
			changed()
		}
		unsettled = moving
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
