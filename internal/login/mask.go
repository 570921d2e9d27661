package login

import (
	"bufio"
	"bytes"
	"io"

	"github.com/skillet/skillet/internal/secret"
)

// maskBody masks secrets a line at a time. Over the whole body, [secret.Set.Reader] would
// hold back the end of an event until the next one came.
func maskBody(body io.ReadCloser, secrets secret.Set) io.ReadCloser {
	source := &lineReader{source: bufio.NewReader(body)}
	return &maskedBody{body, secrets, source, secrets.Reader(source)}
}

type maskedBody struct {
	io.Closer
	secrets secret.Set
	source  *lineReader
	line    io.Reader
}

func (b *maskedBody) Read(p []byte) (int, error) {
	n, err := b.line.Read(p)
	if err == io.EOF && b.source.paused {
		b.source.paused = false
		b.line = b.secrets.Reader(b.source)
		return b.line.Read(p)
	}
	return n, err
}

// A lineReader pauses, with io.EOF, after the last line break that has arrived.
type lineReader struct {
	source *bufio.Reader
	paused bool
}

func (r *lineReader) Read(p []byte) (int, error) {
	if r.paused {
		return 0, io.EOF
	}
	if _, err := r.source.Peek(1); err != nil {
		return 0, err
	}
	arrived, _ := r.source.Peek(min(len(p), r.source.Buffered())) // What is buffered cannot fail.
	if end := bytes.LastIndexAny(arrived, "\r\n"); end >= 0 {
		p, r.paused = p[:end+1], true
	}
	return r.source.Read(p)
}
