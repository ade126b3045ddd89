package load

// An editor that changes a name must know of every file that might hold it, which
// is more than a build reads: other platforms' files, and other modules.

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ww/internal/source"
	"ww/internal/target"
)

// IsForAnotherPlatform reports whether the name of a .ww or .s file keeps it out of builds for a target. Nil means the default.
func IsForAnotherPlatform(platform *target.Target, file string) bool {
	name := filepath.Base(file)
	return (isSource(name) || !isHidden(name) && path.Ext(name) == ".s") && !isSelected(target.OrDefault(platform), name)
}

// FilesIn returns the absolute paths of a directory's source and assembly files: for every
// platform, unsaved ones too, and those whose leading _ keeps them out of the package.
func (l *Loader) FilesIn(dir string) ([]string, error) {
	files, _, err := l.locate(dir).list()
	return files, err
}

// RootOf returns the root of the module that holds a directory, or "".
func (l *Loader) RootOf(dir string) string { return (&Package{location: l.locate(dir)}).ModuleRoot() }

// ModuleFiles is FilesIn for every directory of a module. It goes on past one that it cannot read.
func (l *Loader) ModuleFiles(root string) (files []string, firstErr error) {
	for pending := []location{l.locate(root)}; len(pending) > 0; pending = pending[1:] {
		found, below, err := pending[0].list()
		files = append(files, found...)
		pending = append(pending, slices.DeleteFunc(below, location.isModuleRoot)...)
		firstErr = cmp.Or(firstErr, err)
	}
	return files, firstErr
}

// Dependents returns the roots of the modules, at or below some directories, that
// need the module with the root.
func (l *Loader) Dependents(root string, dirs []string) (roots []string) {
	seen := map[string]bool{}
	var pending []location
	for _, dir := range dirs {
		pending = append(pending, location{l.newModule(dir, disk(dir)), "."})
	}
	for ; len(pending) > 0; pending = pending[1:] {
		at, dir := pending[0], pending[0].absolute()
		if seen[dir] {
			continue
		}
		seen[dir] = true
		if dir != root && at.isModuleRoot() && l.locate(dir).module.needs(root) {
			roots = append(roots, dir)
		}
		_, below, _ := at.list() // what cannot be read is no module of the user's
		pending = append(pending, below...)
	}
	return roots
}

// needs reports whether m requires the module with the root, directly or not.
func (m *module) needs(root string) bool {
	seen := map[*module]bool{}
	for pending := slices.Clone(m.requires); len(pending) > 0; pending = pending[1:] {
		switch next := pending[0].module; {
		case next == nil || seen[next]:
		case next.root == root:
			return true
		default:
			seen[next] = true
			pending = append(pending, next.requires...)
		}
	}
	return false
}

// list returns what FilesIn does, and the directories just below that may hold packages.
func (at location) list() (files []string, below []location, err error) {
	entries, err := fs.ReadDir(at.module.files, at.dir)
	if err != nil {
		return nil, nil, at.explain(".", err)
	}
	for _, name := range at.fileNames(entries) {
		if extension := path.Ext(name); !strings.HasPrefix(name, ".") && (extension == ".ww" || extension == ".s") {
			files = append(files, filepath.Join(at.absolute(), name))
		}
	}
	for _, entry := range entries {
		if entry.IsDir() && !isIgnoredDir(entry.Name()) {
			below = append(below, location{at.module, path.Join(at.dir, entry.Name())})
		}
	}
	return files, below, nil
}

// Read returns the file at an absolute path, or the unsaved text that stands in for it.
func (l *Loader) Read(file string) (*source.File, error) {
	return l.locate(filepath.Dir(file)).readFile(filepath.Base(file))
}
