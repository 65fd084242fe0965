package bench

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/data"
)

//go:embed python/*.py
var scripts embed.FS

// Python is a Python process in which peers race.
type Python struct {
	// Versions maps each package to its version.
	Versions map[string]string

	command  func() *exec.Cmd
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	stderr   bytes.Buffer
	folder   string
	carrier  carrier
	peers    []string
	loaded   Input

	stopWatching func() bool
}

// A carrier moves arrays to and from a script, through files.
type carrier interface {
	send(folder string, in Input) (request, error)
	receive(path string, prepared reply) (arrow.Array, error)
}

type request map[string]any

type reply struct {
	Error, LessWork string
	Columns         []rawColumn
	Versions        map[string]string
	Total, Overhead time.Duration
}

// StartPython starts an interpreter that has pyarrow and Polars, and limits both
// to the given number of threads; zero means GOMAXPROCS. Their times leave out
// Python's overhead, which is taken to be the time of the same call on eight rows.
func StartPython(ctx context.Context, interpreter string, threads int) (*Python, error) {
	return startPython(ctx, interpreter, "cpu.py", ipcFiles{}, []string{"pyarrow", "polars"}, threadsArgument(threads))
}

// StartPipelinePython is [StartPython] for the cases of [Pipeline]: Polars' streaming
// engine and DuckDB, each on tables of its own. It needs pyarrow too. No overhead is taken off.
func StartPipelinePython(ctx context.Context, interpreter string, threads int) (*Python, error) {
	return startPython(ctx, interpreter, "pipelines.py", queryFiles{}, []string{"polars", "duckdb"}, threadsArgument(threads))
}

func threadsArgument(threads int) string {
	return strconv.Itoa(cmp.Or(max(threads, 0), runtime.GOMAXPROCS(0)))
}

func startPython(ctx context.Context, interpreter, script string, via carrier, peers []string, args ...string) (_ *Python, err error) {
	p := &Python{carrier: via, peers: peers}
	if p.folder, err = os.MkdirTemp("", "volley-bench-"); err != nil {
		return nil, err
	}
	p.command = func() *exec.Cmd {
		return exec.CommandContext(ctx, interpreter, append([]string{filepath.Join(p.folder, "python", script)}, args...)...)
	}
	if err = os.CopyFS(p.folder, scripts); err == nil {
		err = p.start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s must be a Python with %s: %w", interpreter, strings.Join(peers, " and "), err), os.RemoveAll(p.folder))
	}
	p.stopWatching = context.AfterFunc(ctx, func() { _ = os.RemoveAll(p.folder) }) // an interrupted program may not reach Close
	return p, nil
}

func (p *Python) start() (err error) {
	p.stderr.Reset()
	p.process, p.loaded = p.command(), Input{}
	p.process.Stderr = &p.stderr
	if p.requests, err = p.process.StdinPipe(); err != nil {
		return err
	}
	replies, err := p.process.StdoutPipe()
	if err != nil {
		return err
	}
	p.replies = json.NewDecoder(replies)
	if err := p.process.Start(); err != nil {
		return err
	}
	hello, err := p.ask(request{"do": "versions"})
	p.Versions = hello.Versions
	return err
}

// Close ends the process and removes its files.
func (p *Python) Close() error {
	p.stopWatching()
	p.stop()
	return os.RemoveAll(p.folder)
}

// stop ends the process. Whatever went wrong in it has been reported by ask.
func (p *Python) stop() {
	_ = p.requests.Close()
	_ = p.process.Wait()
}

// Contestants returns the peers.
func (p *Python) Contestants() (contestants []Contestant) {
	for _, name := range p.peers {
		contestants = append(contestants, pythonPeer{p, name})
	}
	return contestants
}

// Bindings returns Volley's Python package, with pyarrow's data in and out, and its C
// library on data that it already holds. Their times are whole calls. There are none
// if the interpreter lacks the package.
func (p *Python) Bindings() []Contestant {
	if p.Versions["volley"] == "" {
		return nil
	}
	return []Contestant{pythonPeer{p, "volley-c"}, pythonPeer{p, "volley-python"}}
}

func (p *Python) ask(r request) (answer reply, err error) {
	if err = json.NewEncoder(p.requests).Encode(r); err == nil {
		err = p.replies.Decode(&answer)
	}
	if err != nil {
		p.stop()
		if lines := strings.Split(strings.TrimSpace(p.stderr.String()), "\n"); lines[0] != "" {
			err = errors.New(lines[len(lines)-1])
		}
		return answer, fmt.Errorf("python stopped: %w", err)
	}
	if answer.Error != "" {
		err = fmt.Errorf("%w: %s", errors.ErrUnsupported, answer.Error)
	}
	return answer, err
}

// load sends an input once for all peers, to a new process if one of them ended the last.
func (p *Python) load(in Input) error {
	if p.process.ProcessState != nil {
		if err := p.start(); err != nil {
			return err
		}
	}
	if reflect.DeepEqual(in, p.loaded) {
		return nil
	}
	r, err := p.carrier.send(p.folder, in)
	if err != nil {
		return err
	}
	r["do"], r["op"] = "load", in.Op
	if _, err = p.ask(r); err == nil {
		p.loaded = in
	}
	return err
}

type ipcFiles struct{}

func (ipcFiles) send(folder string, in Input) (_ request, err error) {
	if in.Query != nil {
		return nil, errors.ErrUnsupported
	}
	arrays := map[string]arrow.Array{"values": in.Values, "other": in.Other, "scalar": nil, "to": nil}
	if in.Scalar != nil {
		if arrays["scalar"], err = data.OneRow(in.Scalar, memory.DefaultAllocator); err != nil {
			return nil, err
		}
	}
	if in.To != nil {
		arrays["to"] = array.MakeArrayOfNull(memory.DefaultAllocator, in.To, 0)
	}
	rest := []request{}
	for i, argument := range in.Rest {
		switch argument := argument.(type) {
		case arrow.Array:
			path := filepath.Join(folder, fmt.Sprint("rest", i))
			rest, err = append(rest, request{"path": path}), errors.Join(err, writeArray(path, argument))
		case scalar.Scalar:
			return nil, fmt.Errorf("%w: a setting that JSON cannot hold", errors.ErrUnsupported)
		default:
			rest = append(rest, request{"setting": argument})
		}
	}
	r := request{"shape": in.Shape, "rest": rest}
	for name, values := range arrays {
		if r[name] = ""; values != nil {
			path := filepath.Join(folder, name)
			r[name], err = path, errors.Join(err, writeArray(path, values))
		}
	}
	return r, err
}

func (ipcFiles) receive(path string, _ reply) (arrow.Array, error) {
	return readAnswer(context.Background(), path)
}

type queryFiles struct{ ipcFiles }

func (queryFiles) send(folder string, in Input) (request, error) {
	if in.Query == nil || in.Query.Table == nil {
		return nil, errors.ErrUnsupported
	}
	path := filepath.Join(folder, "table")
	return request{"source": path, "sql": in.Query.SQL}, writeBatch(path, in.Query.Table)
}

type pythonPeer struct {
	*Python
	name string
}

func (p pythonPeer) Name() string { return p.name }

func (p pythonPeer) Prepare(_ context.Context, in Input) (*Entry, error) {
	if err := p.load(in); err != nil {
		return nil, err
	}
	path := filepath.Join(p.folder, "answer")
	prepared, err := p.ask(request{"do": "prepare", "peer": p.name, "answer": path})
	if err != nil {
		return nil, err
	}
	answer, err := p.carrier.receive(path, prepared)
	var overhead time.Duration
	return &Entry{
		Answer: answer, LessWork: prepared.LessWork, FromPython: !slices.Contains(p.peers, p.name), Overhead: func() time.Duration { return overhead },
		Time: func(calls int) (time.Duration, error) {
			timed, err := p.ask(request{"do": "time", "peer": p.name, "calls": calls})
			// A remainder below a twentieth of the total is smaller than the noise in the overhead.
			remainder := max(timed.Total-timed.Overhead, timed.Total/20)
			overhead = (timed.Total - remainder) / time.Duration(max(calls, 1))
			return remainder, err
		},
	}, err
}
