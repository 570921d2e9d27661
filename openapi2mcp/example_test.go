package openapi2mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/skillet/skillet/openapi2mcp"
)

// A document's operations are tools that can be listed and called.
func Example() {
	const document = `
openapi: 3.1.0
paths:
  /books/{id}:
    get:
      operationId: getBook
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
`
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "you asked for", r.URL.Path)
	}))
	defer shop.Close()

	ctx := context.Background()
	api, err := openapi2mcp.Parse(ctx, "shop.yaml", []byte(document), openapi2mcp.Options{BaseURL: shop.URL})
	if err != nil {
		panic(err)
	}
	tools, _ := api.Tools(ctx)
	result, _ := api.Call(ctx, tools[0].Name, json.RawMessage(`{"id": 7}`))
	fmt.Println(tools[0].Name, "-", result.Text())
	// Output: getBook - you asked for /books/7
}

// This is a whole MCP server.
func ExampleServeStdio() {
	ctx := context.Background()
	api, err := openapi2mcp.Load(ctx, "openapi.yaml", openapi2mcp.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := openapi2mcp.ServeStdio(ctx, api, os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
