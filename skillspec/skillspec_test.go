package skillspec

import (
	"encoding/json"
	"testing"
)

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func expectJSON(t *testing.T, value any, want string) {
	t.Helper()
	if got, err := json.Marshal(value); err != nil || string(got) != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

func TestToolLosesNothing(t *testing.T) {
	const text = `{"x":1.50,"inputSchema":{"z":9007199254740993,"a":[]},"title":"","name":"\u0061","description":"d","annotations":null}`
	tool := decode[Tool](t, text)
	expectJSON(t, tool, text)

	changed := tool
	changed.Name, changed.Description, changed.Annotations, changed.OutputSchema = "b", "", []byte{}, []byte(`{}`)
	expectJSON(t, changed, `{"x":1.50,"inputSchema":{"z":9007199254740993,"a":[]},"title":"","name":"b","outputSchema":{}}`)
	expectJSON(t, tool, text)
	expectJSON(t, Tool{Name: "n", InputSchema: []byte(`{}`)}, `{"name":"n","inputSchema":{}}`)

	for _, bad := range []string{`{}`, `{"name":1}`, `{"name":""}`, `[]`} {
		if json.Unmarshal([]byte(bad), new(Tool)) == nil {
			t.Errorf("%s is a tool", bad)
		}
	}
}

func TestResultLosesNoContent(t *testing.T) {
	const text = `{"content":[{"text":"a","type":"text","_meta":{"n":1.0}},{"type":"hologram","data":7},` +
		`{"type":"resource","resource":{"uri":"u","text":"b"}},{"type":"image","data":"aGk=","mimeType":"image/png"}],` +
		`"structuredContent":{"b":9007199254740993,"a":1},"isError":true}`
	result := decode[Result](t, text)
	expectJSON(t, result, text)
	if result.Text() != "a\nb" || result.Content[2].URI != "u" || string(result.Content[3].Data) != "hi" {
		t.Errorf("decoded as %+v", result)
	}
}

func TestNewContent(t *testing.T) {
	for want, block := range map[string]Content{
		`{"type":"text","text":""}`:                                               Text(""),
		`{"type":"audio","data":"","mimeType":"a/b"}`:                             {Type: "audio", MIMEType: "a/b"},
		`{"type":"resource","resource":{"uri":"u","text":"t"}}`:                   {Type: "resource", URI: "u", Text: "t"},
		`{"type":"resource","resource":{"uri":"u","mimeType":"a","blob":"aGk="}}`: {Type: "resource", URI: "u", MIMEType: "a", Data: []byte("hi")},
		`{"type":"resource_link","uri":"u","name":"u","mimeType":"a"}`:            {Type: "resource_link", URI: "u", MIMEType: "a"},
	} {
		expectJSON(t, block, want)
	}
}

func TestClass(t *testing.T) {
	for annotations, want := range map[string]Class{
		``: Destructive, `{"readOnlyHint":"true"}`: Destructive, `{"destructiveHint":false}`: Write,
		`{"readOnlyHint":true,"destructiveHint":true}`: Read,
	} {
		if got := (&Tool{Annotations: []byte(annotations)}).Class(); got != want {
			t.Errorf("%s is %s, want %s", annotations, got, want)
		}
	}
}

type wrapper struct{ Toolset }

func (w wrapper) Unwrap() Toolset { return w.Toolset }

type core struct {
	Toolset
	id int
}

func TestAs(t *testing.T) {
	if found, ok := As[core](wrapper{wrapper{core{id: 7}}}); !ok || found.id != 7 {
		t.Errorf("found %v, %v", found, ok)
	}
	if _, ok := As[core](wrapper{}); ok {
		t.Error("found what is not there")
	}
}

func TestMessages(t *testing.T) {
	for got, want := range map[string]string{
		UnknownTool("get_order", []Summary{{Name: "ping"}, {Name: "getOrder"}}).Error():  `there is no tool "get_order"; the nearest are getOrder`,
		Finding{Severity: Warning, Message: "m", Tool: "t", File: "f", Line: 3}.String(): "f:3: warning: t: m",
		Finding{Severity: Error, Message: "m", Source: "s"}.String():                     "s: error: m",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
