# title: SQLite says that the disk is full
# message: disk is full
# cause: disk-full
. "$KIT/lib.sh"
n=16m
if walled; then n=256k; fi
mkdir v; mount -t tmpfs -o size=$n v v
"$@" /usr/bin/python3 -c '
import sqlite3
sqlite3.connect("v/db").execute("create table t as select zeroblob(2000000)")'
