# `make` builds ww, w6c, w6a and w6l in out/bin. docs/contributing.md describes the test targets.
#
#   make test-compiler ONLY=arrays/   only the cases whose IDs contain a word
#   make test FLAGS='-v -j 1'         print every case; run one at a time
#   make bench ONLY='run build'       some of the tables in docs/performance.md

export CGO_ENABLED := 0

WW      := out/bin/ww
HARNESS := out/bin/harness
SUITES  := unit compiler package integration differential bootstrap harness lint race fuzz
TESTS   := test test-fast test-all $(SUITES:%=test-%)

# Go knows what is out of date, so the programs are always asked for.
.PHONY: all bench manifest clean $(TESTS) $(WW) $(HARNESS)

all: $(WW)

$(WW):
	go build -o $(@D)/ ./cmd/...

$(HARNESS):
	@go build -o $@ ./test/harness/run

$(filter-out test-unit test-harness test-race,$(TESTS)): $(WW)

$(TESTS): $(HARNESS)
	@$(HARNESS) -ww $(WW) $(FLAGS) $@ $(ONLY)

manifest: $(HARNESS)
	@$(HARNESS) manifest

bench: $(WW)
	@go run ./bench -ww $(WW) $(FLAGS) $(ONLY)

clean:
	rm -rf out
