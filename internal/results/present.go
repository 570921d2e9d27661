package results

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillet/skillet/internal/bigjson"
	"github.com/skillet/skillet/internal/exchange"
	"github.com/skillet/skillet/internal/jq"
	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/skillspec"
)

// A reading is one look at the body of a result.
type reading struct {
	// frame is the result without its body, which stood before the block at.
	frame skillspec.Result
	at    int

	text   string // the body, unless it is kept already
	handle string
	filter *jq.Program
	offset int

	status     int
	again      bool // it is asked for by read_result
	structured bool // the tool has an output schema, so must give structured content
}

// with returns the frame around some texts.
func (r *reading) with(texts ...string) *skillspec.Result {
	result := r.frame
	blocks := make([]skillspec.Content, len(texts))
	for i, text := range texts {
		blocks[i] = skillspec.Text(text)
	}
	result.Content = slices.Concat(r.frame.Content[:r.at], blocks, r.frame.Content[r.at:])
	return &result
}

// present shows as much of a body as the limit allows. It keeps the body if any is left out.
func (c *capped) present(ctx context.Context, r *reading, body *io.SectionReader) *skillspec.Result {
	if r.filter != nil {
		output, err := Filter(ctx, r.filter, body)
		if err != nil {
			r.frame.IsError = true
			notice := err.Error() + "."
			if !r.again {
				notice = "The call succeeded, so do not repeat it, but " + notice + c.keep(ctx, r)
			}
			return c.finish(r.with(notice+outline(body, c.Limit/8)), r.status)
		}
		body = bigjson.Section(output)
	}
	if r.offset == 0 && body.Size() <= int64(c.Limit) {
		text, _ := io.ReadAll(body) // What is kept was written whole.
		if result := c.finish(r.with(string(text)), r.status); c.fits(result) && !r.structured {
			return result
		}
	}

	head := ""
	if !r.again {
		head = fmt.Sprintf("The result is %d bytes, so only a part follows.", body.Size()) + c.keep(ctx, r)
	}
	if r.offset == 0 {
		head += outline(body, c.Limit/8)
	}
	value, isJSON := bigjson.Of(body)
	// The notice, and the escapes of an envelope, are known only once the part is.
	for room := c.Limit - len(head) - textSize(&r.frame) - 400; ; {
		part, shown := textPart(body, max(room, utf8.UTFMax), r.offset)
		if isJSON && value.Kind() >= jsontree.Array {
			part, shown = jsonPart(value, room, r.offset)
		}
		notice := strings.TrimSpace(head + "\n" + shown.describe(r))
		result := r.with(notice, part)
		if r.structured {
			result.Structured = jsontree.Marshal(jsontree.Map{}.Add("notice", notice).Add("first_part", jsonOrText(part)))
		}
		if result = c.finish(result, r.status); c.fits(result) || room < 0 {
			return result
		}
		room = room*c.Limit/max(textSize(result), len(result.Structured)) - 64
	}
}

// Filter runs a jq program on a text. One that is not JSON is given to it as a string.
func Filter(ctx context.Context, program *jq.Program, text *io.SectionReader) (string, error) {
	value, isJSON := bigjson.Of(text)
	if !isJSON {
		if text.Size() > bigjson.Loadable {
			return "", fmt.Errorf("jq cannot read a text of more than %d MiB that is not JSON", bigjson.Loadable>>20)
		}
		plain, err := io.ReadAll(io.NewSectionReader(text, 0, text.Size()))
		if err != nil {
			return "", err
		}
		value, _ = bigjson.Of(bigjson.Section(string(jsontree.Marshal(string(plain)))))
	}
	return program.Run(ctx, value)
}

// keep stores the body if it is not stored yet, and returns the line that says how to get at it.
func (c *capped) keep(ctx context.Context, r *reading) string {
	if r.handle == "" {
		var err error
		if r.handle, err = c.Store.Put(ctx, exchange.From(ctx).Caller, strings.NewReader(r.text)); err != nil {
			return fmt.Sprintf(" The rest could not be kept: %.200v.", err)
		}
	}
	return " Use " + readerName + " for the rest, with jq to pick from it.\nhandle: " + r.handle
}

func outline(body *io.SectionReader, room int) string {
	if value, isJSON := bigjson.Of(body); isJSON && value.Kind() >= jsontree.Array {
		return "\noutline: " + value.Outline(room)
	}
	return ""
}

// cuts say what a part shows of the whole.
type cuts []bigjson.Cut

func (list cuts) describe(r *reading) string {
	const most = 5
	var lines []string
	// The one that can be paged through matters most.
	if i := slices.IndexFunc(list, func(cut bigjson.Cut) bool { return cut.Paged }); i >= 0 {
		paged := list[i]
		list = slices.Concat(list[i:i+1], list[:i], list[i+1:])
		if paged.To < paged.Total && paged.To > paged.From && r.handle != "" {
			next := jsontree.Map{}.Add("handle", r.handle)
			if r.filter != nil && len(r.filter.String()) < 200 {
				next = next.Add("jq", r.filter.String())
			}
			lines = append(lines, fmt.Sprintf("next: %s %s", readerName, jsontree.Marshal(next.Add("offset", paged.To))))
		}
	}
	var shown []string
	for _, cut := range list[:min(len(list), most)] {
		shown = append(shown, cut.String())
	}
	if len(list) > most {
		shown = append(shown, fmt.Sprintf("%d more are cut short", len(list)-most))
	}
	if len(shown) > 0 {
		lines = slices.Insert(lines, 0, "part: "+strings.Join(shown, "; "))
	}
	return strings.Join(lines, "\n")
}

func jsonPart(value bigjson.Value, room, offset int) (string, cuts) {
	part, list := value.Abridge(room, offset)
	return string(part), list
}

// textPart returns whole lines if it can, and otherwise whole characters.
func textPart(text *io.SectionReader, room, offset int) (string, cuts) {
	offset = int(min(int64(offset), text.Size()))
	part := make([]byte, room+1)
	n, _ := text.ReadAt(part, int64(offset))
	if n > room {
		for n = room; n > room-utf8.UTFMax+1 && !utf8.RuneStart(part[n]); {
			n--
		}
		if line := bytes.LastIndexByte(part[:n], '\n') + 1; line > room/2 {
			n = line
		}
	}
	return string(part[:n]), cuts{{Path: "the text", Unit: "bytes", From: offset, To: offset + n, Total: int(text.Size()), Paged: true}}
}
