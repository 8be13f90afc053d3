# title: a cgroup program refuses connect, with no filter and no firewall rule
# message: Operation not permitted
# cause: cgroup-bpf-net
. "$KIT/lib.sh"
need busybox
[ "$(uname -m)" = x86_64 ] && [ -d /sys/fs/cgroup/unified ] || skip "needs x86-64 and the hybrid cgroup layout"
busybox httpd -f -p 127.0.0.1:18207 &
pid=$!
group=/sys/fs/cgroup/unified$(sed -n 's/^0:://p' /proc/self/cgroup)/case-$$
trap 'kill $pid; wait $pid 2>/dev/null || :
	for _ in 1 2 3 4 5; do rmdir "$group" 2>/dev/null && break || sleep 0.2; done' EXIT
mkdir "$group"
for _ in $(seq 100); do ss -Hltn | grep -q :18207 && break || sleep 0.02; done
verdict=1
if walled; then verdict=0; fi
# Attaches "return VERDICT" as BPF_PROG_TYPE_CGROUP_SOCK_ADDR (18) at BPF_CGROUP_INET4_CONNECT (10).
/usr/bin/python3 - "$group" $verdict <<'END'
import ctypes, os, struct, sys
def bpf(command, attr):
    result = ctypes.CDLL(None).syscall(321, command, attr, len(attr))
    assert result >= 0, "bpf() failed"
    return result
code = ctypes.create_string_buffer(struct.pack("BBhiBBhi", 0xb7, 0, 0, int(sys.argv[2]), 0x95, 0, 0, 0))
licence = ctypes.create_string_buffer(b"GPL")
program = bpf(5, struct.pack("IIQQ44xI", 18, 2, ctypes.addressof(code), ctypes.addressof(licence), 10))
bpf(8, struct.pack("IIII", os.open(sys.argv[1], os.O_RDONLY), program, 10, 2))
END
echo ok >index.html
sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$group" "$@" busybox wget -q -O page http://127.0.0.1:18207/
