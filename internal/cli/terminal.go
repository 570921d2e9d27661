package cli

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/skillet/skillet/internal/secret"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// printable removes the control characters by which a source's text could command a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// maskWord hides a credential that was written into a command line: in a URL, or as a header's value.
func maskWord(word string) string {
	value := word
	if strings.HasPrefix(word, "--") {
		_, value, _ = strings.Cut(word, "=")
	}
	if name, content, found := strings.Cut(value, ":"); found && secret.IsName(name) && !strings.Contains(content, "${") {
		return strings.TrimSuffix(word, content) + " " + secret.Masked
	}
	return secret.InURL(value).Mask(word)
}
