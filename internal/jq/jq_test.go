package jq_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/skillet/skillet/internal/bigjson"
	"github.com/skillet/skillet/internal/jq"
)

func run(ctx context.Context, source, input string) string {
	program, err := jq.Compile(source)
	if err != nil {
		return err.Error()
	}
	output, err := program.Run(ctx, bigjson.Section(input), false)
	if err != nil {
		return err.Error()
	}
	return output
}

// The same programs run on a small text and on one too large to load, which differ only in white space.
func TestLargeTextsGiveTheSameOutput(t *testing.T) {
	const text = `{"a b":{"n":9007199254740993},"items":[%s{"id":1,"s":"x"},{"id":2,"s":"y"},{"id":3,"s":null}]}`
	small, large := fmt.Sprintf(text, ""), fmt.Sprintf(text, strings.Repeat(" ", bigjson.Loadable))
	for source, want := range map[string]string{
		`."a b".n`: "9007199254740993",
		`.["a b"]`: `{"n":9007199254740993}`,
		`(.items | length), (.items[0].id | . * 2)`: "3\n2",
		`keys`:                                  `["a b","items"]`,
		`.missing.deeper`:                       "null",
		`.items | length`:                       "3",
		`.items[-1].id`:                         "3",
		`.items[7]`:                             "null",
		`.items | last | .id`:                   "3",
		`.items[1:] | map(.id)`:                 "[2,3]",
		`.items[] | select(.id < 3) | .s`:       "x\ny",
		`.items | map(.id) | add`:               "6",
		`[.items[] | {id}] | .[0]`:              `{"id":1}`,
		`.items[] | .id as $i | $i, $i | . + 1`: "2\n2\n3\n3\n4\n4",
	} {
		for _, input := range []string{small, large} {
			if got := run(t.Context(), source, input); got != want {
				t.Errorf("%s on %d bytes: got %q, want %q", source, len(input), got, want)
			}
		}
	}
	if got := run(t.Context(), ".items | sort_by(.id)", large); !strings.Contains(got, "narrow it first") {
		t.Errorf("got %q", got)
	}
}

func TestProgramsAreConfined(t *testing.T) {
	t.Setenv("PRIVATE", "value")
	for source, want := range map[string]string{
		`[$ENV, env]`:                           "[{},{}]",
		`"x" * 2000000000`:                      "repeated past",
		`input`:                                 "not valid",
		`import "a" as a; .`:                    "not valid",
		`.[`:                                    "not valid",
		`reduce range(60) as $i (.; [., .])`:    "larger than 16 MiB",
		`reduce range(600) as $i (.; [.])`:      "nested",
		`label $out | 1, break $out, 2 | . + 1`: "2",
	} {
		if got := run(t.Context(), source, `"`+strings.Repeat("a", 1000)+`"`); !strings.Contains(got, want) {
			t.Errorf("%s: got %.200q, want %q", source, got, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := run(ctx, "def f: f; f", "1"); !strings.Contains(got, "canceled") {
		t.Errorf("got %q", got)
	}
}

func TestOtherInputs(t *testing.T) {
	long := `{"s":"` + strings.Repeat(`é\ud83d\ude00`, 1<<20) + `end"}`
	for _, c := range [][3]string{
		{"select(.id > 1) | .id", "{\"id\":1}\r\n{\"id\":2}\r\n{\"id\":3}\r\n", "2\n3"},
		{`split(",") | length`, "a,b", "2"},
		{".s | length", long, "2097155"},
		{".s[2097150:]", long, "é😀end"},
	} {
		if got := run(t.Context(), c[0], c[1]); got != c[2] {
			t.Errorf("%s: got %.200q, want %q", c[0], got, c[2])
		}
	}
}

func TestASharedValueIsNotWrittenOut(t *testing.T) {
	run := func(source string) (string, error) {
		program, err := jq.Compile(source)
		if err != nil {
			t.Fatal(err)
		}
		return program.Run(t.Context(), bigjson.Section(`["a","b"]`), false)
	}
	for step, want := range map[string]string{
		`add`: `ab`, `join("-")`: `a-b`, `tojson`: `["a","b"]`, `"\(.)!"`: `["a","b"]!`, `@csv`: `"a","b"`, `@sh "x \(.)"`: `x 'a' 'b'`, `flatten(1)`: `["a","b"]`,
	} {
		if got, err := run(step); got != want {
			t.Errorf("%s: got %s, %v", step, got, err)
		}
		if _, err := run(`("x" * 1000000) as $s | [range(200) | $s] | ` + step + ` | length`); !strings.Contains(fmt.Sprint(err), "128 MiB") {
			t.Errorf("%s of 200 MB: got %v", step, err)
		}
	}
}
