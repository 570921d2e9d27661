package openapi2mcp_test

import (
	"strings"
	"testing"

	"github.com/skillet/skillet/openapi2mcp"
)

const overlaid = `openapi: 3.1.0
paths:
  /z:
    get:
      operationId: old
      parameters:
        - {name: z, in: query, schema: {type: integer, maximum: 9007199254740993}}
        - {name: debug, in: query, x-level: 2}
        - {name: trace, in: query, x-level: 3}
    delete: {x-internal: true}
  /a:
    put:
      parameters:
        - $ref: '#/gone'
`

func TestOverlays(t *testing.T) {
	inFolder(t, map[string]string{"api.yaml": overlaid, "first.yaml": `overlay: 1.0.0
actions:
  - {target: "$.paths['/z'].get", update: {operationId: renamed, description: Mine.}}
  - {target: "$..parameters[?@['x-level'] > 1]", remove: true}
  - {target: "$.paths.*[?@['x-internal']]", remove: true}
  - {target: "$.paths['/z'].get.parameters", update: {name: a, in: query, schema: {type: string}}}
  - {target: "$.paths['/typo']", update: {}}
`, "second.yaml": `overlay: 1.1.0
actions:
  - {target: "$.paths['/a']", update: {get: {}}}
  - {target: "$.paths['/a'].get", copy: "$.paths['/z'].get"}
  - {target: "$.paths['/a'].get.operationId", update: copied}
`})
	api := load(t, "api.yaml", openapi2mcp.Options{Mock: true, Overlays: []string{"first.yaml", "second.yaml"}})
	equal(t, names(t, api), "[renamed copied]")
	for _, name := range names(t, api) {
		tool := describe(t, api, name)
		equal(t, tool.Description, "Mine.")
		contains(t, string(tool.InputSchema), `"properties":{"z":{"type":"integer","maximum":9007199254740993},"a":{"type":"string"}}`)
	}
	contains(t, api.Findings(), "first.yaml:7: warning: the target $.paths['/typo'] matches nothing", "api.yaml:14: warning: put_a: ")
}

func TestOverlayOfARepeatedPath(t *testing.T) {
	inFolder(t, map[string]string{"api.yaml": overlaid + "  /z: {}", "overlay.yaml": "{overlay: 1.0.0, actions: []}"})
	contains(t, load(t, "api.yaml", openapi2mcp.Options{Overlays: []string{"overlay.yaml"}}).Findings(), "api.yaml:3: warning: /z is left out here")
}

func TestBadOverlays(t *testing.T) {
	const head = "overlay: 1.1.0\nactions:\n"
	for overlay, want := range map[string]string{
		"actions: []": "not an Overlay",
		head + "- {target: $.x-name, remove: true}":                                "overlay.yaml:3: \"$.x-name\" is not RFC 9535 JSONPath",
		head + "- {target: $, remove: true}":                                       "cannot be removed",
		head + "- {target: $.paths, update: 1}":                                    "must be one",
		head + "- {target: $.paths, copy: $.paths.*}":                              "one node, not 2",
		head + "- {target: $.paths, remove: yes}":                                  "must be true or false",
		head + "- {target: $.paths, updates: {}}":                                  "needs update, copy or remove",
		"overlay: 2.0.0\nactions: []":                                              "not supported",
		head + "- {target: $.paths, update: {}, copy: $.paths}":                    "cancel each other",
		head + "- {target: $.openapi, update: {a: 1}}":                             "cannot be merged with the object",
		head + "- {target: $.paths, update: {/z: {get: {parameters: {name: a}}}}}": "$['paths']['/z']['get']['parameters'] cannot be merged",
		head + "- {target: $, update: {list: [" + strings.Repeat("{},", 1000) + "{}]}}\n- {target: $.list.*, update: {a: [" + strings.Repeat("0,", 1000) + "0]}}": "1000000 values",
		head + "- {target: $, update: {list: [" + strings.Repeat("{},", 999) + "{}]}}\n" +
			"- {target: $.list.*, update: {a: " + strings.Repeat("x", 100_000) + "}}": "limit of 64 MiB",
	} {
		inFolder(t, map[string]string{"api.yaml": overlaid, "overlay.yaml": overlay})
		_, err := openapi2mcp.Load(t.Context(), "api.yaml", openapi2mcp.Options{Overlays: []string{"overlay.yaml"}})
		contains(t, err, want)
	}
}
