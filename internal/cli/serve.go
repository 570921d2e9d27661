package cli

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/skillet/skillet/internal/mcpserver"
	"github.com/skillet/skillet/internal/shell"
	"github.com/skillet/skillet/skillspec"
)

type serveCommand struct {
	source  sourceFlags
	mode    string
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
	choiceFlag(command, &c.mode, "mode", "how tools are listed", "direct")
	return command
}

func (c *serveCommand) run(command *cobra.Command, args []string) error {
	ctx := command.Context()
	source, err := c.source.open(ctx, args[0])
	if err != nil {
		return err
	}
	server := mcpserver.New(source)

	var listener net.Listener
	if c.address != "" {
		if listener, err = net.Listen("tcp", listenAddress(c.address)); err != nil {
			return err
		}
	}
	// Warnings need every operation read, which a client need not wait for.
	var announcing sync.WaitGroup
	defer announcing.Wait()
	announcing.Go(func() { c.announce(command, source, listener, args[0]) })
	if listener != nil {
		return mcpserver.Serve(ctx, listener, server.Handler(c.http))
	}
	return server.ServeStdio(ctx, command.InOrStdin(), command.OutOrStdout())
}

// listenAddress keeps a bare port on loopback.
func listenAddress(address string) string {
	host, port, err := net.SplitHostPort(address)
	if err != nil && !strings.ContainsAny(address, ":.") {
		port = address
	} else if err != nil {
		return address
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
}

// announce prints any warnings. To a person it also says what is served, and how to connect an agent.
func (c *serveCommand) announce(command *cobra.Command, source *source, listener net.Listener, location string) {
	lines := source.warnings(command.Context())
	tools, _ := source.Tools(command.Context())
	about := skillspec.AboutOf(source)
	serving := fmt.Sprintf("Serving %s (%s)", printable(cmp.Or(about.Title, about.Name)), count(len(tools), "tool"))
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
