package library

import (
	"encoding/hex"
	"fmt"
	"net/netip"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func decoded(r rune, n int) string {
	if r == utf8.RuneError && n <= 1 {
		return "invalid"
	}
	return fmt.Sprint(r, n)
}

func TestUTF8(t *testing.T) {
	examine(t, 30_000, func(e *exam, _ int) {
		r := rune(e.Uint32N(1 << e.IntN(23)))
		e.ask(hex.EncodeToString([]byte(string(r))), "utf8", "encode", r)

		// The lone bytes are those at which the rules change.
		text := e.jumble(5, string(r), "é", "plain text", "\x7f", "\x80", "\x80\x80", "\x8f", "\x90", "\x9f", "\xa0", "\xbf",
			"\xc1", "\xc2", "\xdf", "\xe0", "\xed", "\xef", "\xf0", "\xf4", "\xf5")
		operand := hex.EncodeToString([]byte(text))
		e.ask(decoded(utf8.DecodeRuneInString(text)), "utf8", "decode", operand)
		e.ask(decoded(utf8.DecodeLastRuneInString(text)), "utf8", "decodelast", operand)
		if utf8.ValidString(text) {
			e.ask(utf8.RuneCountInString(text), "utf8", "valid", operand)
		} else {
			e.ask("invalid", "utf8", "valid", operand)
		}
	})
}

func (e *exam) path() string { return e.jumble(8, "/", "/", "../", "..", ".", "a", "é b") }

func TestPath(t *testing.T) {
	examine(t, 15_000, func(e *exam, _ int) {
		p, q := e.path(), e.path()
		e.ask(path.Clean(p), "path", "clean", p)
		e.ask(path.Base(p), "path", "basename", p)
		e.ask(filepath.IsLocal(p), "path", "islocal", p)
		e.ask(path.Clean(path.Join(p, q)), "path", "join", p, q)
		// Go's Rel can end in a needless "/.".
		relative, err := filepath.Rel(p, q)
		e.ask(orInvalid(path.Clean(relative), err), "path", "relative", p, q)
		// Unlike Go's, these ignore final slashes, and dots that start a name.
		e.ask(path.Ext(strings.TrimLeft(path.Base(p), ".")), "path", "extension", p)
		if trimmed := strings.TrimRight(p, "/"); trimmed != "" {
			e.ask(path.Dir(trimmed), "path", "dirname", p)
		}
	})
}

func TestTime(t *testing.T) {
	const century = 100 * 365 * 24 * 3600
	examine(t, 10_000, func(e *exam, _ int) {
		at := time.Unix(e.Int64N(95*century)-19*century, e.Int64N(1e9)>>e.IntN(40))
		e.ask(at.UTC().Format(time.RFC3339Nano), "time", "format", at.Unix(), at.Nanosecond())
		zoned := at.In(time.FixedZone("", 60*(e.IntN(1600)-800))).Format(time.RFC3339Nano)
		e.ask(fmt.Sprint(at.Unix(), at.Nanosecond()), "time", "parse", zoned)

		d := time.Duration(int64(e.Uint64()) >> e.IntN(64))
		e.ask(strings.Replace(d.String(), "µ", "u", 1), "time", "formatduration", int64(d))
		e.ask(int64(d), "time", "parseduration", d)
	})
}

func TestAddresses(t *testing.T) {
	examine(t, 30_000, func(e *exam, _ int) {
		texts := []string{
			e.jumble(8, "0:", "0:", "1:", "fFff:", ":") + e.jumble(2, "0", "ab", ":", "1.2.3.4"),
			e.jumble(4, "0.", "25.", "255.", "256.", "01.") + e.jumble(2, "0", "7", "."),
		}
		for _, text := range texts {
			e.ask(orInvalid(netip.ParseAddr(text)), "net", "parseip", text)
		}
	})
}
