package skillspec

import (
	"context"
	"encoding/json"
	"fmt"
)

// Resources is what a [Toolset] also has if it offers resources. Lists hold MCP
// objects, and are empty for a server without the capability.
type Resources interface {
	Resources(ctx context.Context) ([]json.RawMessage, error)
	ResourceTemplates(ctx context.Context) ([]json.RawMessage, error)

	// ReadResource returns MCP's ReadResourceResult.
	ReadResource(ctx context.Context, uri string) (json.RawMessage, error)
}

// Prompts is what a [Toolset] also has if it offers prompts.
type Prompts interface {
	Prompts(ctx context.Context) ([]json.RawMessage, error)

	// GetPrompt returns MCP's GetPromptResult.
	GetPrompt(ctx context.Context, name string, arguments map[string]string) (json.RawMessage, error)
}

// A ServerError is a JSON-RPC error with which a server answered.
type ServerError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *ServerError) Error() string { return fmt.Sprintf("%s (code %d)", e.Message, e.Code) }

// An UnreachableError says that a server could not be started or reached, or that it has gone.
type UnreachableError struct{ Err error }

func (e *UnreachableError) Error() string { return e.Err.Error() }
func (e *UnreachableError) Unwrap() error { return e.Err }
