# title: a launcher sets no_new_privs, so its setgid helper cannot write to the spool
# message: Permission denied
# cause: no-new-privs
# also: file-mode cap-missing
. "$KIT/lib.sh"
install -d -g 90 -m 770 maildrop
install -g 90 -m 2755 /usr/bin/touch postdrop
hardening=
if walled; then hardening=--no-new-privs; fi
"$@" setpriv --reuid=65534 --regid=65534 --clear-groups $hardening ./postdrop maildrop/message
