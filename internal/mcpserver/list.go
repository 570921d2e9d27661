package mcpserver

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/skillspec"
)

// pageBytes is as large as it can be, since several clients read only the first
// page. The TypeScript SDK's stdio client gives up on a message of 10 MiB.
const pageBytes = 8 << 20

// listTools answers with one page. A cursor is the position of that page's first tool.
func (s *Server) listTools(ctx context.Context, _ any, request *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
	result.Tools = nil
	x := incomingOf(ctx)
	tools, err := recovered(func() ([]listedTool, error) { return s.list.Load().get(ctx, s.tools) })
	if err != nil {
		x.failure = errorf(mcp.INTERNAL_ERROR, "listing tools: %v", err)
		return
	}
	first := 0
	if cursor := string(request.Params.Cursor); cursor != "" {
		position, _ := base64.StdEncoding.DecodeString(cursor) // mcp-go refuses any other cursor.
		if first, err = strconv.Atoi(string(position)); err != nil || first < 0 || first > len(tools) {
			x.failure = errorf(mcp.INVALID_PARAMS, "unknown cursor: list again from the start")
			return
		}
	}
	var count int
	if x.payload, count = encodePage(tools[first:], protocolVersion(ctx)); first+count < len(tools) {
		result.NextCursor = mcp.Cursor(base64.StdEncoding.EncodeToString([]byte(strconv.Itoa(first + count))))
	}
}

// encodePage encodes as many tools as a page holds, and says how many that is.
func encodePage(tools []listedTool, version string) (page *payload, count int) {
	comma := []byte(",")
	members := append(make(encoded, 0, 2*len(tools)+2), []byte(`"tools":[`))
	size := 0
	for _, tool := range tools {
		definition := tool.legacy
		if mcp.IsModernProtocol(version) {
			definition = tool.modern
		}
		if size += len(definition); size > pageBytes && count > 0 {
			break
		}
		if count++; definition == nil {
			continue
		}
		if len(members) > 1 {
			members = append(members, comma)
		}
		members = append(members, definition)
	}
	return &payload{replaces: "tools", members: append(members, []byte("]"))}, count
}

// A listedTool is a definition as each era of the protocol takes it, nearly
// always in the same bytes. It is empty for a tool that vanished while being listed.
type listedTool struct{ modern, legacy []byte }

// A toolList holds the encoded tools from the first time that they are asked for.
type toolList struct {
	turn  chan struct{} // a lock that a cancelled request can stop waiting for
	tools []listedTool
}

func newToolList() *toolList { return &toolList{turn: make(chan struct{}, 1)} }

func (l *toolList) get(ctx context.Context, tools skillspec.Toolset) ([]listedTool, error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var err error
	if l.tools == nil {
		l.tools, err = describeAll(ctx, tools)
	}
	return l.tools, err
}

// describeAll encodes every tool, on all processors.
func describeAll(ctx context.Context, tools skillspec.Toolset) ([]listedTool, error) {
	summaries, err := tools.Tools(ctx)
	if err != nil {
		return nil, err
	}
	listed := make([]listedTool, len(summaries))
	var taken atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() (err error) {
			for ctx.Err() == nil {
				i := int(taken.Add(1)) - 1
				if i >= len(summaries) {
					return nil
				}
				name := summaries[i].Name
				listed[i], err = recovered(func() (listedTool, error) { return describe(ctx, tools, name) })
				if _, vanished := errors.AsType[*skillspec.UnknownToolError](err); err != nil && !vanished {
					return fmt.Errorf("%s: %w", name, err)
				}
			}
			return ctx.Err()
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return listed, nil
}

func describe(ctx context.Context, tools skillspec.Toolset, name string) (listedTool, error) {
	tool, err := tools.Describe(ctx, name)
	if err != nil {
		return listedTool{}, err
	}
	if tool.InputSchema == nil {
		tool.InputSchema = json.RawMessage(`{"type":"object"}`)
	}
	modern, err := encodeTool(tool)
	if err != nil || tool.OutputSchema == nil || jsontree.From(tool.OutputSchema).Get("type").Text() == "object" {
		return listedTool{modern, modern}, err
	}
	// Until 2026-07-28 an output schema had to describe an object.
	tool.OutputSchema = nil
	legacy, err := encodeTool(tool)
	return listedTool{modern, legacy}, err
}

func encodeTool(tool *skillspec.Tool) ([]byte, error) {
	data, err := tool.MarshalJSON()
	if err != nil || bytes.IndexByte(data, '\n') < 0 && bytes.IndexByte(data, '\r') < 0 {
		return data, err
	}
	// A schema written over several lines would end the message early.
	definition, err := jsontree.Parse(data)
	return definition.AppendJSON(nil), err
}
