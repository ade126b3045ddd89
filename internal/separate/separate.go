// Package separate compiles one package from the files that it is given, and
// finds its imports as .wwi files. It knows no module, library or cache: the
// import path alone settles the names in the object, as those would for ww.
package separate

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ww/internal/build"
	"ww/internal/check"
	"ww/internal/compile"
	"ww/internal/diag"
	"ww/internal/iface"
	"ww/internal/load"
	"ww/internal/obj"
	"ww/internal/source"
	"ww/internal/syntax"
	"ww/internal/target"
)

// A Package is source that has parsed.
type Package struct {
	// ImportPath is the package's name, unless Parse was given another.
	ImportPath string
	// Read is every file that has been read for it, by path.
	Read []string

	isLibrary bool
	trees     []*syntax.File
	assembly  []*source.File
}

// Parse reads the .ww and .s files of a package, whose order does not matter.
// isLibrary says that it belongs to the standard library. Other targets' files
// are then passed over, so that a build can name all those of a directory.
func Parse(platform *target.Target, importPath string, isLibrary bool, paths []string) (*Package, error) {
	isPassedOver := func(name string) bool { return isLibrary && load.IsForAnotherPlatform(platform, name) }
	p := &Package{isLibrary: isLibrary, Read: slices.DeleteFunc(slices.Clone(paths), isPassedOver)}
	slices.SortStableFunc(p.Read, func(a, b string) int { return cmp.Compare(filepath.Base(a), filepath.Base(b)) })
	var diags diag.List
	for i, name := range p.Read {
		if i > 0 && filepath.Base(name) == filepath.Base(p.Read[i-1]) {
			return nil, fmt.Errorf("two files of the package are named %s", filepath.Base(name))
		}
		extension := filepath.Ext(name)
		if extension != ".ww" && extension != ".s" {
			return nil, fmt.Errorf("%s is neither a .ww nor a .s file", name)
		}
		src, _, err := load.ReadFile(name)
		if err != nil {
			return nil, err
		}
		src.Name = path.Join(directory(importPath, isLibrary), src.Name)
		if extension == ".s" {
			p.assembly = append(p.assembly, src)
		} else {
			p.trees = append(p.trees, syntax.Parse(src, &diags))
		}
	}
	if len(p.trees) == 0 {
		return nil, fmt.Errorf("a package needs a .ww file: give %s to w6a", paths[0])
	}
	if len(diags) == 0 {
		p.ImportPath = cmp.Or(importPath, p.trees[0].Package)
		p.checkClauses(&diags)
		if err := p.embed(&diags); err != nil {
			return nil, err
		}
	}
	return p, mistakes(diags)
}

// embed reads the files that the sources embed. The import path says how far up the module's root is.
func (p *Package) embed(diags *diag.List) error {
	depth := strings.Count(p.ImportPath, ".")
	if p.isLibrary {
		depth++
	}
	for _, f := range p.trees {
		paths, err := load.Embed(f, depth)
		if err != nil {
			return err
		}
		p.Read = append(p.Read, paths...)
		check.CheckEmbeds(f, diags)
	}
	return nil
}

// directory returns how outputs name the directory of a package: from its module's root.
func directory(importPath string, isLibrary bool) string {
	dir := strings.ReplaceAll(importPath, ".", "/")
	if isLibrary {
		return path.Join("std", dir)
	}
	_, dir, _ = strings.Cut(dir, "/")
	return dir
}

func (p *Package) checkClauses(diags *diag.List) {
	first := p.trees[0]
	for _, f := range p.trees {
		if f.Package != first.Package {
			diags.Add(diag.Check, f.PackageSpan, "this file is in package "+f.Package+", but its directory holds package "+first.Package).
				Note(first.PackageSpan, "package "+first.Package+" is declared here")
		}
	}
}

func mistakes(diags diag.List) error {
	if len(diags) == 0 {
		return nil
	}
	return build.Mistakes{List: diags}
}

// Imports returns the paths that the package imports, in order of first mention.
func (p *Package) Imports() (paths []string) {
	seen := map[string]bool{}
	for _, f := range p.trees {
		for _, imp := range f.Imports {
			if !seen[imp.Path] {
				seen[imp.Path], paths = true, append(paths, imp.Path)
			}
		}
	}
	return paths
}

// Interface returns the package's .wwi file, which depends on no import.
func (p *Package) Interface() []byte { return iface.Write(p.trees) }

// Compile returns the package's object. The interface of import a.b is the file
// a.b.wwi in the first of the directories that has one.
func (p *Package) Compile(dirs []string, opts compile.Options) (*obj.Object, error) {
	r := resolver{root: p, target: target.OrDefault(opts.Target), dirs: dirs, known: map[string]*imported{}}
	imports := r.ownImports()
	if err := cmp.Or(r.err, mistakes(r.diags)); err != nil {
		return nil, err
	}
	opts.Program = p.trees[0].Package == "main" && !opts.Tests
	object, diags, err := compile.Package(check.NewPackage(load.SymbolPath(p.ImportPath), p.trees, imports), p.assembly, opts)
	return object, cmp.Or(err, mistakes(diags))
}

// Rule returns a makefile which says that the targets depend on every file read.
// Those get empty rules of their own, so that make can go on when one is deleted.
func (p *Package) Rule(targets []string) ([]byte, error) {
	escaper := strings.NewReplacer(" ", `\ `, "#", `\#`, ":", `\:`, "$", "$$", "*", `\*`, "?", `\?`, "[", `\[`)
	names := slices.Concat(targets, p.Read)
	for i, name := range names {
		if strings.ContainsAny(name, "\n\r\t;=|%\\") {
			return nil, fmt.Errorf("a makefile cannot name the file %q", name)
		}
		names[i] = escaper.Replace(name)
	}
	targets, read := names[:len(targets)], names[len(targets):]
	return fmt.Appendf(nil, "%s: %s\n%s:\n", strings.Join(targets, " "), strings.Join(read, " "), strings.Join(read, ":\n")), nil
}
