package build

import (
	"fmt"
	"os"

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

// Close releases the image. Processes that run it are not affected.
func (i *Image) Close() { _ = i.file.Close() }
