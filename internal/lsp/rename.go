package lsp

// A rename is made on a copy first, and the search is run again there. The new name
// must have exactly the uses of the old, and bring no new mistake. If either search
// has a doubt, nothing is edited.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"ww/internal/check/index"
	"ww/internal/diag"
	"ww/internal/load"
	"ww/internal/source"
)

func (s *server) Rename(_ context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	found, ok := s.subject(params.TextDocumentPositionParams)
	if !ok {
		return nil, errors.New("there is no name here to rename")
	}
	uses, err := found.rename(params.NewName)
	if err != nil {
		return nil, err
	}
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, at := range uses {
		place := s.location(at)
		changes[place.URI] = append(changes[place.URI], protocol.TextEdit{Range: place.Range, NewText: params.NewName})
	}
	return &protocol.WorkspaceEdit{Changes: changes}, nil
}

// rename returns all the places to write the new name, or why it cannot.
func (found subject) rename(name string) ([]diag.Span, error) {
	if err := found.mayBecome(name); err != nil {
		return nil, err
	}
	before := found.search(found.Name, name)
	if before.doubt != nil {
		return nil, fmt.Errorf("cannot rename '%s': %w", found.Name, before.doubt)
	}
	texts, wanted := found.edited(before.uses, name)
	broken := fmt.Errorf("renaming '%s' to '%s' would change what some name means, or break the build", found.Name, name)
	declared := slices.Index(before.uses, found.Declared)
	if declared < 0 {
		return nil, broken
	}
	at := wanted[declared]
	position := positionOf(source.FromText("", "", texts[at.path]), at.start)
	renamed, ok := found.snapshotWith(texts).subjectAt(at.path, position)
	if !ok {
		return nil, broken
	}
	after := renamed.search(found.Name, name)
	if !slices.Equal(after.places(), wanted) || after.mistakes > before.mistakes {
		return nil, broken
	}
	if after.doubt != nil {
		return nil, fmt.Errorf("cannot take the name '%s': %w", name, after.doubt)
	}
	return before.uses, nil
}

// mayBecome makes the refusals that need no search.
func (found subject) mayBecome(name string) error {
	path := found.absolute(found.Declared.File)
	owner := found.unitOf(path)
	switch {
	case found.Kind == index.Package:
		return errors.New("a package is renamed by moving its directory")
	case !load.IsName(name):
		return fmt.Errorf("%q is not a name", name)
	case owner == nil || owner.ModuleRoot() != found.unit.ModuleRoot():
		return fmt.Errorf("'%s' is declared outside this module", found.Name)
	case owner.IsFetched():
		return fmt.Errorf("'%s' is declared in a fetched module", found.Name)
	case owner.IsInLibrary() && found.config.LibraryIsEmbedded:
		return fmt.Errorf("'%s' is declared in the standard library", found.Name)
	case found.isForAnotherPlatform(path) && found.reach() != inDeclaration:
		return fmt.Errorf("'%s' is declared in a file for another platform", found.Name)
	}
	return nil
}

// A place is where a word starts, in a form that outlasts its snapshot.
type place struct {
	path  string
	start source.Offset
}

func (s *search) places() (places []place) {
	for _, at := range s.uses {
		places = append(places, place{s.absolute(at.File), at.Start})
	}
	return places
}

// edited returns the files' texts with a name in each of the spans, which are in order, and where it now is.
func (w *workspace) edited(spans []diag.Span, name string) (texts map[string]string, places []place) {
	texts = map[string]string{}
	for len(spans) > 0 {
		var text strings.Builder
		f, copied := spans[0].File, source.Offset(0)
		for ; len(spans) > 0 && spans[0].File == f; spans = spans[1:] {
			text.WriteString(f.Text[copied:spans[0].Start])
			places = append(places, place{w.absolute(f), source.Offset(text.Len())})
			text.WriteString(name)
			copied = spans[0].End
		}
		texts[w.absolute(f)] = text.String() + f.Text[copied:]
	}
	return texts, places
}
