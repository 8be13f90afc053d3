# title: SQLite calls a database on a read-only mount readonly
# message: readonly database
# cause: mount-readonly
. "$KIT/lib.sh"
echo 'import sqlite3, sys; sqlite3.connect("v/db").executescript(sys.argv[1])' >sql.py
mkdir v
/usr/bin/python3 sql.py 'create table t(a)'
if walled; then mount --bind -o ro v v; fi
"$@" /usr/bin/python3 sql.py 'insert into t values(1)'
