package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/skillet/skillet/internal/exchange"
	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/skillspec"
)

// maxInputRounds stops a server that never has enough input.
const maxInputRounds = 32

// A call is a request in flight.
type call struct {
	ctx      context.Context
	exchange *exchange.Exchange

	id     int64
	method string
	params json.RawMessage
	header http.Header
	answer chan jsontree.Node // takes the first answer, as a whole message

	asking int // how many of the server's requests it is answering; guarded by Session.mu

	mu       sync.Mutex // held while the caller is told something, so that nothing is told after the call
	finished bool
}

func (c *call) message() []byte {
	return jsontree.Map{}.Add("jsonrpc", "2.0").Add("id", c.id).Add("method", c.method).Add("params", c.params).
		AppendJSON(make([]byte, 0, len(c.params)+96))
}

func (c *call) deliver(answer jsontree.Node) {
	select {
	case c.answer <- answer:
	default:
	}
}

func (c *call) greets() bool { return c.method == "initialize" || c.method == "server/discover" }

// isWork reports whether the call does something for a caller, as opposed to keeping the session going.
func (c *call) isWork() bool {
	return !c.greets() && !strings.HasSuffix(c.method, "/list") && c.method != "subscriptions/listen" && c.method != "ping"
}

func (c *call) notify(method string, params json.RawMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.finished && c.exchange.Notify != nil {
		c.exchange.Notify(method, params)
	}
}

// Call runs a tool, whether or not the server lists it.
func (s *Session) Call(ctx context.Context, name string, arguments json.RawMessage) (*skillspec.Result, error) {
	object, err := parseObject("arguments", arguments)
	if err != nil {
		return skillspec.ErrorResult("%v", err), nil
	}
	answer, err := s.request(ctx, "tools/call", jsontree.Map{}.Add("name", name).Add("arguments", object))
	if err != nil {
		return nil, err
	}
	result := &skillspec.Result{Content: []skillspec.Content{}, IsError: answer.Get("isError").True()}
	content := answer.Get("content")
	for _, block := range content.Items() {
		result.Content = append(result.Content, contentOf(block))
	}
	if kind := content.Kind(); kind == jsontree.String || kind == jsontree.Object {
		result.Content = append(result.Content, contentOf(content))
	}
	if structured := answer.Get("structuredContent"); structured.Exists() {
		result.Structured = structured.AppendJSON(nil)
	}
	if meta := ownMeta(answer); meta != nil {
		result.Meta = meta.AppendJSON(nil)
	}
	return result, nil
}

// contentOf reads a block. Anything else that stands in its place is kept as text.
func contentOf(block jsontree.Node) skillspec.Content {
	var content skillspec.Content
	if block.Kind() == jsontree.String {
		return skillspec.Text(block.Text())
	}
	if content.UnmarshalJSON([]byte(block.Raw())) != nil {
		return skillspec.Text(block.Compact())
	}
	return content
}

// ReadResource returns MCP's ReadResourceResult.
func (s *Session) ReadResource(ctx context.Context, uri string) (json.RawMessage, error) {
	return withoutEnvelope(s.request(ctx, "resources/read", jsontree.Map{}.Add("uri", uri)))
}

// GetPrompt returns MCP's GetPromptResult.
func (s *Session) GetPrompt(ctx context.Context, name string, arguments map[string]string) (json.RawMessage, error) {
	if arguments == nil {
		arguments = map[string]string{}
	}
	return withoutEnvelope(s.request(ctx, "prompts/get", jsontree.Map{}.Add("name", name).Add("arguments", arguments)))
}

// Request sends any other request, and returns its result. Those that 2026-07-28 has dropped (ping,
// logging/setLevel, resources/subscribe and unsubscribe) are put to such a server in its own terms.
// Callers share the server: a subscription lasts until each has ended it, and the log level only falls.
func (s *Session) Request(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	object, err := parseObject("params", params)
	if err != nil {
		return nil, err
	}
	switch {
	case method == "ping" && s.peer.Load().modern():
		_, err = s.request(ctx, "server/discover", nil)
	case method == "logging/setLevel":
		err = s.admitLogs(ctx, exchange.Level(object.Get("level").Text()))
	case method == "resources/subscribe":
		err = s.watch(ctx, object.Get("uri").Text())
	case method == "resources/unsubscribe":
		err = s.unwatch(ctx, object.Get("uri").Text())
	default:
		return withoutEnvelope(s.request(ctx, method, jsontree.MapOf(object)))
	}
	if err != nil {
		return nil, err
	}
	return json.RawMessage("{}"), nil
}

func parseObject(what string, text json.RawMessage) (jsontree.Node, error) {
	if len(text) == 0 || string(text) == "null" {
		return jsontree.ParseString("{}")
	}
	object, err := jsontree.Parse(text)
	if err != nil {
		return object, fmt.Errorf("the %s are not valid JSON: %w", what, err)
	}
	if object.Kind() != jsontree.Object {
		return object, fmt.Errorf("the %s must be a JSON object", what)
	}
	return object, nil
}

// withoutEnvelope drops the members of a result that concern only this connection.
func withoutEnvelope(result jsontree.Node, err error) (json.RawMessage, error) {
	if err != nil {
		return nil, err
	}
	members := jsontree.MapOf(result).Delete("resultType", "ttlMs", "cacheScope")
	if meta := ownMeta(result); meta != nil {
		return members.Set("_meta", meta).AppendJSON(nil), nil
	}
	return members.Delete("_meta").AppendJSON(nil), nil
}

// ownMeta returns the _meta of a result or of params, less the protocol's keys, or nil if that leaves none.
func ownMeta(object jsontree.Node) jsontree.Map {
	var meta jsontree.Map
	for name, value := range object.Get("_meta").Members() {
		if !strings.HasPrefix(name, "io.modelcontextprotocol/") {
			meta = meta.Add(name, value)
		}
	}
	return meta
}

// request sees a request through to its final result, or to the end of its caller's round.
func (s *Session) request(ctx context.Context, method string, params jsontree.Map) (jsontree.Node, error) {
	if caller := exchange.From(ctx); takesInput(method) {
		if caller.LogLevel != "" {
			_ = s.admitLogs(ctx, caller.LogLevel) // The call is worth making without its logs.
		}
		if caller.Round != nil {
			return s.requestInRounds(ctx, caller, method, params)
		}
	}
	return s.persist(ctx, method, params)
}

// persist sends a request, and sends it again only where the server asks for that, or has said that it did not run it.
func (s *Session) persist(ctx context.Context, method string, params jsontree.Map) (jsontree.Node, error) {
	sent, retried := params, false
	for range maxInputRounds {
		p := s.peer.Load()
		result, err := s.roundTrip(ctx, p, method, sent)
		var refused *skillspec.ServerError
		switch {
		case !retried && errors.Is(err, errExpired):
			retried, err = true, s.renew(ctx, p)
		case !retried && s.mirrorsArguments(p, method) && errors.As(err, &refused) && refused.Code == mcp.HEADER_MISMATCH:
			s.tools.doubt() // The tool's x-mcp-header annotations may have changed.
			retried, err = true, nil
		case result.Get("resultType").Text() == "input_required":
			sent, err = s.withInput(ctx, method, params, result)
		default:
			return result, err
		}
		if err != nil {
			return jsontree.Node{}, err
		}
	}
	return jsontree.Node{}, fmt.Errorf("the server still wants input after %d rounds", maxInputRounds)
}

// roundTrip sends one request, and waits for its answer.
func (s *Session) roundTrip(ctx context.Context, p *peer, method string, params jsontree.Map) (jsontree.Node, error) {
	if err := ctx.Err(); err != nil {
		return jsontree.Node{}, err
	}
	c := &call{ctx: ctx, exchange: exchange.From(ctx), method: method, answer: make(chan jsontree.Node, 1)}
	s.begin(c)
	defer s.finish(c)
	c.params = s.withMeta(p, c, params).AppendJSON(nil)
	if p.modern() && s.transport == skillspec.HTTP {
		c.header = s.routingHeader(ctx, p, c)
	}
	if s.options.Trace != nil {
		s.trace(true, string(c.message()))
	}

	err := s.wire.request(ctx, c)
	if err == nil {
		select {
		case answer := <-c.answer:
			return s.resultOf(answer)
		case <-ctx.Done():
		case <-s.Done():
		}
	}
	switch {
	case len(c.answer) > 0:
		return s.resultOf(<-c.answer)
	case ctx.Err() != nil:
		s.cancel(p, c)
		return jsontree.Node{}, ctx.Err()
	case s.Err() != nil:
		return jsontree.Node{}, s.Err()
	}
	return jsontree.Node{}, s.unreachable(err)
}

func (s *Session) begin(c *call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	c.id, s.calls[s.lastID] = s.lastID, c
}

func (s *Session) finish(c *call) {
	s.mu.Lock()
	delete(s.calls, c.id)
	s.mu.Unlock()
	c.mu.Lock()
	c.finished = true
	c.mu.Unlock()
}

func (s *Session) resultOf(answer jsontree.Node) (jsontree.Node, error) {
	failure := answer.Get("error")
	if !failure.Exists() || failure.Kind() == jsontree.Null {
		return answer.Get("result"), nil
	}
	refusal := &skillspec.ServerError{Code: mcp.INTERNAL_ERROR, Message: failure.Get("message").Text()}
	if code, err := strconv.Atoi(failure.Get("code").Text()); err == nil {
		refusal.Code = code
	}
	if refusal.Message == "" {
		refusal.Message = failure.Compact()
	}
	refusal.Message = s.secrets.Mask(refusal.Message)
	if data := []byte(s.secrets.Mask(failure.Get("data").Compact())); failure.Get("data").Exists() && json.Valid(data) {
		refusal.Data = data
	}
	return jsontree.Node{}, refusal
}

// cancel tells the server that nobody waits for a call any more. In 2026-07-28 over HTTP, closing its stream has said so.
func (s *Session) cancel(p *peer, c *call) {
	if c.greets() || p.modern() && s.transport == skillspec.HTTP {
		return
	}
	s.cancelling.RLock()
	go func() {
		defer s.cancelling.RUnlock()
		ctx, stop := context.WithTimeout(s.life, 2*time.Second)
		defer stop()
		_ = s.notify(ctx, "notifications/cancelled", jsontree.Map{}.Add("requestId", c.id).Add("reason", c.ctx.Err().Error()))
	}()
}

func (s *Session) notify(ctx context.Context, method string, params jsontree.Map) error {
	message := jsontree.Map{}.Add("jsonrpc", "2.0").Add("method", method)
	if params != nil {
		message = message.Add("params", params)
	}
	return s.post(ctx, message)
}

func (s *Session) post(ctx context.Context, message jsontree.Map) error {
	encoded := message.AppendJSON(nil)
	if s.options.Trace != nil {
		s.trace(true, string(encoded))
	}
	if err := s.wire.post(ctx, encoded); err != nil {
		return s.unreachable(err)
	}
	return nil
}
