#!/bin/sh
# Unpacks Debian's nginx and Redis, with the libraries that this machine lacks, into the folder given.
# Nothing is installed on the system, so it needs no root and starts no service.
set -eu

mkdir -p "$1"
target=$(cd "$1" && pwd)
apt=$(mktemp -d)
trap 'rm -rf "$apt"' EXIT
mkdir -p "$apt/lists/partial" "$apt/archives/partial"
set -- -qq -o Dir::State::Lists="$apt/lists" -o Dir::Cache="$apt" -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)"

apt-get "$@" update
apt-get "$@" install --yes --download-only --reinstall --no-install-recommends nginx redis-server redis-tools
for package in "$apt"/archives/*.deb; do
	dpkg-deb --extract "$package" "$target"
done
touch "$target/unpacked"
