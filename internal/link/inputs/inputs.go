// Package inputs finds and reads the files of a link: objects, archives, shared
// libraries, and the linker scripts that stand for libraries.
package inputs

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ww/internal/link"
	"ww/internal/obj"
)

// A Request is what a command line asks to be linked.
type Request struct {
	// Words are files, which are told apart by their contents, and flags as gcc
	// takes them (see flags.go). -lz is libz.so or else libz.a, and -l:libz.a just that.
	Words []string
	// Dirs are searched for libraries before the system's directories.
	Dirs []string
	// Sysroot, unless empty, is the absolute path that stands for / in the system's directories.
	Sysroot string
	// IsForeign says that the program is for another kind of machine than this one.
	IsForeign bool
	// InPlace says that the program will run where it is built, and so may be
	// told the directories of its shared libraries.
	InPlace bool
	// Carried are the files that packages name by path. Without them, such names are passed over.
	Carried []Carried
}

// AddFile adds a file to the words, even one whose name is like a flag.
func (r *Request) AddFile(path string) {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	r.Words = append(r.Words, path)
}

// Check returns what is wrong with the request's flags.
func (r *Request) Check() error {
	_, err := r.plan()
	return err
}

// A Set is what to link. It has Libraries, the C library among them, if any input is C.
type Set struct {
	Objects   []*obj.Object
	Libraries []*obj.Library
	Loading   link.Loading
	// Paths are those of the files that were read.
	Paths []string
	// Digest covers the contents of every file read, and all that the program takes from names and flags.
	Digest [sha256.Size]byte
}

// Read returns the compiled objects, followed by what the request and their own @link declarations name.
func Read(arch *link.Arch, compiled []*obj.Object, request Request) (*Set, error) {
	p, err := request.plan()
	if err != nil {
		return nil, err
	}
	r := &reader{
		arch: arch, plan: p, system: system{processor: arch.Processor, root: request.Sysroot, isForeign: request.IsForeign},
		inPlace: request.InPlace, Set: Set{Objects: slices.Clone(compiled), Loading: p.loading},
		digest: sha256.New(), seen: map[string]*obj.Library{},
	}
	if err := r.readAll(request.Carried); err != nil {
		return nil, err
	}
	fmt.Fprintf(r.digest, "%q %#v", request.Words, r.Loading)
	r.digest.Sum(r.Digest[:0])
	return &r.Set, nil
}

type reader struct {
	*plan
	Set
	arch    *link.Arch
	inPlace bool
	digest  hash.Hash
	system  system
	// seen has an entry for each absolute path read, which is nil unless it is a library's.
	seen map[string]*obj.Library
}

func (r *reader) readAll(carried []Carried) error {
	for _, file := range r.files {
		if err := r.file(file.name, file.name, file.mode); err != nil {
			return err
		}
	}
	for _, library := range r.libraries {
		if err := r.library(library.name, library.mode); err != nil {
			return err
		}
	}
	for _, c := range carried {
		if err := r.carried(c); err != nil {
			return err
		}
	}
	// Importers come first, as they would on a C command line.
	for _, o := range slices.Backward(r.Objects) {
		for _, name := range o.Libraries {
			if err := r.linked(name); err != nil {
				return fmt.Errorf("@link in package %s: %w", o.Name, err)
			}
		}
	}
	if !r.needsLibc && len(r.Libraries) == 0 && !slices.ContainsFunc(r.Objects, func(o *obj.Object) bool { return o.IsC }) {
		return nil
	}
	wishes := &obj.Object{Name: "the command line", Machine: r.arch.Machine}
	for _, name := range r.undefined {
		wishes.AddSym(obj.Symbol{Name: name})
	}
	r.Objects = append(r.Objects, wishes)
	named := len(r.Libraries)
	err := r.addRuntime()
	for _, library := range r.Libraries[named:] {
		library.IsImplied = true
	}
	r.addDependencies()
	return err
}

// addRuntime adds what every C compiler does: libc, and gcc's helpers if they are installed.
func (r *reader) addRuntime() error {
	if r.find("libc.so") == "" {
		return r.system.lacksLibc()
	}
	err := r.library(":libc.so", mode{})
	for _, name := range [...]string{"libgcc.a", "libgcc_s.so.1"} {
		if path := r.find(name); path != "" && err == nil {
			err = r.file(path, name, mode{asNeeded: true})
		}
	}
	return err
}

func (r *reader) library(name string, how mode) error {
	names := []string{"lib" + name + ".so", "lib" + name + ".a"}
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		names = []string{exact}
	} else if how.isStatic {
		names = names[1:]
	}
	path := r.find(names...)
	if path == "" {
		return fmt.Errorf("cannot find library '%s': install the development package that has %s, or give its directory with -L", name, strings.Join(names, " or "))
	}
	return r.file(path, filepath.Base(path), how)
}

// find returns the path of one of the names in the first directory that has any, or "".
func (r *reader) find(names ...string) string {
	for _, dir := range slices.Concat(r.dirs, r.system.userDirs(), r.system.dirs()) {
		for _, name := range names {
			if path := r.system.follow(filepath.Join(dir, name)); isFile(path) {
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

// contents reads a file, and adds it to the digest.
func (r *reader) contents(path, loadName string) ([]byte, error) {
	data, err := os.ReadFile(path)
	fmt.Fprintf(r.digest, "%d %q\n", len(data), loadName)
	r.digest.Write(data)
	r.Paths = append(r.Paths, path)
	return data, err
}

// file reads a file, unless it has been read. A shared library that has no name of its own gets loadName.
func (r *reader) file(path, loadName string, how mode) error {
	absolute, err := filepath.Abs(path)
	library, isSeen := r.seen[absolute]
	switch {
	case library != nil:
		library.AsNeeded = library.AsNeeded && how.asNeeded
		return r.takeWhole(library, how)
	case isSeen || err != nil:
		return err
	case !isFile(path):
		return fmt.Errorf("%s: there is no such file", path)
	}
	r.seen[absolute] = nil
	data, err := r.contents(path, loadName)
	if err != nil {
		return err
	}
	switch {
	case obj.IsArchive(data):
		library, err = obj.ReadArchive(data)
	case obj.IsShared(data):
		library, err = obj.ReadShared(data, r.arch.Machine)
	case bytes.HasPrefix(data, []byte(elf.ELFMAG)) || filepath.Ext(path) == ".o":
		return r.object(path, data)
	default:
		err = r.script(string(data), filepath.Dir(path), how)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if library == nil {
		return nil
	}
	library.Name, library.AsNeeded = path, how.asNeeded
	if library.IsShared {
		r.nameShared(library, absolute, loadName)
	}
	r.seen[absolute], r.Libraries = library, append(r.Libraries, library)
	return r.takeWhole(library, how)
}

func (r *reader) object(name string, data []byte) error {
	o, err := obj.Read(data, r.arch.Machine)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	o.Name, r.Objects = name, append(r.Objects, o)
	return nil
}

// takeWhole turns an archive's members into objects, if the mode says so.
func (r *reader) takeWhole(library *obj.Library, how mode) error {
	if !how.isWhole || library.IsShared {
		return nil
	}
	for _, member := range library.Members {
		if err := r.object(library.Name+"("+member.Name+")", member.Data); err != nil {
			return err
		}
	}
	library.Members, library.Exports = nil, nil
	return nil
}

// script reads the files that a script in dir names.
func (r *reader) script(text, dir string, outer mode) error {
	entries, err := parseScript(text)
	for i := 0; i < len(entries) && err == nil; i++ {
		name, how := entries[i].name, outer
		how.asNeeded = how.asNeeded || entries[i].asNeeded
		switch beside := filepath.Join(dir, name); {
		case strings.HasPrefix(name, "-l"):
			err = r.library(name[2:], how)
		case filepath.IsAbs(name):
			err = r.file(r.system.seenFrom(dir, name), name, how)
		case isFile(beside):
			err = r.file(beside, name, how)
		default:
			err = r.library(":"+name, how)
		}
	}
	return err
}
