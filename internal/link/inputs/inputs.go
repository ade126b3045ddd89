// Package inputs finds and reads the files of a link: objects, archives, shared
// libraries, and the linker scripts that stand for libraries.
package inputs

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ww/internal/obj"
)

// A Request is what a command line asks to be linked.
type Request struct {
	// Files are told apart by their contents.
	Files []string
	// Libraries are names as in -l: z for libz.so or else libz.a, and :libz.a for just that.
	Libraries []string
	// Dirs are searched for libraries before the system's directories.
	Dirs []string
	// InPlace says that the program will run where it is built, and so may be
	// told the directories of its shared libraries.
	InPlace bool
}

// A Set is what to link. It has Libraries, the C library among them, if any input is C.
type Set struct {
	Objects   []*obj.Object
	Libraries []*obj.Library
	RunPath   []string
	// Digest covers the contents of every file read, and all that the program takes from their names.
	Digest [sha256.Size]byte
}

// Read returns the compiled objects, followed by what the request and their own @link declarations name.
func Read(compiled []*obj.Object, request Request) (*Set, error) {
	r := &reader{Request: request, Set: Set{Objects: slices.Clone(compiled)}, digest: sha256.New(), seen: map[string]*obj.Library{}}
	for _, path := range request.Files {
		if err := r.file(path, path, false); err != nil {
			return nil, err
		}
	}
	for _, name := range request.Libraries {
		if err := r.library(name, false); err != nil {
			return nil, err
		}
	}
	// Importers come first, as they would on a C command line.
	for _, o := range slices.Backward(r.Objects) {
		for _, name := range o.Libraries {
			if err := r.library(name, false); err != nil {
				return nil, fmt.Errorf("@link in package %s: %w", o.Name, err)
			}
		}
	}
	if len(r.Set.Libraries) > 0 || slices.ContainsFunc(r.Objects, func(o *obj.Object) bool { return o.IsC }) {
		if err := r.addRuntime(); err != nil {
			return nil, err
		}
	}
	fmt.Fprintf(r.digest, "%q", r.RunPath)
	r.digest.Sum(r.Digest[:0])
	return &r.Set, nil
}

type reader struct {
	Request
	Set
	digest hash.Hash
	system []string
	// seen has an entry for each absolute path read, which is nil unless it is a library's.
	seen map[string]*obj.Library
}

// addRuntime adds what every C compiler does: libc, and gcc's helpers if they are installed.
func (r *reader) addRuntime() error {
	if r.find("libc.so") == "" {
		return errors.New("cannot find the C library, libc.so: install its development package, such as libc6-dev")
	}
	err := r.library(":libc.so", false)
	for _, name := range [...]string{"libgcc.a", "libgcc_s.so.1"} {
		if path := r.find(name); path != "" && err == nil {
			err = r.file(path, name, true)
		}
	}
	return err
}

func (r *reader) library(name string, asNeeded bool) error {
	names := []string{"lib" + name + ".so", "lib" + name + ".a"}
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		names = []string{exact}
	}
	path := r.find(names...)
	if path == "" {
		return fmt.Errorf("cannot find library '%s': install %s, or give its directory with -L", name, strings.Join(names, " or "))
	}
	return r.file(path, filepath.Base(path), asNeeded)
}

// find returns the path of one of the names in the first directory that has any, or "".
func (r *reader) find(names ...string) string {
	for _, dir := range slices.Concat(r.Dirs, r.systemDirs()) {
		for _, name := range names {
			if path := filepath.Join(dir, name); isFile(path) {
				return path
			}
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// systemDirs ends with the directories of gcc, newest first.
func (r *reader) systemDirs() []string {
	if r.system == nil {
		gcc, _ := filepath.Glob("/usr/lib/gcc/x86_64-*linux*/*")
		slices.SortFunc(gcc, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(b, a)) })
		r.system = append([]string{
			"/usr/local/lib64", "/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/lib/x86_64-linux-gnu", "/usr/lib64", "/lib64", "/usr/lib", "/lib",
		}, gcc...)
	}
	return r.system
}

// file reads a file, unless it has been read. A shared library that has no name of its own gets loadName.
func (r *reader) file(path, loadName string, asNeeded bool) error {
	absolute, err := filepath.Abs(path)
	if library, isSeen := r.seen[absolute]; isSeen || err != nil {
		if library != nil {
			library.AsNeeded = library.AsNeeded && asNeeded
		}
		return err
	}
	r.seen[absolute] = nil
	if !isFile(path) {
		return fmt.Errorf("%s: there is no such file", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	fmt.Fprintf(r.digest, "%d %q\n", len(data), loadName)
	r.digest.Write(data)

	var library *obj.Library
	switch {
	case obj.IsArchive(data):
		library, err = obj.ReadArchive(data)
	case obj.IsShared(data):
		if library, err = obj.ReadShared(data); err == nil {
			r.nameShared(library, absolute, loadName)
		}
	case bytes.HasPrefix(data, []byte(elf.ELFMAG)) || filepath.Ext(path) == ".o":
		var o *obj.Object
		if o, err = obj.Read(data); err == nil {
			o.Name, r.Objects = path, append(r.Objects, o)
		}
	default:
		err = r.script(string(data), filepath.Dir(path), asNeeded)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if library != nil {
		library.Name, library.AsNeeded = path, asNeeded
		r.seen[absolute], r.Set.Libraries = library, append(r.Set.Libraries, library)
	}
	return nil
}

// nameShared settles how the running program will find a shared library.
func (r *reader) nameShared(library *obj.Library, absolute, loadName string) {
	if dir := filepath.Dir(absolute); r.InPlace {
		loadName = absolute
		if !slices.Contains(r.systemDirs(), dir) && !slices.Contains(r.RunPath, dir) {
			r.RunPath = append(r.RunPath, dir)
		}
	}
	library.SOName = cmp.Or(library.SOName, loadName)
}

// script reads the files that a script in dir names.
func (r *reader) script(text, dir string, asNeeded bool) error {
	entries, err := parseScript(text)
	for i := 0; i < len(entries) && err == nil; i++ {
		name, asNeeded := entries[i].name, asNeeded || entries[i].asNeeded
		switch beside := filepath.Join(dir, name); {
		case strings.HasPrefix(name, "-l"):
			err = r.library(name[2:], asNeeded)
		case filepath.IsAbs(name):
			err = r.file(name, name, asNeeded)
		case isFile(beside):
			err = r.file(beside, name, asNeeded)
		default:
			err = r.library(":"+name, asNeeded)
		}
	}
	return err
}
