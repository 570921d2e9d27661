// Package jq runs a caller's jq program on a result, within limits of time, memory
// and output, and with no access to the environment or to files.
package jq

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/itchyny/gojq"

	"github.com/skillet/skillet/internal/bigjson"
	"github.com/skillet/skillet/internal/jsontree"
)

const (
	maxProgram = 8 << 10   // bytes
	maxOutput  = 16 << 20  // bytes
	maxGrowth  = 512 << 20 // bytes of heap

	// A program has baseTime, and a second more for each bytesPerSecond of its input.
	baseTime       = 3 * time.Second
	bytesPerSecond = 5 << 20
)

// A Program is a compiled jq expression.
type Program struct {
	source string
	plan   *step
}

func (p *Program) String() string { return p.source }

// Compile checks and compiles an expression.
func Compile(source string) (*Program, error) {
	if len(source) > maxProgram {
		return nil, fmt.Errorf("the jq expression is longer than %d KiB", maxProgram>>10)
	}
	query, err := gojq.Parse(source)
	if err == nil {
		_, err = gojq.Compile(query) // Given no options, it has no $ENV, inputs or modules.
	}
	if err != nil {
		return nil, fmt.Errorf("the jq expression is not valid: %w", err)
	}
	return &Program{source, link(stepsOf(query))}, nil
}

// Run returns each output on a line of its own: a string as its text, and anything else as compact JSON.
func (p *Program) Run(ctx context.Context, input bigjson.Value) (string, error) {
	limit := baseTime + time.Duration(input.Size()/bytesPerSecond)*time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it ran for more than %v", limit))
	defer cancel()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	go watchHeap(ctx, abort)

	var out []byte
	err := p.plan.run(ctx, input, func(value any) (err error) {
		if text, ok := value.(string); ok && len(out)+len(text) <= maxOutput {
			out = append(out, text...)
		} else {
			out, err = appendValue(out, value, 0)
		}
		out = append(out, '\n')
		return err
	})
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("jq failed: %.500s", err.Error())
	}
	return string(out[:max(len(out)-1, 0)]), nil
}

// watchHeap aborts a program that builds values without end. gojq has no limit of its own.
func watchHeap(ctx context.Context, abort context.CancelCauseFunc) {
	heap := func() uint64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	for limit, ticks := heap()+maxGrowth, time.Tick(10*time.Millisecond); heap() <= limit; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
	abort(fmt.Errorf("it used more than %d MiB of memory", maxGrowth>>20))
}

// appendValue is gojq.Marshal with a limit, since a value that shares its parts can be far larger written out.
func appendValue(out []byte, value any, depth int) (_ []byte, err error) {
	if text, _ := value.(string); len(out)+len(text) > maxOutput {
		return nil, fmt.Errorf("its output is larger than %d MiB; select less, or take a slice such as .[:100]", maxOutput>>20)
	} else if depth > jsontree.MaxDepth {
		return nil, jsontree.ErrTooDeep
	}
	switch v := value.(type) {
	case []any:
		out = append(out, '[')
		for _, item := range v {
			if out, err = appendValue(jsontree.AppendComma(out), item, depth+1); err != nil {
				return nil, err
			}
		}
		return append(out, ']'), nil
	case map[string]any:
		out = append(out, '{')
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if out, err = appendValue(jsontree.AppendName(out, name), v[name], depth+1); err != nil {
				return nil, err
			}
		}
		return append(out, '}'), nil
	}
	scalar, err := gojq.Marshal(value)
	return append(out, scalar...), err
}

// evaluate runs code on a value in memory.
func evaluate(ctx context.Context, code *gojq.Code, input any, emit func(any) error) error {
	for outputs := code.RunWithContext(ctx, input); ; {
		value, more := outputs.Next()
		if !more {
			return nil
		}
		err, failed := value.(error)
		if !failed {
			err = emit(value)
		} else if halt, ok := errors.AsType[*gojq.HaltError](err); ok && halt.Value() == nil {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
