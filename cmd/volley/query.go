package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/spf13/cobra"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sink"
	"github.com/volley/volley/pipeline"
)

// A query is one run of the command.
type query struct {
	cmd   *cobra.Command
	paths []string
	out   output
	csv   csvFlags

	texts       [clauseCount][]string
	clauses     [clauseCount][]pipeline.Expr
	paramTexts  []string
	params      pipeline.Params
	limit       int64
	memoryLimit float64
	threads     int
	explain     bool

	progress *progress
	noticed  sync.Map // of messages
	hasBegun bool     // to write
}

// The clauses, in the order in which they apply.
const (
	where = iota
	groupBy
	aggregates
	selected
	clauseCount
)

var clauseFlags = [clauseCount]struct{ name, usage string }{
	where:      {"where", "keep the rows where this `expression` is true"},
	groupBy:    {"group-by", "group by these `columns`, or expressions"},
	aggregates: {"agg", "these `aggregates`, such as 'sum(x), average: mean(y), count()'"},
	selected:   {"select", "only these `expressions`; after --agg, over its columns"},
}

func newQueryCommand() *cobra.Command {
	q := new(query)
	cmd := &cobra.Command{
		Use:   "query FILE...",
		Short: "Filter and aggregate Arrow, Parquet and CSV files",
		Long: "Read files and folders as one table; - is standard input. With no query, show the schema and the first rows.\n" +
			`Expressions have Go's syntax, and col("any name") reaches any column.`,
		Example: `  volley query orders.parquet --where 'day >= date("2024-07-01") && price > 100' --group-by region --agg 'sum(price), count()'` + "\n" +
			"  volley query orders.csv --select 'id, total: price*quantity' -o totals.arrow",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			q.cmd, q.paths = cmd, paths
			return q.run()
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	for i, flag := range clauseFlags {
		flags.StringArrayVar(&q.texts[i], flag.name, nil, flag.usage)
	}
	flags.StringArrayVar(&q.paramTexts, "param", nil, "the string that $name stands for, as `name=text`; cast it for another type, as in int64($name)")
	flags.Int64Var(&q.limit, "limit", 0, "at most this many `rows`")
	flags.StringVarP(&q.out.path, "output", "o", "", "write this `file`, complete or not at all")
	q.out.addFlags(cmd)
	flags.BoolVar(&q.out.verbatim, "verbatim", false, "write text to CSV as it is, even if a spreadsheet would run it")
	flags.BoolVar(&q.explain, "explain", false, "also show each step, with its rows and time")
	flags.IntVar(&q.threads, "threads", 0, "use at most this many `cores` (default all)")
	flags.Float64Var(&q.memoryLimit, "memory-limit", pipeline.DefaultMemoryLimit>>30, "the `GiB` that groups may take")
	q.csv.addFlags(cmd)
	return cmd
}

func (q *query) parse() error {
	for i, texts := range q.texts {
		for _, text := range texts {
			exprs := pipeline.ParseList(text)
			if i == where {
				exprs = []pipeline.Expr{pipeline.Parse(text)}
			}
			if err := exprs[0].Err(); err != nil {
				return fmt.Errorf("--%s: %w", clauseFlags[i].name, err)
			}
			q.clauses[i] = append(q.clauses[i], exprs...)
		}
	}
	q.params = pipeline.Params{}
	for _, given := range q.paramTexts {
		name, text, ok := strings.Cut(given, "=")
		if !ok {
			return fmt.Errorf("--param: %q is not name=text", given)
		} else if q.params[name] != nil {
			return fmt.Errorf("--param: %q is given twice", name)
		}
		q.params[name] = text
	}
	if q.threads < 0 || !(q.memoryLimit > 0 && q.memoryLimit < 1<<32) {
		return errors.New("--threads and --memory-limit must be positive")
	}
	return nil
}

func (q *query) aggregates() bool { return len(q.clauses[groupBy])+len(q.clauses[aggregates]) > 0 }

func (q *query) run() error {
	isPreview := q.out.path == "" && q.out.Format != sink.CSV && q.out.Format != sink.JSON && !q.explain && !q.cmd.Flags().Changed("limit") && len(slices.Concat(q.texts[:]...))+len(q.paramTexts) == 0
	if err := cmp.Or(q.parse(), q.csv.resolve(q.cmd), q.out.resolve(q.cmd)); err != nil {
		return err
	}
	q.cmd.SetContext(volley.WithThreads(compute.WithAllocator(q.cmd.Context(), volley.NewPoolWithLimit(256<<20)), q.threads))
	q.progress = newProgress(q.cmd.ErrOrStderr())
	defer q.progress.end()
	if isPreview && q.out.Format == sink.Table {
		return q.preview()
	}
	return q.openAndAnswer()
}

func (q *query) pipeline(files pipeline.Scanner) *pipeline.Pipeline {
	p := pipeline.From(files).Bind(q.params).MemoryLimit(int64(q.memoryLimit * (1 << 30)))
	for _, predicate := range q.clauses[where] {
		p = p.Filter(predicate)
	}
	if q.aggregates() {
		p = p.GroupBy(q.clauses[groupBy]...).Aggregate(q.clauses[aggregates]...)
	}
	if len(q.clauses[selected]) > 0 {
		p = p.Select(q.clauses[selected]...)
	}
	if q.cmd.Flags().Changed("limit") {
		p = p.Limit(q.limit)
	}
	return p
}

func (q *query) answer(files pipeline.Scanner) error {
	p := q.pipeline(files)
	rows, err := p.Reader(q.cmd.Context())
	if err != nil {
		return err
	}
	defer rows.Release()
	err = q.out.write(q.cmd, watchedReader{rows, q})
	if errors.Is(err, pipeline.ErrMemoryLimit) {
		return fmt.Errorf("%w (--memory-limit)", err)
	}
	if err != nil || !q.explain {
		return err
	}
	q.progress.end()
	steps, err := p.Explain(q.cmd.Context())
	if err != nil {
		return err
	}
	to := q.cmd.ErrOrStderr() // out of the way of a program that reads the rows
	if q.out.path != "" || q.out.Format == sink.Table {
		to = q.cmd.OutOrStdout()
	}
	_, err = fmt.Fprint(to, "\n", steps)
	return err
}

// A watchedReader notes that the output has begun, and ends the progress line before rows are written in the same place.
type watchedReader struct {
	array.RecordReader
	query *query
}

func (r watchedReader) Next() bool {
	more := r.RecordReader.Next()
	if more || r.Err() == nil {
		if r.query.hasBegun = true; r.query.out.ToTerminal {
			r.query.progress.end()
		}
	}
	return more
}
