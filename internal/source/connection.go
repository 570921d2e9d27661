package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/skillet/skillet/internal/daemon"
	"github.com/skillet/skillet/internal/exchange"
	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/login"
	"github.com/skillet/skillet/internal/mcpclient"
	"github.com/skillet/skillet/internal/rest"
	"github.com/skillet/skillet/skillspec"
)

// A launch is all that is needed to start or reach an MCP server, here or in the daemon.
type launch struct {
	Server mcpclient.Server
	Roots  []string
	TLS    rest.TLSFiles
	Proxy  httpproxy.Config // the caller's, for a remote server
}

func (l *launch) connect(ctx context.Context, changed func()) (daemon.Session, error) {
	options := mcpclient.Options{Roots: l.Roots, Changed: changed}
	if l.Server.URL != "" {
		transport, err := l.TLS.Transport(rest.DefaultConcurrency)
		if err != nil {
			return nil, err
		}
		proxyFor := l.Proxy.ProxyFunc()
		transport.Proxy = func(request *http.Request) (*url.URL, error) { return proxyFor(request.URL) }
		options.Transport = login.Transport(l.Server.URL, transport)
	}
	session, err := mcpclient.Connect(ctx, l.Server, options)
	if err != nil {
		return nil, err
	}
	return session, nil
}

// OpenInDaemon is the [daemon.Open] for the servers that this package sends there.
func OpenInDaemon(ctx context.Context, spec []byte) (daemon.Session, error) {
	var l launch
	if err := json.Unmarshal(spec, &l); err != nil {
		return nil, err
	}
	return l.connect(ctx, nil)
}

// target identifies the server by its definition, folder and environment, less what a shell changes by itself.
func (l *launch) target(label string) daemon.Target {
	identity := *l
	identity.Server.Env = slices.DeleteFunc(slices.Sorted(slices.Values(l.Server.Env)), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES"}, name)
	})
	folder, _ := os.Getwd() // Without one, the definition and the environment must do.
	key := sha256.Sum256(jsontree.Marshal([]any{identity, folder}))
	return daemon.Target{Key: hex.EncodeToString(key[:]), Label: label, Spec: jsontree.Marshal(l)}
}

// label names a server by its host, or by its program and the first word that is no option or secret.
func (l *launch) label() string {
	if address, err := url.Parse(l.Server.URL); err == nil && address.Host != "" {
		return address.Host
	}
	label := filepath.Base(l.Server.Command)
	if args := slices.DeleteFunc(slices.Clone(l.Server.Args), func(arg string) bool { return arg == "-y" }); len(args) > 0 && strings.ContainsAny(args[0], "./") && !strings.ContainsAny(args[0], "=: ") {
		label += " " + args[0]
	}
	return label
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != "" {
		return full
	}
	return path
}

func (s *Source) dial(ctx context.Context) (daemon.Session, error) {
	reach := s.Server.Source
	// A model that has changed into .agents/skills/NAME to run its examples still means the project's server.
	if skills := filepath.Dir(absolute(s.Folder)); filepath.Clean(s.Folder) == "." && s.Folder != "" && filepath.Base(skills) == "skills" &&
		strings.HasPrefix(filepath.Base(filepath.Dir(skills)), ".") && !filepath.IsAbs(reach.Dir) && !strings.HasPrefix(reach.Dir, "${") {
		reach.Dir = filepath.Join("..", "..", "..", reach.Dir)
	}
	server, err := mcpclient.Resolve(reach, os.Environ())
	if err != nil {
		return nil, err
	}
	l := launch{Server: server, TLS: rest.TLSFiles{CA: absolute(s.CAFile), Cert: absolute(s.ClientCert), Key: absolute(s.ClientKey)}}
	if server.URL != "" {
		l.Proxy = *httpproxy.FromEnvironment()
	}
	for _, root := range s.options.Roots {
		l.Roots = append(l.Roots, absolute(root))
	}
	if s.options.Daemon {
		client, err := daemon.Dial(ctx, l.target(cmp.Or(s.Name, l.label())))
		if err == nil {
			return client, nil
		} else if !errors.Is(err, daemon.ErrUnavailable) {
			return nil, err
		}
	}
	return l.connect(ctx, s.options.Merging.Changed)
}

// A connection is an MCP server that is started when it is needed, and again if it has died.
type connection struct {
	source *Source

	mu      sync.Mutex
	session daemon.Session
}

func (s *Source) newConnection() *connection {
	c := &connection{source: s}
	s.closers = append(s.closers, c)
	return c
}

func (s *Source) connect(ctx context.Context) (skillspec.Toolset, error) {
	c := s.newConnection()
	_, err := c.live(ctx)
	return orNil(c, err)
}

func (c *connection) live(ctx context.Context) (daemon.Session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session != nil {
		select {
		case <-c.session.Done():
			_ = c.session.Close() // It has ended already.
		default:
			return c.session, nil
		}
	}
	if err := c.source.lifetime.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.source.lifetime, cancel)()
	session, err := c.source.dial(ctx)
	if err == nil {
		c.session = session
	}
	return session, err
}

func (c *connection) current() daemon.Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session
}

func (c *connection) Close() error {
	if session := c.current(); session != nil {
		return session.Close()
	}
	return nil
}

func (c *connection) About() skillspec.About {
	if session := c.current(); session != nil {
		return session.About()
	}
	return skillspec.About{}
}

func (c *connection) Findings() []skillspec.Finding {
	if session, ok := c.current().(*mcpclient.Session); ok {
		return session.Findings()
	}
	return nil
}

// transport returns the one that the server turned out to speak, if that is known.
func (c *connection) transport() string {
	if session, ok := c.current().(*mcpclient.Session); ok {
		return session.Transport()
	}
	return ""
}

// ask makes a request of the live server, within the source's time-out.
// The clock stops while a person is asked something.
func ask[T any](ctx context.Context, c *connection, request func(context.Context, daemon.Session) (T, error)) (T, error) {
	session, err := c.live(ctx)
	if err != nil {
		return *new(T), err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	clock := time.AfterFunc(c.source.Timeout, func() { cancel(timeout(c.source.Timeout)) })
	defer clock.Stop()
	if x := exchange.From(ctx); x.Ask != nil {
		inner := x.Ask
		defer func() { x.Ask = inner }()
		x.Ask = func(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
			clock.Stop()
			defer clock.Reset(c.source.Timeout)
			return inner(ctx, method, params)
		}
	}
	value, err := request(ctx, session)
	if late, ok := errors.AsType[timeout](context.Cause(ctx)); ok && err != nil {
		err = &skillspec.UnreachableError{Err: late}
	}
	return value, err
}

type timeout time.Duration

func (t timeout) Error() string {
	return "no answer within " + time.Duration(t).String() + " (see --timeout); the request may have been carried out"
}

func (c *connection) Tools(ctx context.Context) ([]skillspec.Summary, error) {
	return ask(ctx, c, func(ctx context.Context, s daemon.Session) ([]skillspec.Summary, error) { return s.Tools(ctx) })
}

func (c *connection) Describe(ctx context.Context, name string) (*skillspec.Tool, error) {
	return ask(ctx, c, func(ctx context.Context, s daemon.Session) (*skillspec.Tool, error) { return s.Describe(ctx, name) })
}

func (c *connection) Call(ctx context.Context, name string, arguments json.RawMessage) (*skillspec.Result, error) {
	x := exchange.From(ctx)
	if x.Sent != nil {
		x.Sent("tools/call " + string(jsontree.Marshal(jsontree.Map{}.Add("name", name).Add("arguments", jsontree.From(arguments)))))
	}
	if x.DryRun {
		return skillspec.TextResult("Nothing was sent."), nil
	}
	return ask(ctx, c, func(ctx context.Context, s daemon.Session) (*skillspec.Result, error) {
		return s.Call(ctx, name, arguments)
	})
}

func (c *connection) Resources(ctx context.Context) ([]json.RawMessage, error) {
	return ask(ctx, c, func(ctx context.Context, s daemon.Session) ([]json.RawMessage, error) { return s.Resources(ctx) })
}

func (c *connection) ResourceTemplates(ctx context.Context) ([]json.RawMessage, error) {
	return ask(ctx, c, func(ctx context.Context, s daemon.Session) ([]json.RawMessage, error) {
		return s.ResourceTemplates(ctx)
	})
}

func (c *connection) ReadResource(ctx context.Context, uri string) (json.RawMessage, error) {
	return ask(ctx, c, func(ctx context.Context, s daemon.Session) (json.RawMessage, error) { return s.ReadResource(ctx, uri) })
}

func (c *connection) Prompts(ctx context.Context) ([]json.RawMessage, error) {
	return ask(ctx, c, func(ctx context.Context, s daemon.Session) ([]json.RawMessage, error) { return s.Prompts(ctx) })
}

func (c *connection) GetPrompt(ctx context.Context, name string, arguments map[string]string) (json.RawMessage, error) {
	return ask(ctx, c, func(ctx context.Context, s daemon.Session) (json.RawMessage, error) {
		return s.GetPrompt(ctx, name, arguments)
	})
}
