// Package gateway puts many sources behind one toolset.
package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillet/skillet/internal/derived"
	"github.com/skillet/skillet/internal/naming"
	"github.com/skillet/skillet/skillspec"
)

// Separator stands between the name of a source and that of its tool or prompt.
const Separator = "__"

// A Member is one source. Its first use may be slow, or fail.
type Member struct {
	Name  string
	Tools skillspec.Toolset
}

// Options say how members are merged.
type Options struct {
	// Patience is how long a list waits for members that are still starting. Zero means as long as they take.
	Patience time.Duration

	// Changed, if set, is called when a member has started too late for a list.
	Changed func()
}

// Merged offers the tools of its members as <source>__<tool>. A member that fails costs only its own.
// A call starts only the member that it is for.
type Merged struct {
	members []*member
	options Options
	start   func() <-chan struct{} // starts all members; the channel closes when lists should wait no more

	mu    sync.Mutex
	parts []*renamed // what whole was made of
	whole []skillspec.Summary
}

type member struct {
	Member
	listing func(context.Context) (*renamed, error)
	started chan struct{}
}

// renamed is a member's tools under their merged names.
type renamed struct {
	tools []skillspec.Summary
	own   map[string]string // merged name -> the member's
}

// Merge returns the toolset of members, whose names must differ. It starts none of them.
func Merge(members []Member, options Options) *Merged {
	m := &Merged{options: options}
	for _, given := range members {
		rename := func(tools []skillspec.Summary) *renamed { return prefix(given.Name, tools) }
		m.members = append(m.members, &member{given, derived.From(given.Tools, rename), make(chan struct{})})
	}
	m.start = sync.OnceValue(m.startAll)
	return m
}

func prefix(source string, tools []skillspec.Summary) *renamed {
	claims := make([]naming.Claim, len(tools))
	for i := range tools {
		wanted := source + Separator + tools[i].Name
		claims[i] = naming.Claim{Name: naming.Tool(wanted), Key: wanted}
		claims[i].Exact = claims[i].Name == wanted
	}
	r := &renamed{slices.Clone(tools), make(map[string]string, len(tools))}
	for i, name := range naming.Settle(claims) {
		r.tools[i].Name, r.own[name] = name, tools[i].Name
	}
	return r
}

func (m *Merged) startAll() <-chan struct{} {
	waited, stopWaiting := context.WithCancel(context.Background())
	if m.options.Patience > 0 {
		time.AfterFunc(m.options.Patience, stopWaiting)
	}
	var starting sync.WaitGroup
	for _, member := range m.members {
		starting.Go(func() {
			_, err := member.listing(context.Background()) // A member keeps its own failure.
			close(member.started)
			if err == nil && waited.Err() != nil && m.options.Changed != nil {
				m.options.Changed()
			}
		})
	}
	go func() {
		starting.Wait()
		stopWaiting()
	}()
	return waited.Done()
}

// ready returns the members that have started, or failed to, once they have been waited for.
func (m *Merged) ready(ctx context.Context) ([]*member, error) {
	select {
	case <-m.start():
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return slices.DeleteFunc(slices.Clone(m.members), func(member *member) bool {
		select {
		case <-member.started:
			return false
		default:
			return true
		}
	}), nil
}

// About serves [skillspec.AboutOf].
func (m *Merged) About() skillspec.About {
	names := make([]string, len(m.members))
	for i, member := range m.members {
		names[i] = member.Name
	}
	return skillspec.About{Name: "skillet", Description: "The tools of " + strings.Join(names, ", ") + "."}
}

// Tools implements [skillspec.Toolset].
func (m *Merged) Tools(ctx context.Context) ([]skillspec.Summary, error) {
	members, err := m.ready(ctx)
	parts := make([]*renamed, 0, len(members))
	for _, member := range members {
		if part, err := member.listing(ctx); err == nil {
			parts = append(parts, part)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Equal(parts, m.parts) {
		m.parts, m.whole = parts, nil
		taken := map[string]bool{} // by sources such as a and a__b
		for _, part := range parts {
			for _, tool := range part.tools {
				if !taken[tool.Name] {
					m.whole, taken[tool.Name] = append(m.whole, tool), true
				}
			}
		}
	}
	return m.whole, err
}

// find returns the member that has a tool, and its name there.
func (m *Merged) find(ctx context.Context, name string) (skillspec.Toolset, string, error) {
	var failure error
	var nearby []skillspec.Summary
	for _, member := range m.members {
		if head := member.Name + Separator; !strings.HasPrefix(name, head[:min(len(head), naming.KeptHead)]) {
			continue
		}
		part, err := member.listing(ctx)
		if err != nil {
			failure = errors.Join(failure, err)
		} else if own, found := part.own[name]; found {
			return member.Tools, own, nil
		} else {
			nearby = append(nearby, part.tools...)
		}
	}
	if failure == nil && nearby == nil {
		nearby, failure = m.Tools(ctx)
	}
	if failure != nil {
		return nil, "", failure
	}
	return nil, "", skillspec.UnknownTool(name, nearby)
}

// Route implements detail.Router.
func (m *Merged) Route(name string) (skillspec.Toolset, string) {
	tools, own, _ := m.find(context.Background(), name)
	return tools, own
}

// Describe implements [skillspec.Toolset].
func (m *Merged) Describe(ctx context.Context, name string) (*skillspec.Tool, error) {
	tools, own, err := m.find(ctx, name)
	if err != nil {
		return nil, err
	}
	tool, err := tools.Describe(ctx, own)
	if err == nil {
		tool.Name = name
	}
	return tool, err
}

// Call implements [skillspec.Toolset].
func (m *Merged) Call(ctx context.Context, name string, arguments json.RawMessage) (*skillspec.Result, error) {
	tools, own, err := m.find(ctx, name)
	if err != nil {
		return nil, err
	}
	return tools.Call(ctx, own, arguments)
}
