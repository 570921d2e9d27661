// This program is built in a module of its own. It serves a document, and makes a skill of that server.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/skillet/skillet/mcp2skill"
	"github.com/skillet/skillet/openapi2mcp"
	"github.com/skillet/skillet/skillspec"
)

func main() {
	ctx := context.Background()
	api, err := openapi2mcp.Load(ctx, os.Args[1], openapi2mcp.Options{Mock: true})
	if err != nil {
		log.Fatal(err)
	}
	remote := httptest.NewServer(openapi2mcp.Handler(api))
	server, err := mcp2skill.Connect(ctx, skillspec.Source{URL: remote.URL + "/mcp"}, mcp2skill.Options{})
	if err != nil {
		log.Fatal(err)
	}
	skill, _, err := mcp2skill.Inspect(ctx, server)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(skill.Name, "has", len(skill.Tools), "tools")
}
