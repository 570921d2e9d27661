// Package audit records each call: as a line in a log, and in metrics.
package audit

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/skillet/skillet/internal/detail"
	"github.com/skillet/skillet/internal/exchange"
	"github.com/skillet/skillet/internal/gateway"
	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/policy"
	"github.com/skillet/skillet/internal/schema"
	"github.com/skillet/skillet/internal/secret"
	"github.com/skillet/skillet/skillspec"
)

// An Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	OK          Outcome = "ok"
	DryRun      Outcome = "dry_run"
	Refused     Outcome = "refused" // by policy
	Invalid     Outcome = "invalid" // the arguments were
	Unknown     Outcome = "unknown_tool"
	ToolError   Outcome = "tool_error"
	Cancelled   Outcome = "cancelled"
	Unreachable Outcome = "unreachable"
	Failed      Outcome = "failed"
)

// What an entry keeps of one string, and of all its arguments, in bytes.
const longestValue, roomForArguments = 256, 4096

// Options say where calls are recorded.
type Options struct {
	// Either may be nil.
	Log     *Log
	Metrics *Metrics

	// Secrets are masked wherever they stand, beside what looks secret.
	Secrets secret.Set

	// Warn is told of each line that could not be written, by an error that holds the line.
	// If it is nil, that error becomes the call's.
	Warn func(error)
}

// Record returns tools whose every call is recorded when it ends. It belongs just outside [policy.Enforce].
func Record(tools skillspec.Toolset, options Options) skillspec.Toolset {
	if options.Log == nil && options.Metrics == nil {
		return tools
	}
	return &recorded{tools, options}
}

type recorded struct {
	skillspec.Toolset
	Options
}

func (r *recorded) Unwrap() skillspec.Toolset { return r.Toolset }

func (r *recorded) Call(ctx context.Context, name string, arguments json.RawMessage) (result *skillspec.Result, err error) {
	started := time.Now()
	ctx, x := exchange.Open(ctx)
	ctx, decision := policy.Observe(ctx)
	var overflowed counter
	if overflow := x.Overflow; overflow != nil {
		x.Overflow = func(text io.Reader) (*skillspec.Result, error) { return overflow(io.TeeReader(text, &overflowed)) }
	}
	r.Metrics.fly(1)
	defer func() { // Deferred, so that a panic has its line too.
		if r.Metrics.fly(-1); errors.Is(err, exchange.ErrInputPending) {
			return // The call will be made again.
		}
		now := time.Now()
		entry := &Entry{
			Version: Version, Time: now.UTC().Truncate(time.Microsecond), Source: r.sourceOf(name), Tool: name,
			Decision: *decision, Outcome: outcome(ctx, *decision, result, err), Status: x.Status,
			DurationMS: float64(now.Sub(started).Microseconds()) / 1000, Bytes: int64(overflowed) + size(result),
		}
		if refused, ok := errors.AsType[*skillspec.ServerError](err); ok {
			entry.Code = refused.Code
		}
		r.Metrics.count(entry, result != nil)
		if failure := r.log(entry, x, arguments); failure != nil && r.Warn != nil {
			r.Warn(failure)
		} else if failure != nil {
			result, err = nil, errors.Join(err, failure)
		}
	}()
	return r.Toolset.Call(ctx, name, arguments)
}

// log adds what only the log needs, all of which the caller chose, and writes the entry.
func (r *recorded) log(entry *Entry, x *exchange.Exchange, arguments json.RawMessage) error {
	if r.Log == nil {
		return nil
	}
	for field, text := range map[*string]string{
		&entry.RequestID: cmp.Or(x.RequestID, strings.ToLower(rand.Text())), &entry.TraceID: traceID(x.Traceparent),
		&entry.Caller: x.Caller, &entry.Source: entry.Source, &entry.Tool: entry.Tool,
	} {
		text = r.Secrets.Mask(text)
		*field = text[:min(len(text), longestValue)]
	}
	redactor := secret.Redactor{Known: r.Secrets, Longest: longestValue, Room: roomForArguments}
	switch given := jsontree.From(arguments); {
	case len(arguments) == 0:
		entry.Arguments = json.RawMessage("{}")
	case given.Exists():
		entry.Arguments = redactor.JSON(given)
	default:
		entry.Arguments = jsontree.AppendString(nil, redactor.Text(string(arguments)))
	}
	err := r.Log.write(entry)
	if err != nil && r.Metrics != nil {
		r.Metrics.unwritten.Inc()
	}
	return err
}

// sourceOf goes by the name alone, so that it starts no server and holds for one that is down.
func (r *recorded) sourceOf(tool string) string {
	if _, merged := skillspec.As[detail.Router](r.Toolset); !merged {
		return skillspec.AboutOf(r.Toolset).Name
	}
	if source, _, found := strings.Cut(tool, gateway.Separator); found {
		return source
	}
	return ""
}

// traceID returns the second field of a W3C traceparent.
func traceID(traceparent string) string {
	if fields := strings.SplitN(traceparent, "-", 3); len(fields) == 3 && len(fields[1]) == 32 {
		return fields[1]
	}
	return ""
}

func outcome(ctx context.Context, decision policy.Decision, result *skillspec.Result, err error) Outcome {
	x := exchange.From(ctx)
	_, unknown := errors.AsType[*skillspec.UnknownToolError](err)
	_, gone := errors.AsType[*skillspec.UnreachableError](err)
	switch succeeded := err == nil && result != nil && !result.IsError; {
	case succeeded && x.DryRun:
		return DryRun
	case succeeded:
		return OK
	case errors.Is(ctx.Err(), context.Canceled):
		return Cancelled
	case decision.Refuses():
		return Refused
	case unknown:
		return Unknown
	case gone || x.Unreachable || errors.Is(err, context.DeadlineExceeded):
		return Unreachable
	case err != nil || result == nil:
		return Failed
	case x.Status == 0 && len(result.Content) > 0 && strings.HasPrefix(result.Content[0].Text, new(schema.Invalid).Error()):
		return Invalid
	}
	return ToolError
}

// size counts structured content only as far as it exceeds the text, which as a rule repeats it.
func size(result *skillspec.Result) int64 {
	if result == nil {
		return 0
	}
	text, data := 0, 0
	for _, block := range result.Content {
		text, data = text+len(block.Text), data+len(block.Data)
	}
	return int64(max(text, len(result.Structured)) + data)
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
