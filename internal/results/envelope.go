package results

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/skillspec"
)

const envelopeSchema = `{"type":"object","properties":{"code":{"type":"integer"},"message":{"type":"string"},"data":{}},"required":["code","message","data"]}`

// finish puts a result in its envelope, if envelopes are wanted. The code is 0
// for success, an API's status for its refusal, and 1 for any other failure.
// The data is the body, and the message is all other text.
func (c *capped) finish(result *skillspec.Result, status int) *skillspec.Result {
	if !c.Envelope {
		return result
	}
	var texts []string
	var others []skillspec.Content
	for _, block := range result.Content {
		if block.Type == "text" {
			texts = append(texts, block.Text)
		} else {
			others = append(others, block)
		}
	}
	var data any
	body := slices.IndexFunc(texts, func(text string) bool { _, err := jsontree.ParseString(text); return err == nil })
	if body < 0 && len(texts) > 0 && !result.IsError {
		body = slices.Index(texts, slices.MaxFunc(texts, func(a, b string) int { return cmp.Compare(len(a), len(b)) }))
	}
	if body >= 0 {
		data = jsonOrText(texts[body])
		texts = slices.Delete(texts, body, body+1)
	} else if result.Structured != nil {
		data = result.Structured
	}

	code, message := 0, "ok"
	if result.IsError {
		if code, message = 1, "failed"; status >= http.StatusMultipleChoices {
			code = status
		}
	}
	envelope := jsontree.Marshal(jsontree.Map{}.Add("code", code).Add("message", cmp.Or(strings.Join(texts, "\n"), message)).Add("data", data))
	return &skillspec.Result{
		Content: slices.Insert(others, 0, skillspec.Text(string(envelope))), Structured: envelope,
		IsError: result.IsError, Meta: result.Meta,
	}
}

func jsonOrText(text string) any {
	if value, err := jsontree.ParseString(text); err == nil {
		return value
	}
	return text
}
