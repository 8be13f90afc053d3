# title: a check fails on old log lines that speak of denials, in a sandbox that the command makes
# message: Read-only file system
# cause: not-confinement
. "$KIT/lib.sh"
need bwrap
echo 'backup finished' >backup.log
if walled; then echo 'ERROR mkdir /srv/backup: Read-only file system' >>backup.log; fi
"$@" bwrap --ro-bind / / --dev /dev --unshare-all --cap-drop ALL sh -c '! grep ERROR backup.log >&2'
