package lint_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skillet/skillet/openapi2mcp"
	"github.com/skillet/skillet/skillspec/lint"
)

func ExampleCheck() {
	const document = `openapi: 3.1.0
servers: [{url: "https://shop.example.com"}]
paths:
  /orders:
    get:
      operationId: listOrders
      summary: Lists orders, pageSize at a time
      parameters: [{name: page_size, in: query}]
`
	ctx := context.Background()
	api, err := openapi2mcp.Parse(ctx, "shop.yaml", []byte(document), openapi2mcp.Options{})
	if err != nil {
		log.Fatal(err)
	}
	findings, err := lint.Check(ctx, []lint.Subject{{Name: "shop", Tools: api, Findings: api.Findings()}}, lint.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range findings {
		fmt.Println(f.Line, f.Rule+":", f.Message)
	}
	// Output:
	// 7 description-mismatch: the description of listOrders names "pageSize", but the argument is "page_size"; write that
}
