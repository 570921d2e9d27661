package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/skillet/skillet/internal/exchange"
	"github.com/skillet/skillet/internal/jsontree"
)

const (
	sessionIdleTTL = 30 * time.Minute

	// heartbeat keeps a quiet stream alive through proxies, and its session from expiring.
	heartbeat = 30 * time.Second
)

// Handler serves Streamable HTTP at /mcp and legacy SSE at /sse, whose messages
// go to /message. A body may hold 64 MiB. On every path, a request whose Host or
// Origin is neither loopback nor allowed by options is refused.
//
// A handler keeps a goroutine that expires idle sessions, so make one for a server's whole life.
func (s *Server) Handler(options HTTPOptions) http.Handler {
	streamable := &streamableTransport{server: s, transport: server.NewStreamableHTTPServer(s.protocol,
		server.WithDisableLocalhostProtection(true), // options.Guard covers all paths.
		server.WithMaxRequestBodyBytes(maxMessageBytes),
		server.WithSessionIdleTTL(sessionIdleTTL),
		server.WithHeartbeatInterval(heartbeat),
		server.WithStreamableHTTPLogger(slog.New(slog.DiscardHandler)),
	)}
	sse := &sseTransport{server: s}

	mux := http.NewServeMux()
	mux.Handle("/mcp", streamable)
	mux.Handle("/mcp/{$}", streamable)
	mux.HandleFunc("GET /sse", sse.stream)
	mux.HandleFunc("POST "+sseMessagePath, sse.message)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Not found. This is an MCP server: connect to /mcp with Streamable HTTP, or to /sse with legacy SSE.", http.StatusNotFound)
	})
	return options.Guard(mux)
}

// streamableTransport puts raw payloads, batches and draining around mcp-go's Streamable HTTP.
type streamableTransport struct {
	server    *Server
	transport *server.StreamableHTTPServer
}

func (t *streamableTransport) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		t.serveUntilDrain(&completingWriter{server: t.server, incoming: &incoming{}, header: http.Header{}, out: w}, r)
		return
	}
	message, ok := readMessage(w, r)
	if !ok {
		return
	}
	// Without the header, the transport's specification has servers assume 2025-03-26.
	version := cmp.Or(r.Header.Get(mcp.HeaderProtocolVersion), mcp.ProtocolVersion20250326)
	ctx := withAssumedVersion(r.Context(), version)
	if message.Kind() == jsontree.Array {
		t.serveBatch(w, r.WithContext(ctx), message)
		return
	}

	t.server.traceReceived(message)
	x := newIncoming(message, exchange.OriginOf(ctx))
	out := &completingWriter{server: t.server, incoming: x, modern: mcp.IsModernProtocol(version), header: http.Header{}, out: w}
	x.aside = out.send
	r = r.WithContext(withIncoming(ctx, x))
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(x.envelope())), int64(len(x.envelope()))
	if x.isAboutSkills() {
		r.Header = r.Header.Clone()
		x.disguiseHeader(r.Header)
	}
	switch {
	case x.isResponse() && t.server.takeResponse(r.Header.Get(server.HeaderKeySessionID), x):
		w.WriteHeader(http.StatusAccepted)
	case x.method == mcp.MethodNotificationCancelled && mcp.IsModernProtocol(version):
		// With no session, the id may be another client's. Hanging up is how these clients cancel.
		w.WriteHeader(http.StatusAccepted)
	case x.method == mcp.MethodSubscriptionsListen:
		if drained := t.serveUntilDrain(out, r); drained && out.streaming {
			out.send(subscriptionEnded(x.id))
		}
	default:
		t.transport.ServeHTTP(out, r)
	}
}

// serveUntilDrain serves a stream that has no end of its own, and reports whether [Serve] ended it.
func (t *streamableTransport) serveUntilDrain(w http.ResponseWriter, r *http.Request) bool {
	ctx, end := context.WithCancel(r.Context())
	defer end()
	stop := context.AfterFunc(accepting(ctx), end)
	t.transport.ServeHTTP(w, r.WithContext(ctx))
	return !stop()
}

// subscriptionEnded is the response that tells a graceful end from a broken connection.
func subscriptionEnded(id jsontree.Node) encoded {
	result := jsontree.Map{}.
		Add("resultType", mcp.ResultTypeComplete).
		Add("_meta", jsontree.Map{}.Add(mcp.MetaKeySubscriptionID, id))
	return encoded{responseTo(id).Add("result", result).AppendJSON(nil)}
}

// serveBatch answers a JSON-RPC batch, which 2025-03-26 requires and mcp-go lacks.
func (t *streamableTransport) serveBatch(w http.ResponseWriter, r *http.Request, batch jsontree.Node) {
	if version := protocolVersion(r.Context()); version > mcp.ProtocolVersion20250326 {
		refuse(w, http.StatusBadRequest, errorf(mcp.INVALID_REQUEST, "protocol version %.32s has no batches", version))
		return
	}
	answered := false
	// Under the client's session id, mcp-go finds these requests when a later POST cancels one.
	sessionID := cmp.Or(r.Header.Get(server.HeaderKeySessionID), rand.Text())
	c := t.server.connect(r.Context(), sessionID, func(answers encoded) error {
		answered = true
		w.Header().Set("Content-Type", "application/json")
		return answers.writeFramed(w, "", "\n")
	})
	defer c.hangUp()
	c.aside = nil
	c.receive(batch, exchange.OriginOf(r.Context()))
	c.finish()
	if !answered {
		w.WriteHeader(http.StatusAccepted)
	}
}

// readMessage reads the body of a POST, or answers with the reason why it cannot.
func readMessage(w http.ResponseWriter, r *http.Request) (message jsontree.Node, ok bool) {
	if r.ContentLength > maxMessageBytes {
		refuse(w, http.StatusRequestEntityTooLarge, tooLarge())
		return message, false
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessageBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		refuse(w, http.StatusRequestEntityTooLarge, tooLarge())
		return message, false
	}
	message, failure := parseMessage(body)
	if err != nil {
		failure = errorf(mcp.PARSE_ERROR, "reading the message: %v", err)
	}
	if failure != nil {
		refuse(w, http.StatusBadRequest, failure)
	}
	return message, failure == nil
}

func refuse(w http.ResponseWriter, status int, reason *protocolError) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = reason.response(jsontree.Node{}).writeFramed(w, "", "\n") // Nobody is left to tell.
}
