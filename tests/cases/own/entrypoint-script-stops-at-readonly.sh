# title: an entrypoint with traps and branches stops at a read-only folder
# message: Read-only file system
# cause: mount-readonly
# subject: state
. "$KIT/lib.sh"
flags=rw
if walled; then flags=ro; fi
mkdir state && mount -t tmpfs -o $flags none state
cat >entry <<'END'
set -euo pipefail
work=$(mktemp -d -p .)
trap 'rm -rf "$work"' EXIT
ls optional.conf || true
if ! grep -q nothing /etc/passwd; then echo "first start"; fi
mkdir -p state/db
END
"$@" bash entry
