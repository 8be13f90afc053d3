# title: the mode lets everyone read, but an ACL entry names this user
# message: Permission denied
# cause: file-mode
# also: cap-missing
# subject: ledger.csv
. "$KIT/lib.sh"
need setfacl
echo 1,2 >ledger.csv && chmod 644 ledger.csv
user=1
if walled; then user=65534; fi
setfacl -m u:$user:- ledger.csv
as_nobody "$@" sort -o sorted.csv ledger.csv
