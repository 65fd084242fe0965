package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/dispatch"
)

// Command returns `volley query` as a new process for each call, from one Arrow file
// in the page cache to another. It races the operations on numbers that the command can spell.
func Command(executable string) Contestant { return command(executable) }

type command string

func (command) Name() string { return "volley-command" }

func queryFlags(in Input) []string {
	call := string(in.Op) + "(x)"
	if in.Other != nil {
		call = string(in.Op) + "(x, y)"
	}
	switch {
	case in.Query != nil || in.Shape != Shape{} || in.Scalar != nil || in.Rest != nil || !slices.Contains(numberTypes, in.Values.DataType()):
	case in.Op == Filter:
		return []string{"--where", "y", "--select", "x"}
	case in.Op == Cast && slices.Contains(numberTypes, in.To):
		return []string{"--select", in.To.Name() + "(x)"}
	case in.Op == Take || in.Op == Cast || in.Op == IsIn:
	case volleyAggregates[in.Op] != nil:
		return []string{"--agg", call}
	default:
		return []string{"--select", call}
	}
	return nil
}

func (c command) Prepare(ctx context.Context, in Input) (_ *Entry, err error) {
	flags := queryFlags(in)
	if flags == nil {
		return nil, errors.ErrUnsupported
	}
	folder, err := os.MkdirTemp("", "volley-bench-")
	if err != nil {
		return nil, err
	}
	input, output := filepath.Join(folder, "in.arrow"), filepath.Join(folder, "out.arrow")
	args := append([]string{"query", input, "-o", output, "--threads", strconv.Itoa(dispatch.ConfigOf(ctx).Threads)}, flags...)
	run := Call(func() (any, error) {
		if said, err := exec.CommandContext(ctx, string(c), args...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%w: %s", err, bytes.TrimSpace(said))
		}
		return nil, nil
	})
	entry := &Entry{Time: run.time, Close: func() { _ = os.RemoveAll(folder) }}
	table, _ := tableOf(in)
	rows := array.NewTableReader(table, 0)
	if rows.Next() {
		err = writeBatch(input, rows.RecordBatch())
	}
	if err == nil {
		_, err = run()
	}
	if err == nil {
		entry.Answer, err = readAnswer(ctx, output)
	}
	if err != nil {
		entry.Close()
	}
	return entry, err
}
