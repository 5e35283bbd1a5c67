#!/usr/bin/env bash
# Installs gleaner outside the checkout, as a user would, and runs its demo there. Each argument is SOURCE:NODE, where
# SOURCE is pack or git and NODE is a major version, which comes from conda-forge unless it is this one.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
cache=${GLEANER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gleaner}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Where SQLite has to be compiled, this takes a fifth of the time.
export CFLAGS=-O0 CXXFLAGS=-O0

check() (
  source=${1%:*} major=${1#*:}
  if [[ $(node --version) != "v$major."* ]]; then
    [[ -x $cache/node-$major/bin/node ]] || micromamba create -q -y -p "$cache/node-$major" -c conda-forge "nodejs=$major" >&2
    export PATH=$cache/node-$major/bin:$PATH npm_config_nodedir=$cache/node-$major
  fi
  mkdir "$work/$source-$major" && cd "$work/$source-$major"
  echo '{"private": true}' > package.json
  if [[ $source == git ]]; then from=git+file://$work/source; else from=$work/$tarball; fi
  npm install --loglevel=error "$from"
  node_modules/.bin/gleaner demo
  posts=$(node --input-type=module -e 'import { posts } from "gleaner"; for await (const _ of posts({ data: "gleaner-demo" })) console.log()' | wc -l)
  ((posts > 0))
  echo "Installed from $source on Node $(node --version): the demo gave $posts posts."
)

# Both come from a copy of the working files, since packing builds anew and the tests may be running what is built.
copy() { git --git-dir="$work/source/.git" --work-tree="$root" -c user.name=check -c user.email=check@localhost "$@"; }
git init -q "$work/source"
copy add -A
copy commit -qm "Working files"
git -C "$work/source" checkout -q .
ln -s "$root/node_modules" "$work/source/node_modules"
tarball=$(cd "$work/source" && npm pack --silent --pack-destination "$work" | tail -n 1)
(($#)) || set -- pack:20 git:20 pack:24 git:24
for choice in "$@"; do check "$choice"; done
