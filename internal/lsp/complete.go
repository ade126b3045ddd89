package lsp

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"ww/internal/check"
	"ww/internal/diag"
	"ww/internal/doc"
	"ww/internal/source"
	"ww/internal/syntax"
)

// unfinished stands in for the word that is being typed. That may be empty, or
// so far a keyword, and the parser needs a name.
const unfinished = "unfinished__"

var completionKinds = [...]protocol.CompletionItemKind{
	check.Local: protocol.CompletionItemKindVariable, check.Global: protocol.CompletionItemKindVariable,
	check.Def: protocol.CompletionItemKindConstant, check.Func: protocol.CompletionItemKindFunction,
	check.TypeName: protocol.CompletionItemKindStruct, check.Import: protocol.CompletionItemKindModule,
	check.Field: protocol.CompletionItemKindField, check.Enumerator: protocol.CompletionItemKindEnumMember,
}

const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

// Completion offers all that could stand at the cursor. The editor picks out
// what fits the letters typed so far.
func (s *server) Completion(_ context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	path, items := pathOf(params.TextDocument.URI), protocol.CompletionItemSlice{}
	text := source.NewFile("", "", []byte(s.config.Unsaved[path])).Text
	at := offsetOf(text, params.Position)
	before := strings.TrimRight(text[:at], nameCharacters)
	snapshot := s.snapshotWith(map[string]string{path: before + unfinished + strings.TrimLeft(text[at:], nameCharacters)})
	v, ok := snapshot.view(path)
	word := diag.Span{Start: source.Offset(len(before)), End: source.Offset(len(before) + len(unfinished))}
	if !ok || !isToken(v.tree.Src, word.Start) {
		return items, nil
	}
	if start, ok := importPathAt(v.tree, word.Start); ok {
		for _, importPath := range v.unit.Importable() {
			if rest, fits := strings.CutPrefix(importPath, before[start:]); fits {
				items = append(items, protocol.CompletionItem{Label: rest, Kind: protocol.CompletionItemKindModule})
			}
		}
		return items, nil
	}
	word.File = v.tree.Src
	index, seen := check.Index{Completing: word}, map[string]bool{"": true, unfinished: true}
	snapshot.check(v.unit, v.tree, &index)
	for _, e := range index.Candidates {
		if !seen[e.Name] {
			declaration, text := snapshot.describe(e, v.unit)
			seen[e.Name], items = true, append(items, protocol.CompletionItem{
				Label: e.Name, Kind: completionKinds[e.Kind], SortText: protocol.NewOptional(fmt.Sprintf("%06d", len(items))),
				Detail: protocol.NewOptional(doc.Item{Declaration: declaration}.Headline()), Documentation: protocol.String(text),
			})
		}
	}
	if !strings.HasSuffix(before, ".") || strings.HasSuffix(before, "..") {
		for keyword := syntax.Abort; keyword <= syntax.Void; keyword++ {
			items = append(items, protocol.CompletionItem{Label: keyword.String(), Kind: protocol.CompletionItemKindKeyword})
		}
	}
	return items, nil
}

// isToken reports whether one starts at an offset, which is then in no comment or literal.
func isToken(src *source.File, at source.Offset) bool {
	for _, t := range syntax.Tokens(src) {
		if t.Start >= at {
			return t.Start == at
		}
	}
	return false
}

func importPathAt(f *syntax.File, at source.Offset) (start source.Offset, ok bool) {
	for _, imp := range f.Imports {
		if imp.Span.Start <= at && at < imp.Span.End {
			return imp.Span.Start, true
		}
	}
	return 0, false
}
