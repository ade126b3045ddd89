package cache

import (
	"cmp"
	"crypto/sha256"
	"debug/elf"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// WriteFile replaces a file with the parts, all at once or not at all.
func WriteFile(path string, mode fs.FileMode, parts ...[]byte) error {
	temporary := filepath.Join(filepath.Dir(path), "."+prefix+strconv.FormatUint(rand.Uint64(), 36))
	err := writeNew(temporary, mode, parts)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

func writeNew(path string, mode fs.FileMode, parts [][]byte) error {
	// A child forked now would hold the file open for writing, and then it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if err == nil {
			_, err = f.Write(part)
		}
	}
	return cmp.Or(err, f.Close())
}

// ToolKey identifies the running executable: by its Go build ID, or by its
// contents if it was linked without one.
func ToolKey() (Key, error) {
	f, err := os.Open("/proc/self/exe")
	if err != nil {
		return Key{}, err
	}
	defer f.Close()
	executable, err := elf.NewFile(f)
	if err != nil {
		return Key{}, err
	}
	var identity io.Reader = f
	const shortestID = 64 // a shorter one was chosen by hand, and says nothing of the contents
	if note := executable.Section(".note.go.buildid"); note != nil && note.Size >= shortestID {
		identity = note.Open()
	}
	hash := sha256.New()
	_, err = io.Copy(hash, identity)
	return Key(hash.Sum(nil)), err
}
