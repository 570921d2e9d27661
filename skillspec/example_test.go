package skillspec_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/skillet/skillet/openapi2mcp"
	"github.com/skillet/skillet/skillspec"
)

// cautious refuses the calls that may destroy something.
type cautious struct{ skillspec.Toolset }

func (c cautious) Unwrap() skillspec.Toolset { return c.Toolset }

func (c cautious) Call(ctx context.Context, name string, arguments json.RawMessage) (*skillspec.Result, error) {
	tool, err := c.Describe(ctx, name)
	if err != nil {
		return nil, err
	}
	if tool.Class() == skillspec.Destructive {
		return skillspec.ErrorResult("%s is not allowed here.", name), nil
	}
	return c.Toolset.Call(ctx, name, arguments)
}

// A feature is a Toolset around another, and can be served, inspected or linted like the one inside.
func ExampleToolset() {
	ctx := context.Background()
	api, err := openapi2mcp.Load(ctx, "../testdata/bookshop.yaml", openapi2mcp.Options{Mock: true})
	if err != nil {
		log.Fatal(err)
	}
	tools := cautious{api}
	result, err := tools.Call(ctx, "deleteBook", json.RawMessage(`{"bookId": 42}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(skillspec.AboutOf(tools).Title+":", result.Text())
	// Output: Bookshop: deleteBook is not allowed here.
}
