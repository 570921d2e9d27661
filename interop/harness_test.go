//go:build interop

package interop

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds each wait for a program, so that a hang fails with that program's output.
const patience = 90 * time.Second

func skillet() string { return os.Getenv(binaryVariable) }

// local returns the absolute path of a file that is named relative to this folder.
func local(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(name)
	must(t, err)
	_, err = os.Stat(path)
	must(t, err)
	return path
}

// installed returns the absolute path of a file that npm installed.
func installed(t *testing.T, name string) string {
	t.Helper()
	return local(t, filepath.Join("node_modules", name))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A sandbox is an empty home folder, and the whole environment of the programs that run in it.
type sandbox struct {
	home string
	env  []string
}

// newSandbox takes further variables as NAME=value.
func newSandbox(t *testing.T, env ...string) sandbox {
	home := t.TempDir()
	return sandbox{home, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + t.TempDir(), "NO_COLOR=1"}, env...)}
}

// command prepares a program to run in the sandbox. When the test ends, it is killed with its children.
func (s sandbox) command(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env = s.home, s.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// A process is a program in the background, and what it has printed.
type process struct {
	exited chan struct{}
	wrote  chan struct{}

	mu      sync.Mutex
	output  []byte
	awaited int // how much of output earlier waits have used up
}

// start runs cmd until the test ends, and shows its output if the test fails.
// A stdout that is already connected is left alone.
func start(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{exited: make(chan struct{}), wrote: make(chan struct{}, 1)}
	cmd.Stderr = p
	if cmd.Stdout == nil {
		cmd.Stdout = p
	}
	must(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // Being killed is the usual end.
		close(p.exited)
	}()
	t.Cleanup(func() {
		<-p.exited
		if t.Failed() {
			t.Logf("%s (%s) printed:\n%s", cmd, cmd.ProcessState, p.output)
		}
	})
	return p
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.output = append(p.output, data...)
	select {
	case p.wrote <- struct{}{}:
	default:
	}
	return len(data), nil
}

// await waits for the next output that matches pattern, and returns the pattern's first group.
func (p *process) await(t *testing.T, pattern string) string {
	t.Helper()
	wanted, timeout := regexp.MustCompile(pattern), time.After(patience)
	for exited := false; ; {
		if group, ok := p.consume(wanted); ok {
			return group
		}
		if exited {
			t.Fatalf("the program ended without printing %s", pattern)
		}
		select {
		case <-p.wrote:
		case <-p.exited:
			exited = true
		case <-timeout:
			t.Fatalf("the program did not print %s within %s", pattern, patience)
		}
	}
}

func (p *process) consume(wanted *regexp.Regexp) (group string, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	rest := p.output[p.awaited:]
	match := wanted.FindSubmatchIndex(rest)
	if match == nil {
		return "", false
	}
	p.awaited += match[1]
	return string(rest[match[2]:match[3]]), true
}

// A request is what an API received, as it was on the wire.
type request struct {
	line                       string // method and target
	authorization, contentType string
	body                       string
}

// recordingAPI serves answer, a JSON text, to every request, and reports each one before it answers.
func recordingAPI(t *testing.T, answer string) (url string, received <-chan request) {
	requests := make(chan request, 64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			t.Error(err)
		}
		requests <- request{r.Method + " " + r.RequestURI, r.Header.Get("Authorization"), r.Header.Get("Content-Type"), string(body)}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, answer) // The caller's result shows a failure.
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}
