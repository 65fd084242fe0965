package sink

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile makes a file that is complete, or else leaves the path as it was. It writes
// beside it, and then renames. A device or a pipe is simply written to.
func WriteFile(path string, write func(io.Writer) error) (err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, statErr := os.Stat(path)
	if statErr == nil {
		existing, err := os.OpenFile(path, os.O_WRONLY, 0) // which also refuses a folder, and a file that is read-only
		if err != nil {
			return err
		}
		if !old.Mode().IsRegular() {
			return cmp.Or(write(existing), existing.Close())
		}
		_ = existing.Close()
	}
	mode := fs.FileMode(0o666)
	if statErr == nil {
		mode = old.Mode().Perm()
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".volley-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		fault.Path = path
		return fault
	}
	defer func() {
		_ = file.Close()
		_ = os.Remove(file.Name()) // both fail harmlessly once all has gone well
	}()
	if err := write(file); err != nil {
		return err
	}
	if statErr == nil {
		_ = file.Chmod(mode) // past the umask, where the file system has modes
	}
	if err := cmp.Or(file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
