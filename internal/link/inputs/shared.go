package inputs

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ww/internal/obj"
)

// nameShared settles how the running program will find a shared library.
func (r *reader) nameShared(library *obj.Library, absolute, loadName string) {
	if r.inPlace {
		loadName = absolute
		if dir := filepath.Dir(absolute); r.needsRunPath(dir) && !slices.Contains(r.Loading.RunPath, dir) {
			r.Loading.RunPath = append(r.Loading.RunPath, dir)
		}
	}
	library.SOName = cmp.Or(library.SOName, loadName)
}

// needsRunPath reports whether the loader might not look in a directory. It
// knows of the local ones only from its cache, which may be out of date.
func (r *reader) needsRunPath(dir string) bool {
	return !slices.Contains(r.system.dirs(), dir) || slices.Contains(r.system.localDirs(), dir)
}

// addDependencies reads the libraries that shared libraries need, and theirs.
// One that is missing or unreadable is no error, since it may be there when the program runs.
func (r *reader) addDependencies() {
	bySOName := map[string]*obj.Library{}
	for _, library := range slices.Backward(r.Libraries) {
		bySOName[library.SOName] = library
	}
	for i := 0; i < len(r.Libraries); i++ {
		library := r.Libraries[i]
		for _, name := range library.Needed {
			if _, isKnown := bySOName[name]; !isKnown {
				bySOName[name] = r.dependency(library, name)
			}
			if found := bySOName[name]; found != nil && found.IsShared {
				library.Dependencies = append(library.Dependencies, found)
			}
		}
	}
}

// dependency returns a library that another needs, or nil.
func (r *reader) dependency(user *obj.Library, name string) *obj.Library {
	origin := filepath.Dir(user.Name)
	dirs := slices.Concat(
		r.dependencyDirs, r.Loading.RunPath, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")),
		filepath.SplitList(strings.ReplaceAll(user.RunPath, "$ORIGIN", origin)), r.dirs, []string{origin}, r.system.dirs(),
	)
	if strings.Contains(name, "/") {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		if library := r.readDependency(r.system.follow(filepath.Join(dir, name)), name); library != nil {
			return library
		}
	}
	return nil
}

func (r *reader) readDependency(path, name string) *obj.Library {
	absolute, err := filepath.Abs(path)
	if library, isSeen := r.seen[absolute]; isSeen || err != nil || !isFile(path) {
		return library
	}
	data, err := r.contents(path, name)
	if err != nil {
		return nil
	}
	library, err := obj.ReadShared(data, r.arch.Machine)
	if err != nil {
		return nil
	}
	library.Name, library.SOName, library.IsIndirect = path, name, true
	// A run path serves only for the libraries that the program itself asks for.
	library.AsNeeded = !r.inPlace || !r.needsRunPath(filepath.Dir(absolute))
	r.nameShared(library, absolute, name)
	r.seen[absolute], r.Libraries = library, append(r.Libraries, library)
	return library
}
