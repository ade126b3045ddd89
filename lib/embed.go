// Package lib carries the runtime and the standard library inside the toolchain.
package lib

import (
	"embed"
	"io/fs"
)

//go:embed *
var sources embed.FS

// Sources returns the library's tree, in which each directory is a package.
func Sources() fs.FS { return sources }
