package build

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"ww/internal/cache"
)

// WriteOutput writes a file that the user asked for. An existing file is
// replaced whole or not at all; a device, such as /dev/null, is written to.
func WriteOutput(path string, mode fs.FileMode, data []byte) error {
	var err error
	switch info, statErr := os.Stat(path); {
	case statErr == nil && info.IsDir():
		err = errors.New("it is a directory")
	case statErr == nil && !info.Mode().IsRegular():
		err = os.WriteFile(path, data, mode)
	case filepath.Ext(path) == ".ww" || filepath.Ext(path) == ".s" || filepath.Base(path) == "ww.mod":
		err = errors.New("that is the name of a source file")
	default:
		err = cache.WriteFile(path, mode, data)
	}
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // without the name of the temporary file
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
