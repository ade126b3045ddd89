// Package lsp serves editors by the Language Server Protocol.
//
// Messages are handled one at a time, in order. Each asks the compiler's own
// loader and checker afresh, over the editor's unsaved text; only syntax trees
// are kept between them. That is fast enough because the checker looks at just
// one file's declarations, and at what those mention.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"ww/internal/diag"
	"ww/internal/load"
)

type server struct {
	protocol.UnimplementedServer
	workspace
	client  protocol.Client
	version string
	// uris are the editor's own names for the open files.
	uris map[string]uri.URI
	// blamed are the files that have diagnostics on show.
	blamed   map[string]bool
	shutDown bool
	exit     chan error
}

// Serve answers an editor until it says to exit, or goes away.
func Serve(in io.Reader, out io.Writer, config load.Config, version string) error {
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(duplex{io.NopCloser(in), out}), jsonrpc2.WithCodec(codec{}))
	s := newServer(config, protocol.ClientDispatcher(conn))
	s.version = version
	conn.Go(context.Background(), surviving(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)))
	select {
	case err := <-s.exit:
		return err
	case <-conn.Done():
	}
	if err := conn.Err(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func newServer(config load.Config, client protocol.Client) *server {
	config.Unsaved = map[string]string{}
	return &server{
		workspace: workspace{config: config, parsed: map[string]parsedFile{}},
		client:    client, uris: map[string]uri.URI{}, blamed: map[string]bool{}, exit: make(chan error, 1),
	}
}

type duplex struct {
	io.ReadCloser
	io.Writer
}

type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// surviving keeps a fault in one message from ending the editor's session.
func surviving(handle jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				fmt.Fprintf(os.Stderr, "ww lsp: internal error in %s: %v\n%s", request.Method(), cause, debug.Stack())
				err = jsonrpc2.Errorf(jsonrpc2.InternalError, "a bug in ww: %v", cause)
			}
			if !request.IsCall() {
				err = nil
			}
		}()
		return handle(ctx, request)
	}
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	yes, on, whole := protocol.Boolean(true), true, protocol.TextDocumentSyncKindFull
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "ww", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding:   protocol.PositionEncodingKindUTF16,
			TextDocumentSync:   &protocol.TextDocumentSyncOptions{OpenClose: &on, Change: &whole, Save: yes},
			CompletionProvider: &protocol.CompletionOptions{TriggerCharacters: []string{"."}},
			HoverProvider:      yes, DefinitionProvider: yes, ReferencesProvider: yes, RenameProvider: yes,
			DocumentSymbolProvider: yes, WorkspaceSymbolProvider: yes, DocumentFormattingProvider: yes,
		},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.shutDown = true
	return nil
}

func (s *server) Exit(context.Context) error {
	var err error
	if !s.shutDown {
		err = errors.New("the editor said to exit without shutting down")
	}
	select {
	case s.exit <- err:
	default:
	}
	return nil
}

// pathOf returns the loader's name for a document, whose directory has no symbolic links.
func pathOf(document uri.URI) string {
	dir, name := filepath.Split(document.FsPath())
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return filepath.Join(dir, name)
}

func (s *server) uriOf(path string) uri.URI {
	if document, isOpen := s.uris[path]; isOpen {
		return document
	}
	return uri.File(path)
}

func (s *server) DidOpen(ctx context.Context, params *protocol.DidOpenTextDocumentParams) error {
	path := pathOf(params.TextDocument.URI)
	s.uris[path], s.config.Unsaved[path] = params.TextDocument.URI, params.TextDocument.Text
	return s.diagnosePackage(ctx, path)
}

func (s *server) DidChange(ctx context.Context, params *protocol.DidChangeTextDocumentParams) error {
	path := pathOf(params.TextDocument.URI)
	for _, change := range params.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok {
			s.config.Unsaved[path] = whole.Text
		}
	}
	// The edit may matter to any open file, but its own comes first.
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(s.uris)), func(other string) bool { return other == path })
	return s.diagnose(ctx, s.snapshot(), path, append([]string{path}, others...))
}

func (s *server) DidSave(ctx context.Context, params *protocol.DidSaveTextDocumentParams) error {
	return s.diagnosePackage(ctx, pathOf(params.TextDocument.URI))
}

func (s *server) DidClose(ctx context.Context, params *protocol.DidCloseTextDocumentParams) error {
	path := pathOf(params.TextDocument.URI)
	delete(s.config.Unsaved, path)
	defer delete(s.uris, path)
	return s.diagnose(ctx, s.snapshot(), "", []string{path})
}

// diagnosePackage looks at a file, the others of its package, and all that are blamed.
func (s *server) diagnosePackage(ctx context.Context, path string) error {
	snapshot := s.snapshot()
	paths := slices.Collect(maps.Keys(s.blamed))
	if unit := snapshot.unitOf(path); unit != nil {
		for _, f := range unit.Files {
			paths = append(paths, s.absolute(f.File))
		}
	}
	paths = append(paths, path)
	slices.Sort(paths)
	return s.diagnose(ctx, snapshot, path, slices.Compact(paths))
}

// diagnose publishes what is wrong with each file. Silence about a file that
// was sound means that it still is, but the one that changed always gets word.
func (s *server) diagnose(ctx context.Context, snapshot *snapshot, changed string, paths []string) error {
	for _, path := range paths {
		diagnostics := []protocol.Diagnostic{}
		for _, d := range snapshot.mistakes(path) {
			diagnostics = append(diagnostics, s.diagnostic(d))
		}
		if len(diagnostics) == 0 && !s.blamed[path] && path != changed {
			continue
		}
		if delete(s.blamed, path); len(diagnostics) > 0 {
			s.blamed[path] = true
		}
		if err := s.client.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{URI: s.uriOf(path), Diagnostics: diagnostics}); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) diagnostic(d *diag.Diagnostic) protocol.Diagnostic {
	out := protocol.Diagnostic{Range: rangeOf(d.Span), Severity: protocol.DiagnosticSeverityError, Source: protocol.NewOptional("ww")}
	message := d.Message
	for _, note := range d.Notes {
		if note.File == nil {
			message += "\n" + note.Message
		} else {
			out.RelatedInformation = append(out.RelatedInformation, protocol.DiagnosticRelatedInformation{Location: s.location(note.Span), Message: note.Message})
		}
	}
	if d.Fix != "" {
		message += "\nfix: " + d.Fix
	}
	out.Message = protocol.String(message)
	return out
}

func (s *server) location(at diag.Span) protocol.Location {
	return protocol.Location{URI: s.uriOf(s.absolute(at.File)), Range: rangeOf(at)}
}
