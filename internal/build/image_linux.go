package build

import (
	"debug/elf"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// An Image is an executable that exists only in memory, so that running it
// leaves nothing behind however the run ends.
type Image struct{ file *os.File }

// NewImage returns an image of the executable. The name is for people looking at /proc.
func NewImage(name string, executable []byte) (*Image, error) {
	const longestName = 200
	fd, err := unix.MemfdCreate(name[:min(len(name), longestName)], unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	image := &Image{os.NewFile(uintptr(fd), name)}
	if _, err := image.file.Write(executable); err != nil {
		image.Close()
		return nil, err
	}
	return image, nil
}

// Path returns the path to execute, which is valid until Close.
func (i *Image) Path() string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), i.file.Fd()) }

// KeepAcrossExec makes the path stay valid when this process becomes another program.
func (i *Image) KeepAcrossExec() error {
	_, err := unix.FcntlInt(i.file.Fd(), unix.F_SETFD, 0)
	return os.NewSyscallError("fcntl", err)
}

// interpreter returns the path of the program that loads the image's shared libraries, or "".
func (i *Image) interpreter() string {
	file, err := elf.NewFile(i.file)
	if err != nil {
		return ""
	}
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			path, _ := io.ReadAll(segment.Open()) // it is in memory
			return strings.TrimSuffix(string(path), "\x00")
		}
	}
	return ""
}

// Close releases the image. Processes that run it are not affected.
func (i *Image) Close() { _ = i.file.Close() }
