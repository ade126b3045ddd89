// Package c tests linking with C, in both directions, against gcc, binutils and real libraries.
package c

import (
	"testing"

	"ww/test/harness/script"
)

func TestMain(m *testing.M) { script.Main(m) }

func TestScripts(t *testing.T) { script.Run(t) }
