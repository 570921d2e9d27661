//go:build interop

package interop

import (
	"encoding/json"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/skillet/skillet/skillspec"
)

// An sdkClient is the official TypeScript SDK's client, connected to one server.
type sdkClient struct {
	orders  *json.Encoder
	pipe    *os.File
	answers *json.Decoder
}

// serve starts `skillet gen serve args...` and connects to it over stdio, http or sse.
func serve(t *testing.T, box sandbox, transport string, args ...string) *sdkClient {
	t.Helper()
	args = append([]string{"gen", "serve"}, args...)
	if transport == "stdio" {
		return connect(t, box, append([]string{transport, skillet()}, args...)...)
	}
	server := start(t, box.command(t, skillet(), append(args, "--http", "127.0.0.1:0")...))
	origin := server.await(t, `(http://127\.0\.0\.1:\d+)/mcp`)
	return connect(t, box, transport, origin+map[string]string{"http": "/mcp", "sse": "/sse"}[transport])
}

// connect starts sdk-client.js with the given arguments.
func connect(t *testing.T, box sandbox, args ...string) *sdkClient {
	t.Helper()
	cmd := box.command(t, "node", append([]string{local(t, "sdk-client.js")}, args...)...)
	orders, err := cmd.StdinPipe()
	must(t, err)
	answers, stdout, err := os.Pipe() // Unlike StdoutPipe's, its type takes a deadline.
	must(t, err)
	defer stdout.Close()
	t.Cleanup(func() { answers.Close() })
	cmd.Stdout = stdout
	start(t, cmd)
	return &sdkClient{json.NewEncoder(orders), answers, json.NewDecoder(answers)}
}

// toolNames lists, in order of name, the tools that stand for the source's own.
func (c *sdkClient) toolNames(t *testing.T) []string {
	t.Helper()
	var tools []skillspec.Tool
	c.exchange(t, "tools/list", nil, &tools)
	var names []string
	for _, tool := range tools {
		if tool.Name != "read_result" {
			names = append(names, tool.Name)
		}
	}
	slices.Sort(names)
	return names
}

func (c *sdkClient) call(t *testing.T, tool, arguments string) *skillspec.Result {
	t.Helper()
	var result skillspec.Result
	c.exchange(t, "tools/call", map[string]any{"name": tool, "arguments": json.RawMessage(arguments)}, &result)
	return &result
}

func (c *sdkClient) exchange(t *testing.T, method string, params, answer any) {
	t.Helper()
	must(t, c.orders.Encode(map[string]any{"method": method, "params": params}))
	must(t, c.pipe.SetReadDeadline(time.Now().Add(patience)))
	if err := c.answers.Decode(answer); err != nil {
		t.Fatalf("the SDK client did not finish %s: %v", method, err)
	}
}
