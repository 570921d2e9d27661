//go:build interop

package interop

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// prismVerdict matches what Prism logs of each request. Its status cannot serve as the
// verdict: some Petstore operations describe only failures, and it cannot make up an image.
const prismVerdict = `(?s)Request received.*?(passed the validation rules|did not pass the validation rules|terminated with error)`

// pngSignature is the base64 of the bytes with which every PNG file starts.
const pngSignature = "iVBORw0KGgo="

func TestPrismAcceptsBookshop(t *testing.T) {
	testPrism(t, local(t, "../testdata/bookshop.yaml"), "/books?page=0", []string{"SKILLET_AUTH_BEARER=token"}, map[string]string{
		"listBooks":     `{"q": "jane austen", "genre": ["fiction", "poetry"], "inStock": true, "page": 2, "perPage": 5}`,
		"createBook":    `{"title": "Emma", "author": "Jane Austen", "genre": "fiction", "priceCents": 899, "stock": 3}`,
		"getBook":       `{"bookId": 42}`,
		"updateBook":    `{"bookId": 42, "stock": 0}`,
		"deleteBook":    `{"bookId": 42}`,
		"downloadCover": `{"bookId": 42}`,
		"uploadCover":   `{"bookId": 42, "image": "` + pngSignature + `", "caption": "A sea wall"}`,
		"createOrder":   `{"Idempotency-Key": "k1", "email": "anne@example.com", "lines": [{"bookId": 42, "quantity": 2}]}`,
		"getOrder":      `{"orderId": "ord_7k2m"}`,
		"cancelOrder":   `{"orderId": "ord_7k2m", "reason": "Ordered twice"}`,
	})
}

func TestPrismAcceptsPetstore(t *testing.T) {
	const (
		pet  = `{"name": "Rex", "photoUrls": ["rex.png"], "category": {"id": 1, "name": "dogs"}, "tags": [{"name": "old"}], "status": "sold"}`
		user = `{"username": "ada", "email": "ada@example.com", "userStatus": 1}`
	)
	calls := map[string]string{
		"addPet":                    pet,
		"updatePet":                 pet,
		"findPetsByStatus":          `{"status": ["available", "sold"]}`,
		"findPetsByTags":            `{"tags": ["old", "good dog"]}`,
		"getPetById":                `{"petId": 7}`,
		"updatePetWithForm":         `{"petId": 7, "name": "Rex & co", "status": "sold"}`,
		"deletePet":                 `{"petId": 7}`,
		"getInventory":              `{}`,
		"placeOrder":                `{"petId": 7, "quantity": 1, "shipDate": "2030-01-02T03:04:05Z", "status": "placed", "complete": false}`,
		"getOrderById":              `{"orderId": 3}`,
		"deleteOrder":               `{"orderId": 3}`,
		"createUser":                user,
		"createUsersWithArrayInput": `{"body": [` + user + `]}`,
		"createUsersWithListInput":  `{"body": [` + user + `]}`,
		"loginUser":                 `{"username": "ada", "password": "p&ss=word"}`,
		"logoutUser":                `{}`,
		"getUserByName":             `{"username": "ada lovelace"}`,
		"updateUser":                `{"username": "ada", "body": ` + user + `}`,
		"deleteUser":                `{"username": "ada"}`,
	}
	const multipart = `{"petId": 7, "additionalMetadata": "side view", "file": "` + pngSignature + `"}`
	petstore := func(version string) string {
		return installed(t, "@readme/oas-examples/"+version+"/json/petstore.json")
	}
	for _, version := range []struct{ number, document, upload string }{
		{"2.0", consumingJSON(t, petstore("2.0")), multipart},
		{"3.0", petstore("3.0"), multipart},
		{"3.1", petstore("3.1"), `{"petId": 7, "body": "` + pngSignature + `"}`},
	} {
		t.Run(version.number, func(t *testing.T) {
			calls["uploadFile"] = version.upload
			testPrism(t, version.document, "/user/login", []string{"SKILLET_AUTH_PETSTORE_AUTH=token", "SKILLET_AUTH_API_KEY=key"}, calls)
		})
	}
}

// consumingJSON copies a Swagger document, making JSON its default type of body.
// Prism refuses every body for an operation that names no type.
func consumingJSON(t *testing.T, document string) string {
	t.Helper()
	text, err := os.ReadFile(document)
	must(t, err)
	path := filepath.Join(t.TempDir(), filepath.Base(document))
	must(t, os.WriteFile(path, []byte(strings.Replace(string(text), "{", `{"consumes": ["application/json"],`, 1)), 0o600))
	return path
}

// testPrism calls every tool of a document, with the arguments under its name, and has Prism judge
// each request. A GET of invalidTarget must be refused, which shows that Prism is judging.
func testPrism(t *testing.T, document, invalidTarget string, credentials []string, calls map[string]string) {
	prism := start(t, newSandbox(t).command(t, installed(t, ".bin/prism"), "mock", document, "--host", "127.0.0.1", "--port", "0"))
	api := prism.await(t, `listening on (http://127\.0\.0\.1:\d+)\s`)
	accepted := func(t *testing.T) bool { return prism.await(t, prismVerdict) == "passed the validation rules" }

	invalid, err := http.NewRequestWithContext(t.Context(), http.MethodGet, api+invalidTarget, nil)
	must(t, err)
	invalid.Header.Set("Authorization", "Bearer token")
	response, err := http.DefaultClient.Do(invalid)
	must(t, err)
	response.Body.Close()
	if accepted(t) {
		t.Fatalf("Prism accepted GET %s", invalidTarget)
	}

	client := serve(t, newSandbox(t, credentials...), "stdio", document, "--mode", "direct", "--base-url", api)
	names := client.toolNames(t)
	if want := slices.Sorted(maps.Keys(calls)); !slices.Equal(names, want) {
		t.Fatalf("the tools are\n%q, want\n%q", names, want)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			result := client.call(t, name, calls[name])
			if result.IsError && !strings.HasPrefix(result.Text(), "HTTP ") {
				t.Fatalf("no request was made: %s", result.Text())
			}
			if !accepted(t) {
				t.Errorf("Prism refused the request: %s", result.Text())
			}
		})
	}
}
