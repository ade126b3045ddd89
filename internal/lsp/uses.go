package lsp

// Finding every use of a name:
//
//  1. Work out its reach, and so the files in which it could be written.
//  2. Check the packages of those files, and collect the references to it.
//  3. Scan the same files for words that are spelt like it, stand where it could,
//     and were given no meaning in step 2.
//
// Step 3 finds whatever the checker does not see, for any reason: another platform's
// file, a generic without instances, a syntax error. A search goes on without such a
// word, but a rename cannot.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"ww/internal/check/index"
	"ww/internal/diag"
	"ww/internal/load"
	"ww/internal/source"
	"ww/internal/syntax"
)

func (s *server) References(_ context.Context, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	locations := []protocol.Location{}
	found, ok := s.subject(params.TextDocumentPositionParams)
	if !ok {
		return locations, nil
	}
	for _, at := range found.search(found.Name).uses {
		if at != found.Declared || params.Context.IncludeDeclaration {
			locations = append(locations, s.location(at))
		}
	}
	return locations, nil
}

// A reach is how far from its declaration a name can be used.
type reach uint8

const (
	inDeclaration reach = iota
	inPackage
	inModules
)

func (found subject) reach() reach {
	if found.Kind == index.Package || found.Kind == index.Field || found.Kind == index.Enumerator {
		return inModules
	}
	tree := found.treeOf(found.Declared)
	switch decl, part := declarationAt(tree, found.Declared); {
	case part == syntax.None:
		return inDeclaration
	case tree.Has(decl, syntax.IsExported):
		return inModules
	}
	return inPackage
}

// A search is for the uses of a subject.
type search struct {
	subject
	reach reach
	// home is the directory of the declaration.
	home string
	// uses are in order.
	uses []diag.Span
	// mistakes counts those in all that was checked.
	mistakes int
	// doubt, if not nil, says why there may be more uses.
	doubt error

	// understood holds each word that is spelt like the subject and has a meaning.
	understood map[diag.Span]bool
}

// search looks in the files that hold any of the spellings.
func (found subject) search(spellings ...string) *search {
	s := &search{subject: found, reach: found.reach(), understood: map[diag.Span]bool{}}
	s.home = filepath.Dir(s.absolute(s.Declared.File))
	if s.reach == inDeclaration {
		s.collect(s.unit, s.tree)
		s.scan(s.absolute(s.tree.Src))
	} else {
		s.searchFiles(s.audience(), spellings)
	}
	slices.SortFunc(s.uses, func(a, b diag.Span) int {
		return cmp.Or(strings.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Start, b.Start))
	})
	s.uses = slices.Compact(s.uses)
	return s
}

func (s *search) suspect(err error) { s.doubt = cmp.Or(s.doubt, err) }

// audience returns the files that could mention the subject, in order.
func (s *search) audience() []string {
	var files []string
	add := func(found []string, err error) {
		files = append(files, found...)
		s.suspect(err)
	}
	root := s.unit.ModuleRoot()
	switch {
	case s.isAlone(s.unit) && (root == "" || s.isDeclaredIn(s.unit)):
		add([]string{s.absolute(s.tree.Src)}, nil)
	case root == "":
		add(s.loader.FilesIn(s.unit.Dir))
	case s.reach == inPackage:
		add(s.loader.ModuleFiles(root))
	default:
		for _, root := range append(s.loader.Dependents(root, s.searchedDirs(root)), root) {
			add(s.loader.ModuleFiles(root))
		}
		for _, dir := range s.linkedDirs(files) {
			add(s.loader.FilesIn(dir))
		}
	}
	// An unsaved file may be in a directory that no search enters.
	files = append(files, s.absolute(s.tree.Src))
	slices.Sort(files)
	return slices.Compact(files)
}

func (s *search) isDeclaredIn(unit *load.Package) bool {
	return s.fileOf(unit, s.absolute(s.Declared.File)) != nil
}

// searchedDirs returns where to look for modules that require the one with the root.
func (s *search) searchedDirs(root string) []string {
	dirs := append([]string{root}, s.folders...)
	for _, path := range slices.Sorted(maps.Keys(s.config.Unsaved)) {
		if other := s.loader.RootOf(filepath.Dir(path)); other != "" {
			dirs = append(dirs, other)
		}
	}
	return dirs
}

// linkedDirs returns the packages that the files import from their own modules, but that
// hold none of them. A symbolic link leads to each.
func (s *search) linkedDirs(files []string) (dirs []string) {
	listed, roots := map[string]bool{}, map[string]bool{}
	var units []*load.Package
	for _, path := range files {
		listed[filepath.Dir(path)] = true
		if unit := s.unitOf(path); unit != nil {
			roots[unit.ModuleRoot()] = true
			units = append(units, unit)
		}
	}
	for _, p := range load.Closure(units...) {
		if roots[p.ModuleRoot()] && !listed[p.Dir] {
			dirs = append(dirs, p.Dir)
		}
	}
	return dirs
}

// searchFiles takes steps 2 and 3 for the files that hold any of the spellings.
func (s *search) searchFiles(files, spellings []string) {
	var mentioning []string
	checked := map[*load.Package]bool{nil: true}
	for _, path := range files {
		src, err := s.loader.Read(path)
		if err != nil {
			s.suspect(err)
			continue
		}
		if s.reach == inPackage && filepath.Dir(path) != s.home {
			s.scanForSymbol(src)
			continue
		}
		mentions := slices.ContainsFunc(spellings, func(name string) bool { return strings.Contains(src.Text, name) })
		if mentions {
			mentioning = append(mentioning, path)
		}
		// A file that never names a field may still make an instance that does.
		if !mentions && s.Kind != index.Field || s.isForAnotherPlatform(path) {
			continue
		}
		if unit := s.unitOf(path); !checked[unit] {
			checked[unit] = true
			s.collect(unit, nil)
		}
	}
	paths := map[string]string{} // by where they lead
	for _, path := range mentioning {
		s.scan(path)
		if other, isLinked := paths[resolved(path)]; isLinked {
			s.suspect(fmt.Errorf("%s and %s are one file", other, path))
		}
		paths[resolved(path)] = path
	}
}

// collect checks one file of a unit, or with nil all of them, and notes what the names mean.
func (s *search) collect(unit *load.Package, only *syntax.File) {
	var names index.Index
	s.mistakes += len(s.index(unit, only, &names).Diagnostics)
	for _, r := range names.References {
		if r.Declared == s.Declared {
			s.uses = append(s.uses, r.At)
		}
		if r.Name == s.Name {
			s.understood[r.At] = true
		}
	}
}

// scan looks through a file for what may be a use, but was not understood.
func (s *search) scan(path string) {
	src, err := s.loader.Read(path)
	if err != nil {
		s.suspect(err)
		return
	}
	s.scanForSymbol(src)
	if filepath.Ext(path) != ".ww" {
		return
	}
	file := s.parsedAt(path, src)
	for _, w := range wordsOf(file.tree, s.Name) {
		if s.understood[w.at] || !s.couldBe(w, path, len(file.diags) > 0) {
			continue
		}
		why := "the checker cannot tell what it means there"
		if s.isForAnotherPlatform(path) {
			why = "that file is for another platform"
		}
		s.suspect(fmt.Errorf("%s may use it, and %s", placeOf(w.at), why))
	}
}

// scanForSymbol looks for the subject's name in object files, which assembly and @symbol can spell.
func (s *search) scanForSymbol(src *source.File) {
	if s.reach == inDeclaration || s.Kind != index.Function && s.Kind != index.Variable {
		return
	}
	owner := s.unitOf(s.absolute(s.Declared.File))
	if owner == nil {
		return
	}
	symbol := owner.Path + "." + s.Name
	if filepath.Ext(src.Path) == ".ww" {
		symbol = `@symbol("` + symbol + `"`
	}
	for rest := src.Text; strings.Contains(rest, symbol); {
		_, rest, _ = strings.Cut(rest, symbol)
		if strings.TrimLeft(rest, nameCharacters) == rest {
			at := source.Offset(len(src.Text) - len(rest))
			s.suspect(fmt.Errorf("%s names its symbol", placeOf(diag.Span{File: src, Start: at})))
		}
	}
}

// couldBe reports whether a word stands where the subject could.
func (s *search) couldBe(w word, path string, isMalformed bool) bool {
	isHome := filepath.Dir(path) == s.home
	switch {
	case s.reach == inDeclaration:
		decl, _ := declarationAt(s.tree, s.Declared)
		return w.role == bare && s.tree.Start(decl) <= w.at.Start && w.at.Start < s.tree.End(decl)
	case isHome && s.isForAnotherPlatform(path):
		return true // it may declare the subject's twin
	case s.Kind == index.Field || s.Kind == index.Enumerator:
		return w.role == member || isMalformed
	}
	return w.role == bare && isHome || w.role == qualified && w.qualifier == s.treeOf(s.Declared).Package
}
