package mcpclient_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/skillet/skillet/internal/mcpclient"
	"github.com/skillet/skillet/internal/mcptest"
	"github.com/skillet/skillet/skillspec"
)

func TestCredentials(t *testing.T) {
	for _, path := range []string{"/mcp", "/sse"} {
		server := hosted(t, mcptest.NewHandler(mcptest.Options{Era: legacy, Token: "sesame"}), path)
		_, err := mcpclient.Connect(t.Context(), server, mcpclient.Options{})
		wantUnreachable(t, err, "skillet login", "--header")
		equal(t, errors.Is(err, mcpclient.ErrUnauthorized), true)
		server.Header = http.Header{"Authorization": {"Bearer sesame"}}
		equal(t, call(t.Context(), t, connect(t, server, mcpclient.Options{}), "count", ""), "1")
	}
}

func TestHeadersStayAtTheirOrigin(t *testing.T) {
	handler := mcptest.NewHandler(mcptest.Options{Era: legacy})
	elsewhere := hosted(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		equal(t, r.Header.Get("X-Key")+r.Header.Get("Authorization")+r.Referer(), "")
		handler.ServeHTTP(w, r)
	}), "/mcp")
	server := hosted(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		equal(t, r.Header.Get("X-Key"), "k")
		next := elsewhere.URL
		if r.URL.Path == "/first" {
			next = "/second"
		}
		http.Redirect(w, r, next, http.StatusTemporaryRedirect)
	}), "/first?key=k")
	server.Header = http.Header{"X-Key": {"k"}, "Authorization": {"Bearer k"}}
	equal(t, call(t.Context(), t, connect(t, server, mcpclient.Options{}), "count", ""), "1")
}

func TestExpiredSessionIsRenewed(t *testing.T) {
	handler := mcptest.NewHandler(mcptest.Options{Era: legacy, Discover: "ignore"})
	s := connect(t, hosted(t, handler, "/mcp"), mcpclient.Options{})
	before, _ := s.Tools(t.Context())
	handler.ExpireSessions()
	var calls sync.WaitGroup
	for range 10 {
		calls.Go(func() { call(t.Context(), t, s, "count", "") })
	}
	calls.Wait()
	equal(t, call(t.Context(), t, s, "count", ""), "11")
	after, _ := s.Tools(t.Context())
	equal(t, &after[0], &before[0])
}

func TestServerThatIsNotThere(t *testing.T) {
	_, err := mcpclient.Connect(t.Context(), hosted(t, http.NotFoundHandler(), "/mcp?key=sesame"), mcpclient.Options{})
	wantUnreachable(t, err, "/mcp: HTTP 404")

	host := httptest.NewServer(mcptest.NewHandler(mcptest.Options{Era: legacy}))
	streaming := connect(t, mcpclient.Server{Transport: skillspec.SSE, URL: host.URL + "/sse"}, mcpclient.Options{})
	posting := connect(t, mcpclient.Server{Transport: skillspec.HTTP, URL: host.URL + "/mcp?key=sesame"}, mcpclient.Options{})
	host.CloseClientConnections()
	host.Close()
	<-streaming.Done()
	wantUnreachable(t, streaming.Err(), "event stream ended")
	_, err = posting.Call(t.Context(), "count", nil)
	wantUnreachable(t, err, host.URL)
	equal(t, strings.Contains(err.Error(), "sesame"), false)
}
