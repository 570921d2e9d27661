// Package mcpserver serves a [skillspec.Toolset] over MCP: stdio, Streamable
// HTTP and legacy SSE, in protocol 2026-07-28 and the four versions before it.
//
// mcp-go decides everything about the protocol, but sees only the envelope of a
// message, and not even that of a plain call after a handshake. Arguments, results and
// tool lists travel beside it, so that they keep every digit and are never decoded on the way.
package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/skillet/skillet/skillspec"
)

// A Server serves one toolset to any number of clients, on any mix of transports.
type Server struct {
	tools    skillspec.Toolset
	protocol *server.MCPServer
	list     atomic.Pointer[toolList]
}

// New returns a server for tools, which introduces itself by [skillspec.AboutOf].
// The instructions are read again for each client.
func New(tools skillspec.Toolset) *Server {
	s := &Server{tools: tools}
	s.list.Store(newToolList())

	hooks := &server.Hooks{}
	hooks.AddAfterListTools(s.listTools)
	hooks.AddBeforeCallTool(redirectToStandIn)
	hooks.AddAfterInitialize(func(_ context.Context, _ any, _ *mcp.InitializeRequest, result *mcp.InitializeResult) {
		result.Instructions = skillspec.AboutOf(tools).Instructions
	})
	hooks.AddAfterDiscover(func(_ context.Context, _ any, _ *mcp.DiscoverRequest, result *mcp.DiscoverResult) {
		result.Instructions = skillspec.AboutOf(tools).Instructions
	})
	about := skillspec.AboutOf(tools)
	s.protocol = server.NewMCPServer(cmp.Or(about.Name, "skillet"), cmp.Or(about.Version, "0"),
		server.WithTitle(about.Title),
		server.WithToolCapabilities(true),
		server.WithHooks(hooks),
	)
	s.protocol.AddTool(mcp.NewTool(standIn), s.callTool)
	return s
}

// ToolsChanged drops the cached list of tools, and tells the clients that
// shook hands or that subscribed to such news.
func (s *Server) ToolsChanged() {
	s.list.Store(newToolList())
	s.protocol.SendNotificationToAllClients(mcp.MethodNotificationToolsListChanged, nil)
}

// recovered runs work, and turns a panic into an error so that it costs one request.
func recovered[T any](work func() (T, error)) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return work()
}
