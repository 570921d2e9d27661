package rest

import (
	"slices"
	"strings"
)

// Essence returns a media type in lower case, without its parameters.
func Essence(mediaType string) string {
	essence, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(essence))
}

// EncodingOf says how content of a media type is written. It is Binary for a type that it does not know.
func EncodingOf(mediaType string) Encoding {
	kind, subtype, _ := strings.Cut(Essence(mediaType), "/")
	syntax := strings.TrimPrefix(subtype[strings.LastIndexByte(subtype, '+')+1:], "x-")
	switch {
	case syntax == "json" || strings.HasPrefix(syntax, "amz-json"):
		return JSON
	case syntax == "ndjson" || syntax == "jsonl" || syntax == "jsonlines":
		return JSONLines
	case syntax == "www-form-urlencoded":
		return Form
	case kind == "multipart":
		return Multipart
	case kind == "text", strings.Contains(strings.ToLower(mediaType), "charset=") && syntax != "octet-stream" && kind == "application",
		slices.Contains([]string{"xml", "yaml", "toml", "csv", "graphql", "sql", "javascript", "jwt", "json-seq", "sh", "pem-file", "sdp"}, syntax):
		return Text
	}
	return Binary
}
