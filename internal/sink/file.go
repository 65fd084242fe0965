package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// WriteFile makes a file that is complete, or else leaves the path as it was. It writes
// beside it, and then renames. A device or a pipe is simply written to, and so is a
// descriptor that is already open, such as /dev/stdout; write is told which, since only a draft can be taken back.
func WriteFile(ctx context.Context, path string, write func(w io.Writer, isDraft bool) error) (err error) {
	path, descriptor := resolve(path)
	if descriptor != nil {
		return write(descriptor, false)
	}
	old, statErr := os.Stat(path)
	if statErr == nil {
		existing, err := os.OpenFile(path, os.O_WRONLY, 0) // which also refuses a folder, and a file that is read-only
		if err != nil {
			return err
		}
		if !old.Mode().IsRegular() {
			return cmp.Or(write(existing, false), existing.Close())
		}
		_ = existing.Close()
	}
	mode := fs.FileMode(0o666)
	if statErr == nil {
		mode = old.Mode().Perm()
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".volley-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		failure.Path = path
		return failure
	}
	defer func() {
		_ = file.Close()
		_ = os.Remove(file.Name()) // both fail harmlessly once all has gone well
	}()
	defer context.AfterFunc(ctx, func() { _ = os.Remove(file.Name()) })() // at once, since the program may not wait for write
	if err := write(file, true); err != nil {
		return err
	}
	if statErr == nil {
		_ = file.Chmod(mode) // past the umask, where the file system has modes
	}
	if err := cmp.Or(file.Sync(), file.Close(), ctx.Err()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// resolve follows links, also to a file that does not exist yet. Opening the name of a
// descriptor would start again at its file's first byte, so it returns the descriptor itself.
func resolve(path string) (target string, descriptor *os.File) {
	const mostLinks = 40
	for range mostLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(cmp.Or(folder, "."))
		if err != nil {
			break
		}
		number, err := strconv.ParseUint(name, 10, 31)
		if err == nil && (folder == "/dev/fd" || folder == "/proc/"+strconv.Itoa(os.Getpid())+"/fd") {
			if standard := []*os.File{os.Stdin, os.Stdout, os.Stderr}; number < uint64(len(standard)) {
				return path, standard[number]
			}
			return path, os.NewFile(uintptr(number), path)
		}
		link, err := os.Readlink(path)
		if err != nil {
			return filepath.Join(folder, name), nil
		}
		if path = link; !filepath.IsAbs(link) {
			path = folder + string(filepath.Separator) + link
		}
	}
	return path, nil
}
