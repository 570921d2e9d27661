//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/skillet/skillet/skillspec"
)

// The addresses in deploy/nginx.conf. They are free, since the namespace is the tests' own.
const proxyAddress, firstReplica, secondReplica = "127.0.0.1:8080", "127.0.0.1:8081", "127.0.0.1:8082"

const replicaConfig = `
servers: [{name: shop, openapi: shop.json, base_url: "${API}"}]
http:
  store: redis://:${PASSWORD}@127.0.0.1:6390
  rate_limit: 100000/s
  tokens: [{name: ann, token: "${ANN}"}, {name: bob, token: "${BOB}"}]
`

const replicaDocument = `{"openapi": "3.1.0", "info": {"title": "Shop", "version": "1"}, "paths": {
  "/stock": {"get": {"operationId": "stock"}}, "/orders": {"post": {"operationId": "order"}}}}`

// nginxFrame runs deploy/nginx.conf as one process that writes only under its prefix.
const nginxFrame = `
daemon off; master_process off; user root; pid nginx.pid; error_log stderr notice;
events {}
http {
  access_log off;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  include %q;
}`

func TestReplicas(t *testing.T) {
	var orders atomic.Int64
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/stock" {
			fmt.Fprintf(w, `[%s"the last"]`, strings.Repeat(`"one of very many",`, 100_000))
			return
		}
		time.Sleep(5 * time.Millisecond) // so that some calls are always in flight
		fmt.Fprintf(w, `{"order":%d}`, orders.Add(1))
	}))
	defer api.Close()

	servers := local(t, "../.tools/servers/usr")
	libraries, _ := filepath.Glob(filepath.Join(servers, "lib", "*-linux-*"))
	box := newSandbox(t, "API="+api.URL, "ANN=anns-token", "BOB=bobs-token", "PASSWORD=made-up-password", "LD_LIBRARY_PATH="+strings.Join(libraries, ":"))
	for name, text := range map[string]string{
		"skillet.yaml": replicaConfig, "shop.json": replicaDocument, "nginx.conf": fmt.Sprintf(nginxFrame, local(t, "../deploy/nginx.conf")),
	} {
		must(t, os.WriteFile(filepath.Join(box.home, name), []byte(text), 0o600))
	}
	redis := box.command(t, servers+"/bin/redis-server", "--bind", "127.0.0.1", "--port", "6390", "--requirepass", "made-up-password", "--save", "")
	store := start(t, redis)
	store.await(t, `(Ready) to accept`)
	replica := func(address string) (stop func()) {
		cmd := box.command(t, skillet(), "gen", "serve", "skillet.yaml", "--http", address)
		p := start(t, cmd)
		p.await(t, `(Serving)`)
		return func() {
			must(t, cmd.Process.Signal(syscall.SIGTERM))
			if <-p.exited; !cmd.ProcessState.Success() {
				t.Errorf("a replica ended with %s", cmd.ProcessState)
			}
		}
	}
	stopFirst, stopSecond := replica(firstReplica), replica(secondReplica)
	start(t, box.command(t, servers+"/sbin/nginx", "-e", "stderr", "-p", box.home, "-c", "nginx.conf")).await(t, `(nginx/\S+)`)
	ann, bob := newCaller(t, "anns-token"), newCaller(t, "bobs-token")

	kept, err := ann.call(firstReplica, "shop__stock", `{}`)
	must(t, err)
	handle := regexp.MustCompile(`handle: (\w+)`).FindStringSubmatch(kept)
	if handle == nil {
		t.Fatalf("there is no handle in %.500s", kept)
	}
	last := fmt.Sprintf(`{"handle":%q,"jq":".[-1]"}`, handle[1])
	t.Run("a result kept by one is read through the other", func(t *testing.T) {
		for _, address := range []string{secondReplica, proxyAddress, proxyAddress} {
			if text, err := ann.call(address, "read_result", last); err != nil || !strings.Contains(text, "the last") {
				t.Errorf("%s gave %q, %v", address, text, err)
			}
		}
		if _, err := bob.call(secondReplica, "read_result", last); err == nil || !strings.Contains(err.Error(), "No result has the handle") {
			t.Errorf("another caller got %v", err)
		}
	})

	t.Run("stopping one under load fails no call", func(t *testing.T) {
		var calls atomic.Int64
		var done atomic.Bool
		var clients sync.WaitGroup
		for range 32 {
			c := newCaller(t, "anns-token")
			clients.Go(func() {
				for !done.Load() {
					if _, err := c.call(proxyAddress, "shop__order", `{}`); err != nil {
						t.Error(err)
						done.Store(true)
					}
					calls.Add(1)
				}
			})
		}
		load := func() {
			for enough := calls.Load() + 1000; calls.Load() < enough && !done.Load(); {
				time.Sleep(10 * time.Millisecond)
			}
		}
		load()
		stopFirst()
		load()
		done.Store(true)
		clients.Wait()
		t.Logf("%d calls", calls.Load())
		if calls.Load() != orders.Load() {
			t.Errorf("%d calls made %d orders", calls.Load(), orders.Load())
		}
		if _, err := ann.call(proxyAddress, "read_result", last); err != nil {
			t.Errorf("the result went with its replica: %v", err)
		}
	})

	t.Run("a Redis that is down is named", func(t *testing.T) {
		must(t, redis.Process.Signal(syscall.SIGTERM))
		<-store.exited
		if _, err := ann.call(proxyAddress, "read_result", last); err == nil || !strings.Contains(err.Error(), "the Redis store at 127.0.0.1:6390 is not answering") {
			t.Errorf("got %v", err)
		}
	})
	stopSecond()
}

// A caller has one session, which it takes to any replica. Unlike an SDK's client, it never tries again.
type caller struct {
	client         *http.Client
	token, session string
}

func newCaller(t *testing.T, token string) *caller {
	t.Helper()
	c := &caller{client: &http.Client{Transport: &http.Transport{}, Timeout: patience}, token: token}
	t.Cleanup(c.client.CloseIdleConnections)
	_, header, err := c.post(proxyAddress, "initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	must(t, err)
	c.session = header.Get("Mcp-Session-Id")
	return c
}

func (c *caller) post(address, method, params string) ([]byte, http.Header, error) {
	request, err := http.NewRequest(http.MethodPost, "http://"+address+"/mcp", strings.NewReader(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)))
	if err != nil {
		return nil, nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + c.token}, "Mcp-Session-Id": {c.session}}
	response, err := c.client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return body, response.Header, err
}

// call returns the text of a result that is no error.
func (c *caller) call(address, tool, arguments string) (text string, err error) {
	body, _, err := c.post(address, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
	if err != nil {
		return "", err
	}
	var answer struct{ Result *skillspec.Result }
	if json.Unmarshal(body, &answer) != nil || answer.Result == nil || answer.Result.IsError {
		return "", fmt.Errorf("%s failed: %s", tool, body)
	}
	for _, block := range answer.Result.Content {
		text += block.Text + "\n"
	}
	return text, nil
}
