//go:build interop

package interop

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A referenceServer is one of the protocol's own servers, as a user at a shell names it.
type referenceServer struct {
	t       *testing.T
	box     sandbox
	url     string
	command []string
}

func newReferenceServer(t *testing.T, name string, env ...string) referenceServer {
	box := newSandbox(t, env...)
	t.Cleanup(func() {
		stop := exec.Command(skillet(), "daemon", "stop") // The test's context has ended.
		stop.Env = box.env
		must(t, stop.Run())
	})
	return referenceServer{t: t, box: box, command: []string{"node", installed(t, "@modelcontextprotocol/server-"+name+"/dist/index.js")}}
}

// expect runs a skillet command on the server, checks its exit code and a part of its output, and returns the output.
func (s referenceServer) expect(code int, want, verb string, args ...string) string {
	s.t.Helper()
	words := slices.Concat(strings.Fields(verb), args, []string{"--"}, s.command)
	if s.url != "" {
		words = slices.Concat(strings.Fields(verb), []string{s.url}, args)
	}
	cmd := s.box.command(s.t, skillet(), words...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(output), want) {
		s.t.Fatalf("skillet %s ended with %v, and should have exited %d with %q:\n%s", words, err, code, want, output)
	}
	return string(output)
}

func TestServerEverything(t *testing.T) {
	for _, way := range []struct{ transport, mode, port, path string }{
		{transport: "stdio"},
		{"http", "streamableHttp", "3101", "/mcp"},
		{"sse", "sse", "3102", "/sse"},
	} {
		t.Run(way.transport, func(t *testing.T) {
			s := newReferenceServer(t, "everything", "PORT="+way.port)
			if way.port != "" {
				start(t, s.box.command(t, "node", s.command[1], way.mode)).await(t, `on port (\d+)`)
				s.url = "http://127.0.0.1:" + way.port + way.path
			}
			definition := s.expect(0, `"transport": "`+way.transport+`"`, "skill inspect", "--json")
			s.expect(0, definition, "skill inspect", "--json")
			for _, part := range []string{`"get-sum"`, `"get-roots-list"`, `"args-prompt"`, "demo://resource/dynamic/text/{resourceId}", "architecture.md", "Server Instructions"} {
				if !strings.Contains(definition, part) {
					t.Errorf("the definition lacks %s", part)
				}
			}

			s.expect(0, "Echo: 01234", "call", "echo", "message=01234")
			s.expect(0, "is 3.5", "call", "get-sum", "a=1", "b=2.5")
			s.expect(1, "b must be number", "call", "get-sum", "a=1", "b=two")
			s.expect(0, "36", "call", "get-structured-content", "location=Chicago", "--jq", ".temperature")
			s.expect(0, ".png (image/png", "call", "get-tiny-image")
			s.expect(0, "declined", "call", "trigger-elicitation-request")
			s.expect(0, "file://"+s.box.home, "call", "get-roots-list", "--root", s.box.home)
			s.expect(0, "Resource 7", "call", "--resource", "demo://resource/dynamic/text/7")
			s.expect(0, "Oslo", "call", "--prompt", "args-prompt", "city=Oslo")

			// This switch lives in the session, so only the daemon can keep it.
			s.expect(0, "Started", "call", "toggle-subscriber-updates")
			s.expect(0, "Stopped", "call", "toggle-subscriber-updates")
		})
	}
}

func TestServerFilesystem(t *testing.T) {
	s, folder := newReferenceServer(t, "filesystem"), t.TempDir()
	note, text := filepath.Join(folder, "note.txt"), "première ligne\n\"second\" line\n"
	must(t, os.WriteFile(filepath.Join(s.box.home, "draft.txt"), []byte(text), 0o600))

	s.expect(0, "read_text_file", "skill inspect")
	// The server knows its folder only as a root, which the very first call needs.
	s.expect(0, "Successfully", "call", "write_file", "path="+note, "content=@draft.txt", "--root", folder)
	s.expect(0, text, "call", "read_text_file", "path="+note, "--root", folder, "--no-daemon")
	s.expect(1, "Access denied", "call", "read_text_file", "path="+filepath.Join(s.box.home, "draft.txt"), "--root", folder)
}

func TestServerMemory(t *testing.T) {
	s := newReferenceServer(t, "memory", "MEMORY_FILE_PATH="+filepath.Join(t.TempDir(), "memory.jsonl"))
	s.expect(0, "create_entities", "skill inspect")
	s.expect(0, "Ada", "call", "create_entities", `entities=[{"name":"Ada","entityType":"person","observations":["writes programs"]}]`)
	s.expect(0, "writes programs", "call", "open_nodes", "names=Ada", "--jq", ".entities[0].observations[0]")

	status, err := s.box.command(t, skillet(), "daemon", "status").Output()
	if err != nil || !strings.Contains(string(status), "with 1 server") || !strings.Contains(string(status), "2 calls") {
		t.Errorf("one server should have had both calls: %v\n%s", err, status)
	}
}
