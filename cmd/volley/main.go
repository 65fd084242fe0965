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
	"time"
	_ "time/tzdata" // for systems that have no zone database

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/spf13/cobra"

	"github.com/volley/volley/internal/sink"
)

// grace is how long an interrupted command has to tidy up. Nothing else would end a write to a full pipe.
const grace = 500 * time.Millisecond

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- newCommand().ExecuteContext(ctx) }()
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
		time.AfterFunc(grace*3/2, func() { os.Exit(1) }) // if standard error is such a pipe too
		select {
		case err = <-ended:
		case <-time.After(grace):
			err = ctx.Err()
		}
	}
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
	root.AddCommand(newQueryCommand(), newFunctionsCommand(), newGenCommand(), newBenchCommand(), newInfoCommand())
	return root
}
