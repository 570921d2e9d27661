package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/spf13/cobra"

	"github.com/skillet/skillet/internal/detail"
	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/schema"
	"github.com/skillet/skillet/skillspec"
)

// askOnTerminal puts a server's elicitation to the person at the terminal. It refuses any other request.
func askOnTerminal(command *cobra.Command) func(context.Context, string, json.RawMessage) (json.RawMessage, error) {
	lines := bufio.NewReader(command.InOrStdin())
	read := func(ctx context.Context, prompt string) (string, error) {
		command.PrintErr(printable(prompt))
		typed := make(chan string, 1)
		go func() {
			if line, err := lines.ReadString('\n'); err == nil {
				typed <- strings.TrimSpace(line)
			}
			close(typed)
		}()
		select {
		case line, ok := <-typed:
			if !ok {
				return "", io.EOF
			}
			return line, nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
	return func(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
		if method != string(mcp.MethodElicitationCreate) {
			return nil, &skillspec.ServerError{Code: mcp.METHOD_NOT_FOUND, Message: "skillet call does not answer " + method}
		}
		answer, err := elicit(jsontree.From(params), func(prompt string) (string, error) { return read(ctx, prompt) })
		if err != nil {
			answer = jsontree.Map{}.Add("action", "cancel")
		}
		return jsontree.Marshal(answer), nil
	}
}

// elicit asks whether to go on, and then for each field of the form until all are valid.
func elicit(request jsontree.Node, read func(prompt string) (string, error)) (jsontree.Map, error) {
	form := request.Get("requestedSchema")
	question := strings.TrimSpace(request.Get("message").Text() + "\n" + request.Get("url").Text())
	consent, err := read(question + "\nGo on? [y/N] ")
	if err != nil || !strings.HasPrefix(strings.ToLower(consent), "y") {
		return jsontree.Map{}.Add("action", "decline"), err
	}
	accepted := jsontree.Map{}.Add("action", "accept")
	fields := &detail.Detail{Tool: &skillspec.Tool{}, Input: schema.Standalone(form)}
	validator, err := schema.NewValidator(fields.Input)
	if err != nil || !form.Exists() {
		return accepted, err
	}
	for complaint := ""; ; {
		var words []string
		for name, field := range form.Get("properties").Members() {
			fields.InputSchema = jsontree.Marshal(jsontree.Map{}.Add("properties", jsontree.Map{}.Add(name, field)).Add("required", form.Get("required")))
			text, err := read(complaint + strings.TrimPrefix(fields.Arguments(""), "- ") + "> ")
			if complaint = ""; err != nil {
				return nil, err
			}
			if usual := field.Get("default"); text == "" && usual.Exists() {
				text = cmp.Or(usual.Text(), usual.Compact())
			}
			if text != "" {
				words = append(words, name+"="+text)
			}
		}
		given, err := fields.ParseWords(jsontree.Node{}, words, nil)
		if err == nil {
			var content jsontree.Node
			if content, err = validator.Arguments(given); err == nil {
				return accepted.Add("content", content), nil
			}
		}
		if complaint = fmt.Sprintln(err); form.Get("properties").Len() == 0 {
			return nil, err
		}
	}
}
