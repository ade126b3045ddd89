package library

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// float returns a finite f64: of any size, of everyday size, or with few digits or bits.
func (e *exam) float() float64 {
	switch e.IntN(5) {
	case 0:
		return (e.Float64() - 0.5) * math.Pow(10, float64(e.IntN(30)-8))
	case 1:
		return float64(e.IntN(100_000)) / math.Pow(10, float64(e.IntN(7)))
	case 2:
		return math.Ldexp(float64(e.IntN(64)), e.IntN(2090)-1074)
	}
	return math.Float64frombits(e.Uint64N(0x7ff<<52) | e.Uint64()<<63)
}

// bareExponent spells Go's e+07 as WW's e7.
var bareExponent = regexp.MustCompile(`e\+?(-?)0?(\d)`)

func formatFloat(x float64, letter byte, precision, bits int) string {
	return bareExponent.ReplaceAllString(strconv.FormatFloat(x, letter, precision, bits), "e$1$2")
}

// shortest spells Go's shortest digits as WW would. When two are equally near,
// as for the f32 2^-12, Go may take either, and WW takes the even one.
func shortest(x float64, bits int) string {
	text := strconv.FormatFloat(math.Abs(x), 'e', -1, bits)
	nearest := strconv.FormatFloat(math.Abs(x), 'e', max(strings.Index(text, "e")-2, 0), bits)
	if back, _ := strconv.ParseFloat(nearest, bits); back == math.Abs(x) {
		text = nearest
	}
	size, _ := strconv.ParseFloat(text, 64)
	if size != 0 && (size < 1e-6 || size >= 1e21) {
		return formatFloat(math.Copysign(size, x), 'e', -1, 64)
	}
	return formatFloat(math.Copysign(size, x), 'f', -1, 64)
}

func TestShortestPrinting(t *testing.T) {
	examine(t, 40_000, func(e *exam, round int) {
		x, single := e.float(), e.Uint32N(0xff<<23)
		if round < 3*2047 {
			x = math.Float64frombits(uint64(max(round/3<<52+round%3-1, 0)))
			single = uint32(round % 255 << 23)
		}
		e.ask(shortest(x, 64), "strconv", "f64tos", math.Float64bits(x))
		e.ask(shortest(float64(math.Float32frombits(single)), 32), "strconv", "f32tos", single)
	})
}

func TestPrintingWithPrecision(t *testing.T) {
	examine(t, 20_000, func(e *exam, _ int) {
		x, precision := e.float(), e.IntN(1<<e.IntN(11))
		if precision < 20 && e.IntN(4) == 0 {
			// An odd multiple of this power of two is a tie.
			x = math.Ldexp(float64(e.Uint64N(1<<e.IntN(54))), -precision-1)
		}
		for _, letter := range []byte("fe") {
			format := fmt.Sprintf("{:.%d%c}", precision, letter)
			e.ask(formatFloat(x, letter, precision, 64), "strconv", "format", math.Float64bits(x), format)
		}
	})
}

func parsed(value any, err error) any {
	if errors.Is(err, strconv.ErrRange) {
		return "overflow"
	}
	return orInvalid(value, err)
}

func (e *exam) askFloat(text string) {
	double, err := strconv.ParseFloat(text, 64)
	e.ask(parsed(math.Float64bits(double), err), "strconv", "stof64", text)
	single, err := strconv.ParseFloat(text, 32)
	e.ask(parsed(math.Float32bits(float32(single)), err), "strconv", "stof32", text)
}

func TestFloatParsing(t *testing.T) {
	examine(t, 20_000, func(e *exam, _ int) {
		e.askFloat(strconv.FormatFloat(e.float(), 'e', e.IntN(26)-1, 64))
		e.askFloat(fmt.Sprintf("%de%d", e.Uint64()>>e.IntN(64), e.IntN(700)-370))
		e.askFloat(e.jumble(7, "0", "00", "1", "59", ".", "e", "E", "-", "+"))
	})
}

// The hard cases are at, and just beside, the point halfway between two floats.
func TestFloatParsingNearTies(t *testing.T) {
	examine(t, 3000, func(e *exam, round int) {
		low := math.Abs(e.float())
		high := math.Nextafter(low, math.MaxFloat64)
		if round%2 == 0 {
			single := math.Float32frombits(e.Uint32N(0xff<<23) >> e.IntN(12))
			low, high = float64(single), float64(math.Nextafter32(single, math.MaxFloat32))
		}
		half := new(big.Float).SetPrec(64).Add(big.NewFloat(low), big.NewFloat(high))
		digits, exponent, _ := strings.Cut(half.SetMantExp(half, -1).Text('e', 770), "e")
		for _, text := range []string{digits, digits + "1", digits[:15+e.IntN(30)]} {
			e.askFloat(text + "e" + exponent)
		}
	})
}

func TestIntegers(t *testing.T) {
	examine(t, 20_000, func(e *exam, _ int) {
		n, base := e.Int64()>>e.IntN(64)*int64(1-2*e.IntN(2)), 2+e.IntN(35)
		e.ask(strconv.FormatInt(n, base), "strconv", "i64tos", n, base)
		e.ask(n, "strconv", "i64tos", n, 10)

		// Near 2^63 and 2^64, where the types end.
		edge := new(big.Int).Lsh(big.NewInt(1), uint(62+e.IntN(4)))
		text := edge.Add(edge, big.NewInt(n%3)).Text(base)
		e.ask(parsed(strconv.ParseUint(text, base, 64)), "strconv", "stou64", text, base)
		for _, text := range []string{text, "-" + text, e.jumble(6, "0", "1", "9", "a", "Z", "-", "+", " ")} {
			e.ask(parsed(strconv.ParseInt(text, base, 64)), "strconv", "stoi64", text, base)
		}
	})
}
