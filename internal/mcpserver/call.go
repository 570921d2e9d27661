package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/skillet/skillet/internal/exchange"
	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/skillspec"
)

// standIn names the only tool that mcp-go knows. It takes every call, which
// leaves it to the toolset to say what exists. Clients never see it.
const standIn = "any"

func redirectToStandIn(_ context.Context, _ any, request *mcp.CallToolRequest) {
	request.Params.Name = standIn
}

func (s *Server) callTool(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	x := incomingOf(ctx)
	name := x.params.Get("name").Text()

	var arguments json.RawMessage
	switch given := x.params.Get("arguments"); given.Kind() {
	case jsontree.Absent, jsontree.Null:
	case jsontree.Object:
		arguments = json.RawMessage(given.Raw())
	default:
		return nil, server.NewHandlerError(errorf(mcp.INVALID_PARAMS, "the arguments of a call must be a JSON object"))
	}

	// From 2026-07-28 there are no sessions, and a client is known only by what it shows.
	ctx, call := exchange.Open(ctx)
	if session := server.ClientSessionFromContext(ctx); session != nil && call.Caller == "" && !mcp.IsModernProtocol(protocolVersion(ctx)) {
		call.Caller = session.SessionID()
	}

	var err error
	x.payload, err = recovered(func() (*payload, error) {
		result, err := s.tools.Call(ctx, name, arguments)
		if err != nil {
			return nil, err
		}
		return encodeResult(result, protocolVersion(ctx))
	})
	if unknown, ok := errors.AsType[*skillspec.UnknownToolError](err); ok {
		return nil, server.NewHandlerError(errorf(mcp.INVALID_PARAMS, "%v", unknown))
	}
	return &mcp.CallToolResult{}, err
}

// encodeResult writes result as a CallToolResult of the given protocol version.
// Versions are dates, so they compare as strings.
func encodeResult(result *skillspec.Result, version string) (*payload, error) {
	content, structured := result.Content, jsontree.Node{}
	if len(result.Structured) > 0 {
		structured = jsontree.From(result.Structured)
	}
	// Structured content came with 2025-06-18, and had to be an object until 2026-07-28.
	fits := mcp.IsModernProtocol(version) ||
		version >= mcp.ProtocolVersion20250618 && structured.Kind() == jsontree.Object
	if structured.Exists() && !fits {
		if len(content) == 0 {
			content = []skillspec.Content{skillspec.Text(structured.Compact())}
		}
		structured = jsontree.Node{}
	}

	members := append(make(encoded, 0, 2*len(content)+2), []byte(`"content":[`))
	for i, block := range content {
		data, err := contentFor(version, block).MarshalJSON()
		if err != nil {
			return nil, err
		}
		if i > 0 {
			members = append(members, []byte(","))
		}
		members = append(members, data)
	}
	tail := append(make([]byte, 0, len(structured.Raw())+64), ']')
	if structured.Exists() {
		tail = structured.AppendJSON(jsontree.AppendName(tail, "structuredContent"))
	}
	if result.IsError {
		tail = append(tail, `,"isError":true`...)
	}
	body := &payload{replaces: "content", members: append(members, tail)}
	if len(result.Meta) > 0 {
		body.meta = jsontree.From(result.Meta)
	}
	return body, nil
}

// contentFor recasts a block whose type is newer than version, because a client
// refuses the whole result for one type that it does not know.
func contentFor(version string, block skillspec.Content) skillspec.Content {
	switch {
	case block.Type == "audio" && version < mcp.ProtocolVersion20250326:
		return skillspec.Content{Type: "resource", URI: "skillet:audio", MIMEType: block.MIMEType, Data: block.Data}
	case block.Type == "resource_link" && version < mcp.ProtocolVersion20250618:
		return skillspec.Text(strings.TrimSpace(fmt.Sprintf("Resource: %s %s", block.URI, block.MIMEType)))
	default:
		return block
	}
}
