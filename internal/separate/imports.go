package separate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"ww/internal/check"
	"ww/internal/diag"
	"ww/internal/iface"
	"ww/internal/load"
	"ww/internal/syntax"
	"ww/internal/target"
)

// A resolver reads each interface that a package can reach, once.
type resolver struct {
	root   *Package
	target *target.Target
	dirs   []string
	known  map[string]*imported // with nil for one that is in error
	chain  []string             // each imports the next
	// blamed is the root's own import that is being followed.
	blamed diag.Span
	diags  diag.List
	err    error
}

type imported struct {
	*check.Package
	name string
}

// ownImports reads the root's imports, and holds them to the rules that ww's loader does.
func (r *resolver) ownImports() map[string]*check.Package {
	imports := map[string]*check.Package{}
	r.chain = []string{r.root.ImportPath}
	for _, f := range r.root.trees {
		byPath, byName := map[string]diag.Span{}, map[string]diag.Span{}
		for _, imp := range f.Imports {
			r.blamed = imp.Span
			if first, ok := byPath[imp.Path]; ok {
				r.refuse("duplicate import of "+imp.Path).Note(first, "first imported here")
			} else if first, ok := byName[imp.Name]; ok {
				r.refuse("two imports are named "+imp.Name).Note(first, "the first is here")
			} else if dep := r.find(imp.Path); dep != nil {
				r.vet(imp.Path, dep)
				imports[imp.Path] = dep.Package
			}
			byPath[imp.Path], byName[imp.Name] = imp.Span, imp.Span
		}
	}
	return imports
}

func (r *resolver) refuse(message string) *diag.Diagnostic {
	return r.diags.Add(diag.Check, r.blamed, message)
}

func (r *resolver) vet(importPath string, dep *imported) {
	last := importPath[strings.LastIndexByte(importPath, '.')+1:]
	// The owner has a dot at each end, and so is "." for the library as a whole.
	owner := "." + importPath + "."
	owner = owner[:strings.LastIndex(owner, ".internal.")+1]
	switch {
	case dep.name == "main":
		if r.root.ImportPath != importPath+"_test" {
			r.refuse(importPath + " is a program, which only its own tests can import")
		}
	case dep.name != last:
		r.refuse("the package at " + importPath + " is named " + dep.name + ", not " + last)
	case owner == "." && !r.root.isLibrary, !strings.HasPrefix("."+strings.TrimSuffix(r.root.ImportPath, "_test")+".", owner):
		r.refuse("package " + importPath + " is internal to " + cmp.Or(strings.Trim(owner, "."), "the standard library"))
	}
}

// find returns a package with all that it imports, or reports why there is none.
func (r *resolver) find(importPath string) *imported {
	if dep, ok := r.known[importPath]; ok {
		return dep
	}
	if i := slices.Index(r.chain, importPath); i >= 0 {
		r.refuse("import cycle: " + strings.Join(r.chain[i:], " -> ") + " -> " + importPath)
		return nil
	}
	var dep *imported
	if trees := r.read(importPath); trees != nil {
		r.chain = append(r.chain, importPath)
		imports := map[string]*check.Package{}
		for _, f := range trees {
			for _, imp := range f.Imports {
				if other := r.find(imp.Path); other != nil {
					imports[imp.Path] = other.Package
				}
			}
		}
		r.chain = r.chain[:len(r.chain)-1]
		dep = &imported{check.NewPackage(load.SymbolPath(importPath), trees, imports), trees[0].Package}
	}
	r.known[importPath] = dep
	return dep
}

func (r *resolver) read(importPath string) (trees []*syntax.File) {
	for _, dir := range r.dirs {
		name := filepath.Join(dir, importPath+".wwi")
		_, data, err := load.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			if trees, err = r.parse(data); err != nil {
				err = fmt.Errorf("%s: %w", name, err)
			}
		}
		r.root.Read, r.err = append(r.root.Read, name), cmp.Or(r.err, err)
		return trees
	}
	d := r.refuse("package " + importPath + " is not found")
	if len(r.chain) > 1 {
		d.Note(diag.Span{}, "it is imported by "+r.chain[len(r.chain)-1])
	}
	d.Fix = "give the directory of " + importPath + ".wwi with -I"
	return nil
}

// parse refuses an interface of another target's files. Any other serves for every target.
func (r *resolver) parse(data []byte) ([]*syntax.File, error) {
	trees, err := iface.Read(data, func(name string) string { return name })
	for _, f := range trees {
		if load.IsForAnotherPlatform(r.target, f.Src.Name) {
			return nil, fmt.Errorf("the interface file is not for %s, as it was made from %s", r.target, diag.Printable(f.Src.Name))
		}
	}
	return trees, err
}
