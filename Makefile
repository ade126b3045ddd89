# `make` builds ww, w6c, w6a and w6l in out/bin. docs/contributing.md describes the test targets.
#
#   make test-compiler ONLY=arrays/   only the cases whose IDs contain a word
#   make test FLAGS='-v -j 1'         print every case; run one at a time
#   make bench ONLY='run build'       some of the tables in docs/performance.md
#   make install PREFIX=~/.local      DESTDIR is honoured too
#   make dist                         an archive of the same tree, in out/dist

export CGO_ENABLED := 0

WW      := out/bin/ww
HARNESS := out/bin/harness
SDK     := out/sdk
PREFIX  ?= /usr/local
SUITES  := unit compiler package integration differential bootstrap harness lint race fuzz
TESTS   := test test-fast test-all $(SUITES:%=test-%)

# Go knows what is out of date, so the programs are always asked for.
.PHONY: all bench sdk install dist manifest clean $(TESTS) $(WW) $(HARNESS)

all: $(WW)

# With -trimpath, this shares its compiled packages with the sdk target.
$(WW):
	go build -trimpath -o $(@D)/ ./cmd/...

$(HARNESS):
	@go build -o $@ ./test/harness/run

$(filter-out test-unit test-harness test-race,$(TESTS)): $(WW)

$(TESTS): $(HARNESS)
	@$(HARNESS) -ww $(WW) $(FLAGS) $@ $(ONLY)

manifest: $(HARNESS)
	@$(HARNESS) manifest

bench: $(WW)
	@go run ./bench -ww $(WW) $(FLAGS) $(ONLY)

# The tree that is installed. Nothing in it records where or when it was made.
sdk:
	rm -rf $(SDK)
	GOFLAGS= GOAMD64=v1 go build -trimpath -buildvcs=false -ldflags='-s -w' -o $(SDK)/bin/ ./cmd/...
	cd $(SDK) && mkdir -p $(addprefix share/,ww doc/ww man/man1 bash-completion/completions zsh/site-functions fish/vendor_completions.d)
	set -e; cd $(SDK)/share; for command in ww w6c w6a w6l; do \
		../bin/$$command --generate man >man/man1/$$command.1; \
		../bin/$$command --generate bash >bash-completion/completions/$$command; \
		../bin/$$command --generate zsh >zsh/site-functions/_$$command; \
		../bin/$$command --generate fish >fish/vendor_completions.d/$$command.fish; \
	done
	$(SDK)/bin/ww version | cut -d ' ' -f 2 >$(SDK)/share/ww/VERSION
	cp -R lib editors $(SDK)/share/ww
	cp -R README.md LICENSE docs examples $(SDK)/share/doc/ww
	rm -rf $(SDK)/share/ww/lib/*.go $(SDK)/share/doc/ww/examples/make/out

# Make leaves a ~ in PREFIX to the shell, which leaves it alone in quotes.
install: export ROOT = $(DESTDIR)$(if $(filter ~/%,$(firstword $(PREFIX))),$(HOME)$(PREFIX:~%=%),$(PREFIX))
install: sdk
	rm -rf "$$ROOT/share/ww/lib"
	install -D -m 755 -t "$$ROOT/bin" $(SDK)/bin/*
	@set -e; for file in $$(cd $(SDK) && find share -type f); do install -D -m 644 $(SDK)/$$file "$$ROOT/$$file"; done
	@echo "Installed WW $$(cat $(SDK)/share/ww/VERSION) in $$ROOT"

dist: NAME = ww-$(shell cat $(SDK)/share/ww/VERSION)-linux-amd64
dist: sdk
	mkdir -p out/dist
	tar -C $(SDK) -cf out/dist/$(NAME).tar --transform='s,^,$(NAME)/,' --format=ustar --sort=name \
		--mtime=2000-01-01T00:00Z --owner=0 --group=0 --numeric-owner --mode=a-s,u=rwX,go=rX bin share
	gzip -9nf out/dist/$(NAME).tar
	cd out/dist && sha256sum $(NAME).tar.gz | tee $(NAME).tar.gz.sha256

clean:
	rm -rf out
