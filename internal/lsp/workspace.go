package lsp

// Each message gets a new snapshot, which loads what it needs and is then dropped, so
// nothing can be stale. Trees outlive it, one for each path. That makes a span the
// same value in every package that sees the file, and so the identity of a name.

import (
	"maps"
	"path/filepath"
	"slices"

	"ww/internal/check"
	"ww/internal/check/index"
	"ww/internal/check/vet"
	"ww/internal/diag"
	"ww/internal/load"
	"ww/internal/source"
	"ww/internal/syntax"
)

// A workspace is the files on disk, under the editor's unsaved text.
type workspace struct {
	config load.Config
	// folders are the directories that the editor has open.
	folders []string
	parsed  map[string]parsedFile // by path
}

type parsedFile struct {
	tree  *syntax.File
	diags diag.List
}

func (w *workspace) absolute(f *source.File) string {
	if filepath.IsAbs(f.Path) {
		return f.Path
	}
	return filepath.Join(w.config.Dir, f.Path)
}

func (w *workspace) parse(f *load.File) parsedFile { return w.parsedAt(w.absolute(f.File), f.File) }

// parsedAt keeps a tree for as long as its text, and what it embeds, stay the same.
func (w *workspace) parsedAt(path string, src *source.File) parsedFile {
	p, known := w.parsed[path]
	if !known || p.tree.Src.Text != src.Text || embedsOthers(src, p.tree.Src) {
		p = parsedFile{}
		p.tree = syntax.Parse(src, &p.diags)
		w.parsed[path] = p
	}
	return p
}

// embedsOthers is false for a source that was read by itself, without the files that it embeds.
func embedsOthers(src, old *source.File) bool {
	return src.Embedded != nil && !maps.EqualFunc(src.Embedded, old.Embedded, (*source.Embedded).Equal)
}

// treeOf returns the tree that a check has found a span in.
func (w *workspace) treeOf(at diag.Span) *syntax.File { return w.parsed[w.absolute(at.File)].tree }

// A snapshot is the workspace at one moment. It reads each package once, when asked.
type snapshot struct {
	*workspace
	loader   *load.Loader
	packages map[*load.Package]*check.Package
	tests    map[*load.Package]load.TestUnits
	// targets are the packages of directories, and of files by themselves. Where there is none they are nil.
	targets map[string]*load.Package
}

func (w *workspace) snapshot() *snapshot { return w.snapshotWith(nil) }

// snapshotWith returns the workspace as it would be after some files were changed.
func (w *workspace) snapshotWith(texts map[string]string) *snapshot {
	config := w.config
	// The loader reads ahead in the background, so it must have its own copy.
	config.Unsaved = maps.Clone(config.Unsaved)
	maps.Copy(config.Unsaved, texts)
	config.Projects = slices.Clone(w.folders)
	for _, path := range slices.Sorted(maps.Keys(config.Unsaved)) {
		config.Projects = append(config.Projects, filepath.Dir(path))
	}
	return &snapshot{
		workspace: w,
		loader:    load.New(config),
		packages:  map[*load.Package]*check.Package{},
		tests:     map[*load.Package]load.TestUnits{},
		targets:   map[string]*load.Package{},
	}
}

// target returns the package of a directory, or of a file by itself, or nil.
func (s *snapshot) target(path string) *load.Package {
	p, known := s.targets[path]
	if known {
		return p
	}
	if targets, err := s.loader.Targets(path); err == nil && !s.isLoose(targets[0].Package) {
		p = targets[0].Package
	}
	s.targets[path] = p
	return p
}

func (s *snapshot) testsOf(p *load.Package) load.TestUnits {
	units, known := s.tests[p]
	if !known {
		units = s.loader.Tests(p)
		s.tests[p] = units
	}
	return units
}

// unitOf returns the package that a source file is checked in, or nil.
func (s *snapshot) unitOf(path string) *load.Package {
	if filepath.Ext(path) != ".ww" {
		return nil
	}
	if p := s.target(filepath.Dir(path)); p != nil {
		if s.fileOf(p, path) != nil {
			return p
		}
		tests := s.testsOf(p)
		for _, unit := range []*load.Package{tests.WhiteBox, tests.BlackBox} {
			if s.fileOf(unit, path) != nil {
				return unit
			}
		}
	}
	if p := s.target(path); p != nil && s.fileOf(p, path) != nil {
		return p
	}
	return nil
}

// isAlone reports whether a unit is one file that is no part of its directory's package.
func (s *snapshot) isAlone(unit *load.Package) bool {
	return len(unit.Files) == 1 && s.targets[s.absolute(unit.Files[0].File)] == unit
}

// isLoose reports whether a directory holds several programs, each in a file of its own.
func (s *snapshot) isLoose(p *load.Package) bool {
	if p.ModuleRoot() != "" {
		return false
	}
	programs := 0
	for _, f := range p.Files {
		if declaresMain(s.parse(f).tree) {
			programs++
		}
	}
	return programs > 1
}

func declaresMain(f *syntax.File) bool {
	return slices.ContainsFunc(f.Decls, func(decl syntax.Node) bool {
		inner := f.Operand(decl)
		return f.Kind(inner) == syntax.FuncDecl && f.Text(f.Operand(inner)) == "main"
	})
}

func (s *snapshot) fileOf(unit *load.Package, path string) *load.File {
	if i := slices.IndexFunc(unit.Files, func(f *load.File) bool { return s.absolute(f.File) == path }); i >= 0 {
		return unit.Files[i]
	}
	return nil
}

// checkable returns a package for the checker. Its imports are their own source,
// rather than interfaces, so that names lead to where they are written.
func (s *snapshot) checkable(p *load.Package) *check.Package {
	if made := s.packages[p]; made != nil {
		return made
	}
	trees, imports := make([]*syntax.File, len(p.Files)), map[string]*check.Package{}
	for i, f := range p.Files {
		trees[i] = s.parse(f).tree
	}
	for path, dep := range p.Imports {
		imports[path] = s.checkable(dep)
	}
	s.packages[p] = check.NewPackage(p.Path, trees, imports)
	return s.packages[p]
}

// A view is one file, and the package that it is checked in.
type view struct {
	unit *load.Package
	parsedFile
}

func (s *snapshot) view(path string) (v view, ok bool) {
	unit := s.unitOf(path)
	if unit == nil {
		return view{}, false
	}
	return view{unit, s.parse(s.fileOf(unit, path))}, true
}

func (w *workspace) isForAnotherPlatform(path string) bool {
	return load.IsForAnotherPlatform(w.config.Target, path)
}

// checkConfig says how to check one file of a unit, or with nil, all of them.
func (w *workspace) checkConfig(unit *load.Package, only *syntax.File) check.Config {
	return check.Config{Target: w.config.Target, Program: unit.IsProgram, FindPackage: unit.FindPackage, Only: only, Observe: vet.Observe}
}

// index finds what the names in one file of a unit mean, or with nil, those in all.
func (s *snapshot) index(unit *load.Package, only *syntax.File, names *index.Index) *check.Info {
	return check.Check(s.checkable(unit), s.indexConfig(unit, only, names))
}

func (w *workspace) indexConfig(unit *load.Package, only *syntax.File, names *index.Index) check.Config {
	config := w.checkConfig(unit, only)
	config.Observe, config.AllNames = names.Observe, true
	return config
}

// mistakes returns those that a file is to blame for, or else its warnings.
func (s *snapshot) mistakes(path string) (own diag.List) {
	v, ok := s.view(path)
	if !ok {
		return nil
	}
	all := v.diags
	// Another platform's file can only be parsed: the rest of its package is not this one.
	if len(all) == 0 && !s.isForAnotherPlatform(path) {
		info := check.Check(s.checkable(v.unit), s.checkConfig(v.unit, v.tree))
		all = slices.Concat(v.unit.Diagnostics, info.Diagnostics)
	}
	for _, d := range all.Sorted() {
		if shown, ok := s.shownIn(v.tree, *d); ok && len(own) < diag.Limit {
			own = append(own, &shown)
		}
	}
	if len(own) == 0 && !s.isForAnotherPlatform(path) {
		warnings := v.unit.Warnings(v.tree).Sorted()
		return warnings[:min(len(warnings), diag.Limit)]
	}
	return own
}

// shownIn returns a diagnostic as a file shows it, if that file should.
func (s *snapshot) shownIn(tree *syntax.File, d diag.Diagnostic) (shown diag.Diagnostic, ok bool) {
	isHere := func(at diag.Span) bool { return at.File != nil && s.absolute(at.File) == s.absolute(tree.Src) }
	asker := slices.IndexFunc(d.Notes, func(n diag.Note) bool { return isHere(n.Span) })
	cause := []diag.Note{{Span: d.Span, Message: "the mistake is here"}}
	switch {
	case isHere(d.Span):
	case asker >= 0: // a mistake in a generic instance is shown where this file asks for it
		d.Span, d.Notes = d.Notes[asker].Span, cause
	case d.File == nil:
		d.Span = tree.PackageSpan
	case filepath.Ext(d.File.Path) != ".ww":
		d.Span, d.Notes = tree.PackageSpan, cause
	}
	return d, isHere(d.Span)
}
