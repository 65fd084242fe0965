// Command volley queries Arrow, Parquet and CSV files, writes sample data, shows
// which backends this machine has, and races them against other Arrow libraries.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/spf13/cobra"

	"github.com/volley/volley/internal/sink"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", messageOf(err))
		os.Exit(1)
	}
}

// messageOf drops what only a Go program needs, and escapes what a terminal would act on.
func messageOf(err error) string {
	if errors.Is(err, context.Canceled) {
		return "interrupted"
	}
	return sink.Escaped(strings.NewReplacer("volley: pipeline: ", "", "volley: ", "", arrow.ErrInvalid.Error()+": ", "").Replace(err.Error()))
}

func newCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "volley",
		Short:         "Fast compute on Apache Arrow data",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(newQueryCommand(), newGenCommand(), newBenchCommand(), newInfoCommand())
	return root
}
