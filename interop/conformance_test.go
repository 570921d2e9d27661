//go:build interop

package interop

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A suite's summary has a line for each scenario, and a second for each that it does not score.
var (
	passedScenario    = regexp.MustCompile(`(?m)^✓ [\w-]+: `)
	passedButUnscored = regexp.MustCompile(`(?m)^ +✓ [\w-]+ \(`)
)

// TestConformance runs the protocol's official suite through us, in front of the Go SDK's conformance server.
func TestConformance(t *testing.T) {
	for _, c := range []struct {
		version, suite string
		args           []string
		stateless      bool // the server then speaks 2026-07-28
		scenarios      int
	}{
		{version: "2025-11-25", suite: "conformance", scenarios: 30},
		{version: "2026-07-28", suite: "conformance-next", args: []string{"--requirements", "2026-07-28"}, stateless: true, scenarios: 37},
	} {
		t.Run(c.version, func(t *testing.T) {
			box := newSandbox(t)
			config := fmt.Sprintf("servers:\n  - {name: up, url: %q, sampling: true}\n", conformanceServer(t, box, c.stateless))
			must(t, os.WriteFile(filepath.Join(box.home, "skillet.yaml"), []byte(config), 0o600))
			gateway := start(t, box.command(t, skillet(), "gen", "serve", "skillet.yaml#up", "--mode", "direct", "--http", "127.0.0.1:0"))

			args := []string{local(t, "conformance/node_modules/"+c.suite+"/dist/index.js"), "server", "--url", gateway.await(t, `(http://127\.0\.0\.1:\d+/mcp)`)}
			output, err := box.command(t, local(t, "../.tools/nodejs-22/bin/node"), append(args, c.args...)...).CombinedOutput()
			_, summary, _ := strings.Cut(string(output), "=== SUMMARY ===")
			t.Log(summary)
			passed := len(passedScenario.FindAllString(summary, -1)) - len(passedButUnscored.FindAllString(summary, -1))
			if err != nil || passed != c.scenarios {
				t.Errorf("%d scenarios of %d passed (%v):\n%s", passed, c.scenarios, err, output)
			}
		})
	}
}

// conformanceServer returns the server's URL once it listens. It cannot be asked to pick a port.
func conformanceServer(t *testing.T, box sandbox, stateless bool) string {
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	address := free.Addr().String()
	must(t, free.Close())
	start(t, box.command(t, local(t, "../.tools/go-sdk-1.9.1/everything-server"), "-http", address, fmt.Sprint("-stateless=", stateless)))

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for ; ; time.Sleep(10 * time.Millisecond) {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", address); err == nil {
			must(t, conn.Close())
			return "http://" + address
		}
		must(t, ctx.Err())
	}
}
