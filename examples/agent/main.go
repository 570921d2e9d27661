// Agent answers a question with a model and the tools of an API or an MCP server.
//
//	agent -model NAME -openapi FILE QUESTION
//	agent -model NAME QUESTION COMMAND [ARG...]
//
// The model is behind any OpenAI-compatible chat endpoint, with its key in
// OPENAI_API_KEY. Every call that it asks for is made, without confirmation.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/skillet/skillet/mcp2skill"
	"github.com/skillet/skillet/openapi2mcp"
	"github.com/skillet/skillet/skillspec"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "agent:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	a := agent{key: os.Getenv("OPENAI_API_KEY")}
	flags := flag.NewFlagSet("agent", flag.ExitOnError)
	flags.StringVar(&a.endpoint, "endpoint", "https://api.openai.com/v1", "base `URL` of the chat API")
	flags.StringVar(&a.model, "model", "", "`name` of the model")
	flags.IntVar(&a.steps, "steps", 10, "most requests to the model")
	document := flags.String("openapi", "", "`file` or URL of an OpenAPI document")
	mock := flags.Bool("mock", false, "answer from the document's examples")
	err := flags.Parse(args)

	switch args = flags.Args(); {
	case a.model != "" && *document != "" && len(args) == 1:
		a.tools, err = openapi2mcp.Load(ctx, *document, openapi2mcp.Options{Mock: *mock})
	case a.model != "" && *document == "" && len(args) > 1:
		var server *mcp2skill.Server
		source := skillspec.Source{Transport: skillspec.Stdio, Command: args[1], Args: args[2:]}
		if server, err = mcp2skill.Connect(ctx, source, mcp2skill.Options{}); err == nil {
			defer server.Close()
			a.tools = server
		}
	case err == nil:
		err = errors.New("usage: agent -model NAME (-openapi FILE QUESTION | QUESTION COMMAND [ARG...])")
	}
	if err != nil {
		return err
	}
	answer, err := a.answer(ctx, args[0])
	if err == nil {
		_, err = fmt.Fprintln(out, answer)
	}
	return err
}
