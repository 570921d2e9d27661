package mcp2skill_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/skillet/skillet/mcp2skill"
	"github.com/skillet/skillet/openapi2mcp"
	"github.com/skillet/skillet/skillspec"
)

func ExampleInspect() {
	ctx := context.Background()
	api, err := openapi2mcp.Load(ctx, "../testdata/bookshop.yaml", openapi2mcp.Options{Mock: true})
	if err != nil {
		log.Fatal(err)
	}
	remote := httptest.NewServer(openapi2mcp.Handler(api))

	// For a local server, give a Command and Args in place of the URL.
	server, err := mcp2skill.Connect(ctx, skillspec.Source{URL: remote.URL + "/mcp"}, mcp2skill.Options{})
	if err != nil {
		log.Fatal(err)
	}
	skill, _, err := mcp2skill.Inspect(ctx, server)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(skill.Name, skill.Source.Transport, len(skill.Tools), server.Close())
	// Output: bookshop http 10 <nil>
}

func ExampleFiles() {
	ctx := context.Background()
	api, err := openapi2mcp.Load(ctx, "../testdata/bookshop.yaml", openapi2mcp.Options{})
	if err != nil {
		log.Fatal(err)
	}
	skill, _, err := mcp2skill.Inspect(ctx, api)
	if err != nil {
		log.Fatal(err)
	}
	name, files, err := mcp2skill.Files(skill, mcp2skill.FileOptions{Name: "shop"})
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range files {
		fmt.Println(name + "/" + file.Path)
	}
	// Output:
	// shop/SKILL.md
	// shop/skill.json
	// shop/references/books.md
	// shop/references/orders.md
}
