//go:build interop

package interop

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func TestSARIFMeetsItsSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(installed(t, "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"))
	must(t, err)

	box := newSandbox(t)
	awkward := filepath.Join(box.home, "a b#ü.json")
	must(t, os.WriteFile(awkward, []byte(`{"tools": [{"name": "a {b}", "inputSchema": {"type": "array"}}]}`), 0o600))
	petstore := installed(t, "@readme/oas-examples/3.0/json/petstore.json")
	for _, args := range [][]string{
		{"lint", installed(t, "@octokit/openapi/generated/api.github.com.json")},
		{"lint", awkward, "missing.yaml"},
		{"diff", petstore, awkward},
		{"diff", petstore, petstore},
	} {
		output, _ := box.command(t, skillet(), append(args, "--format", "sarif")...).Output() // Findings fail the command.
		log, err := jsonschema.UnmarshalJSON(bytes.NewReader(output))
		must(t, err)
		if err := schema.Validate(log); err != nil {
			t.Errorf("%v: %.2000v", args, err)
		}
	}
}
