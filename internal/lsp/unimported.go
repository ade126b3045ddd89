package lsp

// Completion of what a file has yet to import. Each item carries the edit that imports it.

import (
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"ww/internal/check"
	"ww/internal/check/index"
	"ww/internal/syntax"
)

// addable returns the imports that the file could gain, of the packages whose names are wanted.
func (c completion) addable(isWanted func(name string) bool) (imports []syntax.ImportDecl) {
	paths := slices.DeleteFunc(c.unit.Importable(), func(path string) bool {
		imp := syntax.ImportOf(path)
		return !isWanted(imp.Name) || !c.tree.Admits(imp)
	})
	for _, path := range c.loader.SoundImports(c.unit, paths) {
		imports = append(imports, syntax.ImportOf(path))
	}
	return imports
}

// packageItems offers the packages whose names mean nothing at the cursor.
func (s *server) packageItems(c completion) (items protocol.CompletionItemSlice) {
	taken := map[string]bool{}
	for _, e := range c.names.Candidates {
		taken[e.Name] = true
	}
	for _, imp := range c.addable(func(name string) bool { return !taken[name] }) {
		items = append(items, protocol.CompletionItem{
			Label:               imp.Name,
			Kind:                protocol.CompletionItemKindModule,
			SortText:            protocol.NewOptional("~" + imp.Name), // after all that is in scope
			Detail:              protocol.NewOptional("import " + imp.Path),
			AdditionalTextEdits: s.textEdits(c.tree.ImportEdits(imp)),
		})
	}
	return items
}

// memberItems offers the members of each package that an unknown name before the dot could be.
func (s *server) memberItems(c completion) (items protocol.CompletionItemSlice) {
	text := c.tree.Src.Text
	before, hasDot := strings.CutSuffix(text[:c.start], ".")
	qualifier := before[len(strings.TrimRight(before, nameCharacters)):]
	isQualifier := func(r index.Reference) bool { return r.At.File == c.tree.Src && r.At.End == c.start-1 }
	if !hasDot || qualifier == "" || slices.ContainsFunc(c.names.References, isQualifier) {
		return nil
	}
	for _, imp := range c.addable(func(name string) bool { return name == qualifier }) {
		edits := s.textEdits(c.tree.ImportEdits(imp))
		for _, item := range s.nameItems(c.snapshot, c.unit, c.candidatesWith(imp)) {
			declaration, _ := item.Detail.Get()
			item.Detail = protocol.NewOptional(declaration + " (import " + imp.Path + ")")
			item.AdditionalTextEdits = edits
			items = append(items, item)
		}
	}
	return items
}

// candidatesWith checks the file again, as if it had one more import.
func (c completion) candidatesWith(imp syntax.ImportDecl) []index.Entity {
	dep := c.loader.Candidate(c.unit, imp.Path)
	if dep == nil {
		return nil
	}
	tree, pkg := *c.tree, c.checkable(c.unit)
	tree.Imports = append(slices.Clone(tree.Imports), imp)
	files, imports := slices.Clone(pkg.Files), maps.Clone(pkg.Imports)
	files[slices.Index(files, c.tree)] = &tree
	imports[imp.Path] = c.checkable(dep)

	names := index.Index{Completing: c.names.Completing}
	check.Check(check.NewPackage(pkg.Path, files, imports), c.indexConfig(c.unit, &tree, &names))
	return names.Candidates
}
