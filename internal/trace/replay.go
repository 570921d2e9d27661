package trace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/results"
	"github.com/skillet/skillet/internal/secret"
	"github.com/skillet/skillet/skillspec"
)

// A Call is a tools/call of a trace.
type Call struct {
	Line      int
	Source    string // that it was sent to; empty for a client's call
	Tool      string
	Arguments jsontree.Node
	Response  jsontree.Node // absent if the trace has none that is surely its own
}

// Calls returns the calls that clients made or, if there are none, those that were sent to sources.
// With [ErrCutShort], it still returns those before the cut.
func Calls(path string) ([]*Call, error) {
	var clients, sources []*Call
	var failure error
	byRequest := map[*Record]*Call{}
	for record, err := range Read(path) {
		if failure = err; err != nil {
			break
		}
		if call := byRequest[record.Request]; call != nil {
			call.Response = record.Message
		} else if record.Method() == "tools/call" {
			params := record.Message.Get("params")
			call := &Call{Line: record.Line, Tool: params.Get("name").Text(), Arguments: params.Get("arguments")}
			if byRequest[record] = call; record.Peer == Client && !record.Sent {
				clients = append(clients, call)
			} else {
				call.Source, sources = record.Peer, append(sources, call)
			}
		}
	}
	if clients == nil {
		return sources, failure
	}
	return clients, failure
}

// A Replayer sends calls again.
type Replayer struct {
	// Tools are the sources' own. Direct and Searched are the same as a client sees them in each mode.
	Tools, Direct, Searched skillspec.Toolset

	// Writes has calls sent that are not read-only.
	Writes bool

	// Ignore names members that may differ, at any depth.
	Ignore []string

	// Secrets are those that the trace's writer knew.
	Secrets secret.Set
}

// A Verdict is what became of one call. It has a reason to be skipped, or was sent.
type Verdict struct {
	Tool        string // behind any of search mode's
	Skipped     string
	Differences []string
}

// Replay sends a call, if it may be sent, and compares the answers. An error says that a source cannot be reached.
func (r *Replayer) Replay(ctx context.Context, call *Call) (Verdict, error) {
	tools, verdict := r.Searched, Verdict{Tool: call.Tool}
	if call.Source != "" {
		tools = r.Tools
	}
	tool, err := r.Tools.Describe(ctx, call.Tool)
	if call.Source == "" && err == nil { // Search mode's tools would hide a source's own of the same name.
		tools = r.Direct
	}
	relayed := isUnknown(err) && relays(call.Tool)
	if relayed {
		verdict.Tool = call.Arguments.Get("name").Text()
		tool, err = r.Tools.Describe(ctx, verdict.Tool)
	}
	switch {
	case err != nil && !isUnknown(err):
		return verdict, err
	case err != nil && !relayed && strings.TrimRight(call.Tool, "_") == "read_result":
		verdict.Skipped = "its handle has expired"
	case strings.Contains(call.Arguments.Raw(), secret.Masked):
		verdict.Skipped = "its arguments were masked"
	case !call.Response.Exists():
		verdict.Skipped = "the trace has no answer to compare with"
	case call.Response.Pointer("/result/resultType").Text() == "input_required":
		verdict.Skipped = "it was answered with a question"
	case err == nil && tool.Class() != skillspec.Read && !r.Writes:
		verdict.Skipped = fmt.Sprintf("its class is %s; --writes sends it", tool.Class())
	}
	if verdict.Skipped != "" {
		return verdict, nil
	}

	result, err := tools.Call(ctx, call.Tool, json.RawMessage(call.Arguments.Raw()))
	response := jsontree.Map{}.Add("result", result)
	if refused, ok := errors.AsType[*skillspec.ServerError](err); ok {
		response = jsontree.Map{}.Add("error", refused)
	} else if isUnknown(err) {
		response = jsontree.Map{}.Add("error", jsontree.Map{}.Add("message", err.Error()))
	} else if err != nil {
		return verdict, err
	}
	now := jsontree.From(secret.Redactor{Known: r.Secrets}.JSON(jsontree.From(jsontree.Marshal(response))))
	verdict.Differences = compare(call.Response, now, r.Ignore)
	return verdict, nil
}

func isUnknown(err error) bool {
	_, unknown := errors.AsType[*skillspec.UnknownToolError](err)
	return unknown
}

// compare lists how two responses differ in what a model would see.
func compare(before, now jsontree.Node, ignore []string) []string {
	const most = 10
	c := comparison{ignore: ignore}
	was, is := before.Get("result"), now.Get("result")
	switch {
	case kindOf(before) != kindOf(now):
		return []string{fmt.Sprintf("was %s, is %s: %s", kindOf(before), kindOf(now), clip(gist(now), 200))}
	case !was.Exists():
		c.values("error", before.Pointer("/error/message"), now.Pointer("/error/message"))
	default:
		c.values("content", was.Get("content"), is.Get("content"))
		// An older client is given no structured content, and as a rule the text repeats it.
		if structured := was.Get("structuredContent"); structured.Exists() && c.found == nil {
			c.values("structuredContent", structured, is.Get("structuredContent"))
		}
	}
	if len(c.found) > most {
		return append(c.found[:most], fmt.Sprintf("and %d more", len(c.found)-most))
	}
	return c.found
}

func kindOf(response jsontree.Node) string {
	switch {
	case !response.Get("result").Exists():
		return "a protocol error"
	case response.Pointer("/result/isError").True():
		return "a tool error"
	}
	return "a success"
}

func gist(response jsontree.Node) string {
	if message := response.Pointer("/error/message"); message.Exists() {
		return message.Raw()
	}
	return response.Pointer("/result/content/0/text").Raw()
}

type comparison struct{ ignore, found []string }

// values compares JSON by value, also where it is held in a string. A masked value equals any other.
func (c *comparison) values(path string, was, is jsontree.Node) {
	switch kind := was.Kind(); {
	case was.Text() == secret.Masked && is.Exists():
	case kind != is.Kind() || kind < jsontree.String && was.Raw() != is.Raw():
		c.differ(path, was.Raw(), is.Raw())
	case kind == jsontree.String:
		c.texts(path, results.Steady(was.Text()), results.Steady(is.Text()))
	case kind == jsontree.Array:
		var items []jsontree.Node
		for _, item := range is.Items() {
			items = append(items, item)
		}
		if was.Len() != len(items) {
			c.differ(path+" | length", fmt.Sprint(was.Len()), fmt.Sprint(len(items)))
		}
		for i, item := range was.Items() {
			if i < len(items) {
				c.values(fmt.Sprintf("%s[%d]", path, i), item, items[i])
			}
		}
	case kind == jsontree.Object:
		var names []string
		pairs := map[string][2]jsontree.Node{}
		for side, object := range []jsontree.Node{was, is} {
			for name, member := range object.Members() {
				pair, seen := pairs[name]
				if !seen && !slices.Contains(c.ignore, name) {
					names = append(names, name)
				}
				pair[side] = member
				pairs[name] = pair
			}
		}
		for _, name := range names {
			c.values(path+"."+name, pairs[name][0], pairs[name][1])
		}
	}
}

// texts compares line by line what is not JSON as a whole, since a fence or a notice may stand around some.
func (c *comparison) texts(path, was, is string) {
	if was == is {
		return
	}
	before, now := jsontree.From([]byte(was)), jsontree.From([]byte(is))
	if before.Kind() >= jsontree.Array && now.Kind() >= jsontree.Array {
		c.values(path, before, now)
		return
	}
	if lines, others := strings.Split(was, "\n"), strings.Split(is, "\n"); len(lines) > 1 && len(lines) == len(others) {
		for i := range lines {
			c.texts(path, lines[i], others[i])
		}
		return
	}
	if len(was) > shownOfValue || len(is) > shownOfValue { // Start near the difference.
		same := 0
		for same < min(len(was), len(is)) && was[same] == is[same] {
			same++
		}
		if from := same - shownOfValue/4; from > 0 {
			was, is = "…"+strings.ToValidUTF8(was[from:], ""), "…"+strings.ToValidUTF8(is[from:], "")
		}
	}
	c.differ(path, string(jsontree.Marshal(was)), string(jsontree.Marshal(is)))
}

const shownOfValue = 80

func (c *comparison) differ(path, was, is string) {
	show := func(raw string) string {
		if raw == "" {
			return "absent"
		}
		return clip(raw, shownOfValue)
	}
	c.found = append(c.found, fmt.Sprintf("%s: was %s, is %s", path, show(was), show(is)))
}
