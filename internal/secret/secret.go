// Package secret keeps credentials out of what is shown, logged or stored.
package secret

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/transform"

	"github.com/skillet/skillet/internal/nearest"
)

// Masked stands in for a secret.
const Masked = "[redacted]"

// shortest is the length below which a value is not masked in running text, where it would match by chance.
const shortest = 8

// IsName reports whether a header, variable or argument of this name is likely to hold a credential.
func IsName(name string) bool {
	name = nearest.Fold(name)
	for _, ending := range []string{"key", "token", "auth", "pass", "pwd", "session", "sessionid", "sig", "signature", "jwt", "bearer"} {
		if strings.HasSuffix(name, ending) {
			return true
		}
	}
	return slices.ContainsFunc([]string{"secret", "password", "passwd", "passphrase", "credential", "authorization", "authentication", "cookie", "apikey"},
		func(word string) bool { return strings.Contains(name, word) })
}

// A Set holds secret values, the longest first. It is never changed in place.
type Set []string

// With returns s and values together.
func (s Set) With(values ...string) Set {
	for _, value := range values {
		if len(value) >= shortest && !slices.Contains(s, value) {
			s = append(slices.Clip(s), value)
			slices.SortStableFunc(s, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
		}
	}
	return s
}

// InHeader returns the credentials among headers, each without a scheme such as Bearer.
func InHeader(header http.Header) Set {
	var s Set
	for name, values := range header {
		for _, value := range values {
			if IsName(name) {
				for field := range strings.FieldsSeq(value) {
					s = s.With(strings.TrimSuffix(field, ";"))
				}
			}
		}
	}
	return s
}

// InURL returns the password of a URL, and the credentials in its query.
func InURL(text string) Set {
	parsed, err := url.Parse(text)
	if err != nil {
		return nil
	}
	password, _ := parsed.User.Password()
	s := Set{}.With(cmp.Or(password, parsed.User.Username()))
	for name, values := range parsed.Query() {
		for _, value := range values {
			if IsName(name) {
				s = s.With(value, url.QueryEscape(value))
			}
		}
	}
	return s
}

// Mask replaces each secret in text.
func (s Set) Mask(text string) string {
	for _, value := range s {
		text = strings.ReplaceAll(text, value, Masked)
	}
	return text
}

// Reader is [Set.Mask] for a stream.
func (s Set) Reader(r io.Reader) io.Reader {
	for _, value := range s {
		r = transform.NewReader(r, masker{value: []byte(value)})
	}
	return r
}

type masker struct {
	transform.NopResetter
	value []byte
}

func (m masker) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	// A transform.Reader looks only so far ahead, so a longer secret is known by its start.
	value := m.value[:min(len(m.value), 2048)]
	for {
		plain, found := bytes.Index(src[read:], value), true
		if plain < 0 {
			if plain, found = len(src)-read, false; !atEOF { // The end may be the start of a secret.
				plain, err = max(plain-len(value)+1, 0), transform.ErrShortSrc
			}
		}
		copied := copy(dst[written:], src[read:read+plain])
		written, read = written+copied, read+copied
		switch {
		case copied < plain || found && len(dst)-written < len(Masked):
			return written, read, transform.ErrShortDst
		case !found:
			return written, read, err
		}
		written, read = written+copy(dst[written:], Masked), read+len(value)
	}
}
