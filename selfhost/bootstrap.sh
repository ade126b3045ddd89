# The steps of `make bootstrap`, `make stage0` and `make nogo`, which docs/bootstrap.md
# explains. It runs in the project's root, and writes only under out/.
set -eu

export WWLIB="$PWD/lib" WWCACHE="$PWD/out/cache"

fail() {
	echo "bootstrap: $*" >&2
	exit 1
}

# recorded NAME prints that cell of the table of the recorded stage 0.
recorded() {
	sed -n "s/^| $1 | \`\([0-9a-f]*\)\` |\$/\1/p" docs/bootstrap.md | grep . || fail "docs/bootstrap.md records no $1"
}

digest() { sha256sum <"$1" | cut -d ' ' -f 1; }

fresh() { rm -rf "$1" && mkdir -p "$1"; }

# build COMPILER OUTPUT
build() {
	echo "$1 builds $2"
	"$1" build -O0 -o "$2" ./selfhost/cmd/ww
}

same() {
	cmp "$1" "$2" || fail "no fixed point: $1 and $2 differ"
}

# climb COMPILER DIR builds three stages, of which the last two must be the same.
climb() {
	build "$1" "$2/stage1"
	build "$2/stage1" "$2/stage2"
	build "$2/stage2" "$2/stage3"
	same "$2/stage2" "$2/stage3"
}

need_program() {
	[ -n "$1" ] || fail "name a ww_ww to start from, as in: make nogo STAGE0=out/stage0/ww_ww"
	[ -f "$1" ] && [ -x "$1" ] || fail "$1 is not an executable file"
}

verify() {
	need_program "$1"
	wanted=$(recorded SHA-256)
	[ "$(digest "$1")" = "$wanted" ] || fail "$1 is not the recorded stage 0: its SHA-256 is $(digest "$1"), not $wanted"
	echo "$1 is the recorded stage 0"
}

# from_go WW OPTIMISED-WW_WW
from_go() {
	dir=out/bootstrap
	fresh $dir
	climb "$1" $dir
	same $dir/stage1 $dir/stage2
	build "$2" $dir/from-optimised
	same $dir/stage1 $dir/from-optimised
	echo "fixed point: $(digest $dir/stage3)"
}

# from_ww STAGE0. Stage 1 may differ from the others, since an older compiler made it.
from_ww() {
	need_program "$1"
	dir=out/nogo
	# The seed may be what an earlier run left there.
	mkdir -p out && cp -- "$1" out/seed && fresh $dir && mv out/seed $dir/stage0
	climb $dir/stage0 $dir
	cp $dir/stage3 $dir/ww_ww
	echo "fixed point: $(digest $dir/ww_ww)"
	$dir/ww_ww test --no-skips std ./test/lang/... ./selfhost/...
}

# rebuild_stage0 uses nothing of the working tree but the record.
rebuild_stage0() {
	dir=out/stage0
	commit=$(recorded Commit)
	git cat-file -e "$commit^{commit}" || fail "stage 0 is built from commit $commit, which this checkout lacks"
	fresh $dir && mkdir $dir/source
	git archive -o $dir/source.tar "$commit"
	tar -xf $dir/source.tar -C $dir/source
	(
		cd $dir/source
		go build -trimpath -buildvcs=false -o ww ./cmd/ww
		WWLIB= ./ww build -O0 -o ../ww_ww ./selfhost/cmd/ww
	)
	rm -r $dir/source $dir/source.tar
	verify $dir/ww_ww
}

"$@"
