# `make` builds the toolchain in out/bin, in Go and then in WW. docs/contributing.md describes the test targets.
#
#   make test-compiler ONLY=arrays/   only the cases whose IDs contain a word
#   make test FLAGS='-v -j 1'         print every case; run one at a time
#   make bench ONLY='run build'       some of the tables in docs/performance.md
#   make generator-coverage           how much of the optimiser the random programs reach
#   make bootstrap                    the fixed point; docs/bootstrap.md has this and the next two
#   make stage0                       the recorded stage 0, from its commit
#   make nogo STAGE0=PATH [VERIFY=1]  the fixed point and the tests, from a ww_ww alone
#   make install PREFIX=~/.local      DESTDIR is honoured too
#   make archive [ARCHES=arm64]       an archive of the same tree, in out/dist
#   make vsix                         the VS Code extension, in out/dist; needs npm
#   make dist                         that, and an archive for each target

export CGO_ENABLED := 0

WW      := out/bin/ww
WW_WW   := out/bin/ww_ww
HARNESS := out/bin/harness
SDK     := out/sdk
PREFIX  ?= /usr/local
SUITES  := unit compiler package integration differential bootstrap harness lint arm64 race fuzz
TESTS   := test test-fast test-all $(SUITES:%=test-%)

# Builds of selfhost/ use neither the user's library, nor their cache, nor their target.
ISOLATED := WWLIB= WWOS= WWARCH= WWCACHE="$$PWD/out/cache"

# Go and ww know what is out of date, so the programs are always asked for.
.PHONY: all bench generator-coverage bootstrap stage0 nogo sdk install dist archive vsix manifest clean $(TESTS) $(WW) $(WW_WW) $(HARNESS)

all: $(WW_WW)

# With -trimpath, this shares its compiled packages with the sdk target.
$(WW):
	go build -trimpath -o $(@D)/ ./cmd/...

# The link lets ww_ww find the library where it would once installed.
$(WW_WW): $(WW)
	set -e; for command in ww w6c w6a w6l; do $(ISOLATED) $(WW) build -o $(@D)/$${command}_ww ./selfhost/cmd/$$command; done
	@mkdir -p out/share/ww && ln -sfn ../../../lib out/share/ww/lib

$(HARNESS):
	@go build -o $@ ./test/harness/run

$(filter-out test-unit test-harness test-race,$(TESTS)): $(WW)

test test-all test-differential: $(WW_WW)

$(TESTS): $(HARNESS)
	@$(HARNESS) -ww $(WW) $(FLAGS) $@ $(ONLY)

manifest: $(HARNESS)
	@$(HARNESS) manifest

generator-coverage:
	@go run ./test/gen/coverage $(FLAGS)

bench: $(WW)
	@go run ./bench -ww $(WW) $(FLAGS) $(ONLY)

bootstrap: $(WW_WW)
	@sh selfhost/bootstrap.sh from_go $(WW) $(WW_WW)

stage0:
	@sh selfhost/bootstrap.sh rebuild_stage0

# As for PREFIX below, a ~ is expanded here.
nogo: export SEED = $(if $(filter ~/%,$(firstword $(STAGE0))),$(HOME)$(STAGE0:~%=%),$(STAGE0))
nogo:
	@$(if $(filter-out 0,$(VERIFY)),sh selfhost/bootstrap.sh verify "$$SEED")
	@sh selfhost/bootstrap.sh from_ww "$$SEED"

HOST   = $(shell go env GOHOSTARCH)
ARCHES = $(HOST)

# $(call programs,TREE,ARCH) builds the commands for a processor.
define programs
GOFLAGS= GOARCH=$2 GOAMD64=v1 GOARM64=v8.0 go build -trimpath -buildvcs=false -ldflags='-s -w' -o $1/bin/ ./cmd/...
$(ISOLATED) $(SDK)/bin/ww build --target linux/$2 -o $1/bin/ww_ww ./selfhost/cmd/ww
endef

# The tree that is installed. Nothing in it records where or when it was made.
sdk:
	rm -rf $(SDK)
	$(call programs,$(SDK),$(HOST))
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

dist: ARCHES = amd64 arm64
dist: archive vsix

# $(call pack,NAME,ARCH) writes an archive. Those of two processors differ only in bin.
define pack
rm -rf out/$1
mkdir -p out/dist out/$1
cp -R $(SDK)/share out/$1
$(if $(filter $(HOST),$2),cp -R $(SDK)/bin out/$1,$(call programs,out/$1,$2))
tar -C out -cf out/dist/$1.tar --format=ustar --sort=name \
	--mtime=2000-01-01T00:00Z --owner=0 --group=0 --numeric-owner --mode=a-s,u=rwX,go=rX $1/bin $1/share
rm -r out/$1
gzip -nf out/dist/$1.tar
cd out/dist && sha256sum $1.tar.gz | tee $1.tar.gz.sha256

endef

archive: sdk
	$(foreach arch,$(ARCHES),$(call pack,ww-$(shell cat $(SDK)/share/ww/VERSION)-linux-$(arch),$(arch)))

# It is packed from a copy, to keep node_modules out of the sources.
vsix: VERSION = $(shell cat $(SDK)/share/ww/VERSION)
vsix: sdk
	rm -rf out/vscode
	mkdir -p out/dist
	cp -R editors/vscode out/vscode
	cp LICENSE out/vscode
	cd out/vscode && npm install --omit=dev --ignore-scripts --no-audit --no-fund
	cd out/vscode && npx --yes --ignore-scripts @vscode/vsce@3.6.0 package $(VERSION) --no-git-tag-version \
		--allow-missing-repository -o ../dist/ww-$(VERSION).vsix

clean:
	rm -rf out
