package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/volley/volley/internal/function"
)

func newFunctionsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "functions [NAME]",
		Short:   "List the functions, or show one's rules and examples",
		Example: "  volley functions\n  volley functions cast",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			if len(names) == 0 {
				return listFunctions(cmd.OutOrStdout())
			}
			f, err := function.Lookup(names[0])
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), describeFunction(f))
			}
			return err
		},
	}
}

func listFunctions(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, f := range function.All() {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", f.Signature(), f.Kind, f.Doc) // Flush reports it
	}
	return table.Flush()
}

func describeFunction(f *function.Function) string {
	var out strings.Builder
	out.WriteString(strings.TrimSpace(f.Signature() + " " + f.Doc + "\n\n" + f.Rules))
	devices := "CPU, GPU"
	if f.GPU == function.CPUOnly {
		devices = "CPU"
	}
	fmt.Fprintf(&out, "\n\nkind:     %s\nnulls:    %s\nruns on:  %s\nexamples:\n", f.Kind, f.Nulls, devices)
	for _, example := range f.Examples {
		fmt.Fprintf(&out, "  %s\n", example.Text(f.Name))
	}
	return out.String()
}
