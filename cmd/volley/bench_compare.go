package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/volley/volley/bench"
	"github.com/volley/volley/internal/sink"
)

func newCompareCommand() *cobra.Command {
	var percent float64
	cmd := &cobra.Command{
		Use:     "compare EARLIER.json LATER.json",
		Short:   "Compare two saved runs, and fail if a case is slower beyond the noise",
		Example: "  volley bench --format json > later.json && volley bench compare earlier.json later.json",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if !(percent >= 0) {
				return errors.New("--tolerance must not be negative")
			}
			earlier, earlierErr := readReport(paths[0])
			later, laterErr := readReport(paths[1])
			if err := cmp.Or(earlierErr, laterErr); err != nil {
				return err
			}
			changes, err := bench.Compare(earlier, later, percent/100)
			if err != nil {
				return err
			}
			var out bytes.Buffer
			var ratios []float64
			slower := 0
			for _, change := range changes {
				ratios = append(ratios, change.Ratio)
				verdict := "faster"
				if change.Slower {
					verdict = "slower"
					slower++
				}
				if c := change.Case; change.Slower || change.Faster {
					fmt.Fprintf(&out, "%s  %5.2fx the time  %s, %d rows\n", verdict, change.Ratio, sink.Printable(string(c.Op)+" "+c.Name), c.Rows)
				}
			}
			fmt.Fprintf(&out, "%d of the later run's %d cases compared: %.2fx the time, by geometric mean\n", len(changes), len(later.Cases), stat.GeometricMean(ratios, nil))
			if _, err = out.WriteTo(cmd.OutOrStdout()); slower > 0 {
				err = errors.Join(err, fmt.Errorf("slower beyond the noise: %d of %d cases", slower, len(changes)))
			}
			return errors.Join(err, later.Err())
		},
	}
	cmd.Flags().Float64Var(&percent, "tolerance", 20, "the `percent` by which all of a case's samples may be slower")
	return cmd
}

func readReport(path string) (*bench.Report, error) {
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	report, err := bench.ReadReport(bytes.NewReader(saved))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return report, nil
}
