package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/skillet/skillet/skillspec"
)

type agent struct {
	endpoint, key, model string
	steps                int
	tools                skillspec.Toolset
}

type object = map[string]any

// A reply is what the loop reads of an assistant's message.
type reply struct {
	Content, Refusal string
	ToolCalls        []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

// answer lets the model call tools until it replies without doing so.
func (a *agent) answer(ctx context.Context, question string) (string, error) {
	functions, err := a.functions(ctx)
	if err != nil {
		return "", err
	}
	messages := []any{object{"role": "user", "content": question}}
	for step := 1; ; step++ {
		message, err := a.complete(ctx, object{"model": a.model, "messages": messages, "tools": functions})
		if err != nil {
			return "", err
		}
		var r reply
		if err := json.Unmarshal(message, &r); err != nil {
			return "", fmt.Errorf("reading the model's message: %w", err)
		}
		if len(r.ToolCalls) == 0 {
			return cmp.Or(r.Content, r.Refusal), nil
		}
		if step >= a.steps { // Calls whose results nobody would read are not made.
			return "", fmt.Errorf("no answer after %d steps", step)
		}
		messages = append(messages, message) // As it came: endpoints add members that they expect back.
		for _, call := range r.ToolCalls {
			content := a.call(ctx, call.Function.Name, call.Function.Arguments)
			messages = append(messages, object{"role": "tool", "tool_call_id": call.ID, "content": content})
		}
	}
}

func (a *agent) functions(ctx context.Context) ([]object, error) {
	summaries, err := a.tools.Tools(ctx)
	if err != nil {
		return nil, err
	}
	var functions []object
	for _, summary := range summaries {
		tool, err := a.tools.Describe(ctx, summary.Name)
		if err != nil {
			return nil, err
		}
		function := object{"name": tool.Name, "description": tool.Description, "parameters": tool.InputSchema}
		functions = append(functions, object{"type": "function", "function": function})
	}
	return functions, nil
}

// call returns what the model is told. A chat message has no isError, so a failure says so in words.
func (a *agent) call(ctx context.Context, name, arguments string) string {
	arguments = cmp.Or(arguments, "{}")
	if err := json.Unmarshal([]byte(arguments), new(map[string]json.RawMessage)); err != nil {
		return "Error: the arguments are not a JSON object: " + err.Error()
	}
	result, err := a.tools.Call(ctx, name, json.RawMessage(arguments))
	if err != nil {
		return "Error: " + err.Error()
	}
	text := cmp.Or(result.Text(), string(result.Structured), "(no text)")
	if result.IsError {
		return "Error: " + text
	}
	return text
}

// complete returns the model's next message.
func (a *agent) complete(ctx context.Context, chat object) (json.RawMessage, error) {
	body, err := json.Marshal(chat)
	if err != nil {
		return nil, err
	}
	url := strings.TrimSuffix(a.endpoint, "/") + "/chat/completions"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if a.key != "" {
		request.Header.Set("Authorization", "Bearer "+a.key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return nil, err
	}
	var completion struct {
		Choices []struct{ Message json.RawMessage }
	}
	if json.Unmarshal(body, &completion) != nil || len(completion.Choices) == 0 {
		return nil, fmt.Errorf("the endpoint answered %s without a message: %.500s", response.Status, body)
	}
	return completion.Choices[0].Message, nil
}
