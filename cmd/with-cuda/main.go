// Command with-cuda builds Volley with its GPU backend, in or out of a checkout.
// By itself it installs the command volley:
//
//	go run github.com/volley/volley/cmd/with-cuda@latest
//
// Given a command, it runs that with the tag cuda and CUDA's headers. In a module that imports Volley:
//
//	go run github.com/volley/volley/cmd/with-cuda go build .
//
// The work is that of tools/with-cuda, which this finds beside its own source.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

func main() {
	err := run(os.Args[1:])
	if failed, ok := errors.AsType[*exec.ExitError](err); ok { // which has said why
		os.Exit(max(failed.ExitCode(), 1))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(command []string) error {
	if runtime.GOOS != "linux" {
		return errors.New("the GPU backend needs Linux")
	}
	_, source, _, _ := runtime.Caller(0)
	root, err := moduleFolder(source)
	if err != nil {
		return err
	}
	if len(command) == 0 {
		command = []string{"go", "-C", root, "install", "./cmd/volley"}
	}
	// The module cache keeps no file's permission to execute.
	script := exec.Command("bash", append([]string{filepath.Join(root, "tools", "with-cuda")}, command...)...)
	script.Stdin, script.Stdout, script.Stderr = os.Stdin, os.Stdout, os.Stderr
	return script.Run()
}

// moduleFolder takes the compiler's name for this file. Under -trimpath that starts with the module, not its folder.
func moduleFolder(source string) (string, error) {
	root := path.Join(source, "../../..")
	if filepath.IsAbs(root) {
		return root, nil
	}
	list := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", root)
	list.Stderr = os.Stderr
	folder, err := list.Output()
	return strings.TrimSpace(string(folder)), err
}
