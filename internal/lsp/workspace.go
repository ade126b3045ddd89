package lsp

import (
	"maps"
	"path/filepath"
	"slices"

	"ww/internal/check"
	"ww/internal/diag"
	"ww/internal/load"
	"ww/internal/source"
	"ww/internal/syntax"
)

// A workspace is the files on disk, under the editor's unsaved text.
type workspace struct {
	config load.Config
	parsed map[string]parsedFile // by path
}

type parsedFile struct {
	digest load.Digest
	tree   *syntax.File
	diags  diag.List
}

func (w *workspace) absolute(f *source.File) string {
	if filepath.IsAbs(f.Path) {
		return f.Path
	}
	return filepath.Join(w.config.Dir, f.Path)
}

func (w *workspace) parse(f *load.File) parsedFile {
	path := w.absolute(f.File)
	p, known := w.parsed[path]
	if !known || p.digest != f.Digest {
		p = parsedFile{digest: f.Digest}
		p.tree = syntax.Parse(f.File, &p.diags)
		w.parsed[path] = p
	}
	return p
}

// A snapshot is the workspace at one moment. It reads each package once, when asked.
type snapshot struct {
	*workspace
	loader   *load.Loader
	packages map[*load.Package]*check.Package
	tests    map[*load.Package]load.TestUnits
}

func (w *workspace) snapshot() *snapshot { return w.snapshotWith(nil) }

// snapshotWith returns the workspace as it would be after some files were changed.
func (w *workspace) snapshotWith(texts map[string]string) *snapshot {
	config := w.config
	// The loader reads ahead in the background, so it must have its own copy.
	config.Unsaved = maps.Clone(config.Unsaved)
	maps.Copy(config.Unsaved, texts)
	return &snapshot{w, load.New(config), map[*load.Package]*check.Package{}, map[*load.Package]load.TestUnits{}}
}

// units returns what a package is checked as: itself, and with its tests.
func (s *snapshot) units(p *load.Package) []*load.Package {
	if !p.HasTestFiles() {
		return []*load.Package{p}
	}
	units, known := s.tests[p]
	if !known {
		units = s.loader.Tests(p)
		s.tests[p] = units
	}
	return []*load.Package{p, units.WhiteBox, units.BlackBox}
}

// unitOf returns the package that holds a file, or nil.
func (s *snapshot) unitOf(path string) *load.Package {
	if targets, err := s.loader.Targets(filepath.Dir(path)); err == nil && !s.isLoose(targets[0].Package) {
		if p := targets[0].Package; s.fileOf(p, path) != nil {
			return p
		}
		for _, unit := range s.units(targets[0].Package) {
			if s.fileOf(unit, path) != nil {
				return unit
			}
		}
	}
	if targets, err := s.loader.Targets(path); err == nil && s.fileOf(targets[0].Package, path) != nil {
		return targets[0].Package
	}
	return nil
}

// isLoose reports whether a directory holds several programs, each in a file of its own.
func (s *snapshot) isLoose(p *load.Package) bool {
	if p.ModuleRoot() != "" {
		return false
	}
	mains := 0
	for _, f := range p.Files {
		tree := s.parse(f).tree
		for _, decl := range tree.Decls {
			if inner := tree.Operand(decl); tree.Kind(inner) == syntax.FuncDecl && tree.Text(tree.Operand(inner)) == "main" {
				mains++
			}
		}
	}
	return mains > 1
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

// check checks one file of a unit, or with nil, all of them.
func (s *snapshot) check(unit *load.Package, only *syntax.File, index *check.Index) *check.Info {
	config := check.Config{Program: unit.IsProgram, FindPackage: unit.FindPackage, Formats: true, Index: index, Only: only}
	return check.Check(s.checkable(unit), config)
}

// mistakes returns those that a file is to blame for.
func (s *snapshot) mistakes(path string) (own diag.List) {
	v, ok := s.view(path)
	if !ok {
		return nil
	}
	all := v.diags
	if len(all) == 0 {
		all = slices.Concat(v.unit.Diagnostics, s.check(v.unit, v.tree, nil).Diagnostics)
	}
	isHere := func(at diag.Span) bool { return at.File != nil && s.absolute(at.File) == path }
	for _, d := range all.Sorted() {
		shown := *d
		if i := slices.IndexFunc(d.Notes, func(n diag.Note) bool { return isHere(n.Span) }); !isHere(d.Span) && i >= 0 {
			// A mistake in a generic instance is shown where this file asks for it.
			shown.Span, shown.Notes = d.Notes[i].Span, []diag.Note{{Span: d.Span, Message: "the mistake is here"}}
		} else if d.File == nil || filepath.Ext(d.File.Path) != ".ww" {
			shown.Span = v.tree.PackageSpan
			if d.File != nil {
				shown.Notes = []diag.Note{{Span: d.Span, Message: "the mistake is here"}}
			}
		}
		if isHere(shown.Span) && len(own) < diag.Limit {
			own = append(own, &shown)
		}
	}
	return own
}

// moduleUnits returns every unit of the module that holds one, tests too.
func (s *snapshot) moduleUnits(unit *load.Package) (units []*load.Package) {
	argument := unit.Dir
	if root := unit.ModuleRoot(); root != "" {
		argument = filepath.Join(root, "...")
	}
	targets, _ := s.loader.Targets(argument)
	for _, t := range targets {
		if !s.isLoose(t.Package) {
			units = append(units, s.units(t.Package)...)
		}
	}
	if !slices.Contains(units, unit) {
		units = append(units, unit)
	}
	return units
}
