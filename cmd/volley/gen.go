package main

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/spf13/cobra"

	"github.com/volley/volley/internal/synthetic"
)

func newGenCommand() *cobra.Command {
	var out output
	var rows int64
	var columns []string
	var seed uint64
	cmd := &cobra.Command{
		Use:     "gen FILE",
		Short:   "Write sample data of any size",
		Long:    "Write made-up orders to an Arrow, Parquet, CSV or JSON file; - is standard output.",
		Example: "  volley gen orders.arrow --rows 100000000\n  volley gen orders.parquet --columns day,price",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if (len(args) == 0) == (out.path == "") {
				return errors.New("name one file to write, or - for standard output")
			}
			if len(args) > 0 {
				out.path = args[0]
			}
			if err := out.resolve(cmd); err != nil {
				return err
			}
			orders, err := synthetic.Orders(cmd.Context(), rows, columns, seed)
			if err != nil {
				return err
			}
			defer orders.Release()
			shown := newProgress(cmd.ErrOrStderr())
			if out.ToTerminal {
				shown.end()
			}
			defer shown.end()
			return out.write(cmd, &countedReader{RecordReader: orders, progress: shown, total: rows})
		},
	}
	out.addFlags(cmd)
	cmd.Flags().StringVarP(&out.path, "output", "o", "", "the same as `FILE`")
	cmd.Flags().Int64Var(&rows, "rows", 1_000_000, "how many rows")
	cmd.Flags().StringSliceVar(&columns, "columns", synthetic.Names(), "which columns")
	cmd.Flags().Uint64Var(&seed, "seed", 1, "the same seed gives the same rows")
	return cmd
}

// A countedReader shows how many of its rows have been read.
type countedReader struct {
	array.RecordReader
	progress    *progress
	done, total int64
}

func (r *countedReader) Next() bool {
	if !r.RecordReader.Next() {
		return false
	}
	r.done += r.RecordBatch().NumRows()
	r.progress.show(r.done, r.total, func(rows int64) string { return fmt.Sprint(rows, " rows") })
	return true
}
