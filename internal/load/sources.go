package load

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"ww/internal/source"
)

// Sources returns the paths of the WW files that the arguments name, for every
// platform and with the tests. It resolves no import, so the files may be faulty.
func (l *Loader) Sources(arguments ...string) (paths []string, err error) {
	for _, argument := range arguments {
		if info, err := os.Stat(l.absolute(argument)); err == nil && !info.IsDir() && filepath.Ext(argument) == ".ww" {
			paths = append(paths, argument)
			continue
		}
		targets, err := l.expand(argument)
		if err != nil {
			return nil, err
		}
		for _, t := range targets {
			if t.module.isLibrary && l.config.LibraryIsEmbedded {
				return nil, fmt.Errorf("%s is in the standard library, which is built into ww", t.ImportPath)
			}
			entries, err := fs.ReadDir(t.module.files, t.dir)
			if err != nil {
				return nil, t.explain(".", err)
			}
			for _, e := range entries {
				if !e.IsDir() && !isHidden(e.Name()) && path.Ext(e.Name()) == ".ww" {
					paths = append(paths, t.module.display(path.Join(t.dir, e.Name())))
				}
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// ReadFile returns a source file by itself, and its bytes as they were saved.
func ReadFile(name string) (src *source.File, data []byte, err error) {
	if data, err = readRegular(os.DirFS(filepath.Dir(name)), filepath.Base(name)); err != nil {
		return nil, nil, cannotRead(name, err)
	}
	return source.NewFile(filepath.Base(name), name, data), data, nil
}

// IsModuleName reports whether a ww.mod may give a module the name.
func IsModuleName(name string) bool { return name != "" && isIdentifier(name) }
