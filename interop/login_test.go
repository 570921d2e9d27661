//go:build interop

package interop

import (
	"os/exec"
	"strings"
	"testing"
)

func TestLoginToSDKServer(t *testing.T) {
	box := newSandbox(t, "BROWSER=no-such-browser:node "+local(t, "browser.js"))
	server := start(t, box.command(t, "node", local(t, "sdk-oauth-server.js")))
	url := server.await(t, `serving (\S+)\n`)

	expect := func(succeeds bool, want string, args ...string) {
		t.Helper()
		output, err := box.command(t, skillet(), args...).CombinedOutput()
		if (err == nil) != succeeds || !strings.Contains(string(output), want) {
			t.Fatalf("skillet %s ended with %v, and should have printed %q:\n%s", args, err, want, output)
		}
	}
	call := []string{"call", url, "whoami"}
	t.Cleanup(func() {
		stop := exec.Command(skillet(), "daemon", "stop") // The test's context has ended.
		stop.Env = box.env
		_ = stop.Run() // There may be no daemon.
	})

	expect(false, "skillet login", call...)
	expect(true, "Logged in", "login", url)
	expect(true, "mcp:tools [redacted]", call...)
	expect(true, "Logged out", "logout", url)
	if scopes := server.await(t, `revoked (.*)\n`); scopes != "mcp:tools" {
		t.Errorf("the revoked token had the scopes %q", scopes)
	}
	expect(false, "skillet login", call...)
	expect(true, "not logged in", "logout", url)

	waiting := start(t, box.command(t, skillet(), "login", url, "--no-browser", "--port", "8976", "--scope", "mcp:tools extra"))
	page := waiting.await(t, `(http\S+%3A8976%2Fcallback\S+)\n`)
	must(t, box.command(t, "node", local(t, "browser.js"), page).Run())
	waiting.await(t, `(Logged in)`)
	expect(true, "extra,mcp:tools [redacted]", call...)
}
