package cli

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillet/skillet/internal/mcpserver"
	"github.com/skillet/skillet/internal/reload"
	"github.com/skillet/skillet/internal/results"
	"github.com/skillet/skillet/internal/searchmode"
	"github.com/skillet/skillet/internal/shell"
	"github.com/skillet/skillet/skillspec"
)

type serveCommand struct {
	source  sourceFlags
	mode    string
	results results.Options
	watch   bool
	address string
	http    mcpserver.HTTPOptions
}

func newServe() *cobra.Command {
	var c serveCommand
	command := &cobra.Command{
		Use:   "serve SOURCE",
		Short: "Serve an OpenAPI document as an MCP server",
		Long: `Serve an OpenAPI document, from a file or a URL, as an MCP server over stdio or HTTP.

Each operation becomes a tool. Credentials come from SKILLET_AUTH_<SCHEME>, where
SCHEME is the name of a security scheme in the document, or from --header.`,
		Example: `  skillet gen serve openapi.yaml
  skillet gen serve openapi.yaml --mock --http :8080
  skillet gen serve openapi.yaml --read-only --include tag:orders
  skillet gen serve github.json --header 'Authorization: Bearer ${GITHUB_TOKEN}'`,
		Args: arguments("SOURCE"),
		RunE: c.run,
	}
	c.source.register(command)
	flags := command.Flags()
	flags.StringVar(&c.address, "http", "", "serve HTTP at `ADDR`, such as :8080, which is on loopback unless it names a host")
	flags.StringSliceVar(&c.http.AllowedHosts, "allow-host", nil, "also answer HTTP requests addressed to this `HOST`")
	flags.StringSliceVar(&c.http.AllowedOrigins, "allow-origin", nil, "also answer web pages from this `ORIGIN`")
	choiceFlag(command, &c.mode, "mode", "list every tool, or five that search them; auto is direct up to 40 tools and 100 KB",
		string(searchmode.Auto), string(searchmode.Direct), string(searchmode.Search))
	flags.IntVar(&c.results.Limit, "max-result-bytes", results.DefaultLimit, "keep a result larger than `N` bytes for read_result, and show its first part")
	flags.BoolVar(&c.results.Envelope, "envelope", false, "give every result the shape {code, message, data}")
	flags.BoolVar(&c.watch, "watch", false, "reload when a local file of the source changes")
	return command
}

func (c *serveCommand) run(command *cobra.Command, args []string) error {
	if c.results.Limit < results.LeastLimit {
		return usagef("--max-result-bytes must be at least %d", results.LeastLimit)
	}
	started := time.Now()
	source, err := c.source.open(command, args[0])
	if err != nil {
		return err
	}
	var listener net.Listener
	if c.address != "" {
		if listener, err = net.Listen("tcp", listenAddress(c.address)); err != nil {
			return err
		}
	}
	current := reload.New(source)
	tools := results.Cap(searchmode.Apply(current, searchmode.Mode(c.mode)), c.results)
	server := mcpserver.New(tools)

	// Warnings and the search index need every operation read, which a client need not wait for.
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(command.Context())
	defer stop()
	background.Go(func() {
		c.announce(command, source, listener, args[0], searchmode.Prepare(ctx, tools))
		if c.watch {
			c.follow(ctx, command, args[0], started, current, server)
		}
	})
	if listener != nil {
		return mcpserver.Serve(ctx, listener, server.Handler(c.http))
	}
	return server.ServeStdio(ctx, command.InOrStdin(), command.OutOrStdout())
}

// follow reloads the source when its files change. One that has broken leaves the tools as they were.
func (c *serveCommand) follow(ctx context.Context, command *cobra.Command, location string, since time.Time, current *reload.Toolset, server *mcpserver.Server) {
	files := current.Unwrap().(*source).api.Files()
	if len(files) == 0 {
		command.PrintErrln("warning: --watch has no local file to watch")
	}
	reload.Watch(ctx, since, func() []string { return files }, func() {
		next, err := c.source.open(command, location)
		if err != nil {
			command.PrintErrln("warning: the old tools stay:", printable(err.Error()))
			return
		}
		lines := next.warnings(ctx)
		files = slices.Compact(slices.Sorted(slices.Values(append(files, next.api.Files()...))))
		if tools, _ := next.Tools(ctx); len(tools) == 0 { // A file that is half written often parses.
			lines = append(lines, "warning: the old tools stay")
		} else {
			current.Set(next)
			server.ToolsChanged()
			lines = append(lines, "Reloaded "+count(len(tools), "tool"))
		}
		command.PrintErrln(printable(strings.Join(lines, "\n")))
	})
}

// listenAddress keeps a bare port on loopback, and takes the address out of a URL.
func listenAddress(address string) string {
	address, _, _ = strings.Cut(strings.TrimPrefix(address, "http://"), "/")
	host, port, err := net.SplitHostPort(address)
	if err != nil && !strings.ContainsAny(address, ":.") {
		port = address
	} else if err != nil {
		return address
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
}

// announce prints any warnings. To a person it also says what is served, and how to connect an agent.
func (c *serveCommand) announce(command *cobra.Command, source *source, listener net.Listener, location string, searched bool) {
	lines := source.warnings(command.Context())
	tools, _ := source.Tools(command.Context())
	about := skillspec.AboutOf(source)
	serving := fmt.Sprintf("Serving %s (%s)", printable(cmp.Or(about.Title, about.Name)), count(len(tools), "tool"))
	if searched {
		serving += " behind search"
	}
	if c.source.api.Mock {
		serving += " with mock answers"
	}
	switch {
	case listener != nil:
		address := *listener.Addr().(*net.TCPAddr)
		if address.IP.IsUnspecified() {
			address.IP = net.IPv4(127, 0, 0, 1)
		}
		endpoint := "http://" + address.String() + "/mcp"
		lines = append(lines, serving+" at "+endpoint)
		if isTerminal(command.ErrOrStderr()) {
			lines = append(lines, "", "Connect an agent, or point an older one at /sse:",
				"  claude mcp add --transport http "+about.Name+" "+endpoint, "  codex mcp add "+about.Name+" --url "+endpoint)
		}
	case isTerminal(command.InOrStdin()):
		again := shell.Join(ownCommandLine(location, c.source.api.Overlays))
		lines = append(lines, serving+" over stdio, and waiting for an MCP client. Ctrl-C stops it.", "", "An agent starts this command itself:",
			"  claude mcp add "+about.Name+" -- "+again, "  codex mcp add "+about.Name+" -- "+again, "", "To serve over HTTP instead, add --http :8080.")
	}
	for _, line := range lines {
		command.PrintErrln(printable(line))
	}
}

// ownCommandLine returns this process's command as it can be run from any folder, less its secrets.
func ownCommandLine(location string, overlays []string) []string {
	words := slices.Clone(os.Args)
	for i, word := range words {
		if _, err := os.Stat(word); err == nil && (word == location || slices.Contains(overlays, word) || i == 0 && word != filepath.Base(word)) {
			words[i], _ = filepath.Abs(word)
		}
		words[i] = maskWord(words[i])
	}
	return words
}
