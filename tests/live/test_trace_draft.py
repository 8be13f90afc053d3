# SPDX-License-Identifier: 0BSD
"""A drafted intent lets the same command work under `heptad run`, and gives it nothing else."""
import http.server
import os
import threading
from pathlib import Path

import pytest

from support import as_user, need, run
from tracing import Trace, both_backends

PROJECT = """
mkdir -p project/src project/out project/data home secrets
echo hidden >secrets/key; echo hidden >project/data/unused
printf '[status]\\nshort = true\\n' >home/.gitconfig
cd project
echo '#define WORD "built"' >src/word.h
printf '#include <stdio.h>\\n#include "word.h"\\nint main(void) { puts(WORD); }\\n' >src/main.c
echo '{"n": 42}' >data/in.json
echo 'def double(n): return 2 * n' >helper.py
echo 'import json, helper; n = json.load(open("data/in.json"))["n"]' >job.py
echo 'print(helper.double(n), file=open("out/made", "w"))' >>job.py
"""


class Project:
    def __init__(self, scratch, who, backend):
        self.top, self.backend = scratch, backend
        self.prefix = [*as_user(who), "env", f"HOME={scratch}/home", f"PWD={scratch}/project"]
        assert self.shell(PROJECT).returncode == 0
        os.chdir("project")

    def shell(self, script):
        return run(*self.prefix, "sh", "-ec", script)

    def draft(self, *argv):
        """Drafts, empties out/, and runs again in the sandbox. Returns the settings."""
        first = Trace(self.backend, "--draft", "../draft.ini", "--", *argv, prefix=self.prefix)
        made = {path: path.read_bytes() for path in Path("out").iterdir()}
        self.shell("rm -f out/*")
        second = self.confined(*argv)
        assert (first.status, second.returncode, second.stdout) == (0, 0, first.output), second.stderr
        assert {path: path.read_bytes() for path in Path("out").iterdir()} == made
        assert self.hides("../secrets/key")
        return [(line["key"], line["value"].replace(f"{self.top}/", ""))
                for line in first.summary["draft"]["intent"]["settings"] if line["key"] != "workdir"]

    def confined(self, *argv):
        return run(*self.prefix, "heptad", "run", "--intent", "../draft.ini", "--", *argv)

    def hides(self, path):
        done = self.confined("cat", path)
        return done.returncode == 1 and "No such file" in done.stderr


@pytest.fixture(params=[("root", "ptrace"), ("nobody", "ptrace"), ("nobody", "notify")], ids="-".join)
def project(request, scratch):
    if run(*as_user(request.param[0]), "heptad", "run", "--", "true").returncode:
        pytest.skip("needs the namespaces route")
    return Project(scratch, *request.param)


def test_gcc(project):
    assert project.draft("gcc", "-o", "out/main", "src/main.c") == \
        [("rw", "project/out"), ("ro", "project/src/main.c"), ("ro", "project/src/word.h"), ("net", "none")]
    assert project.hides("job.py")


def test_git_status(project):
    need("git")
    project.shell("git init -q; git add src; git -c user.name=a -c user.email=a@b commit -qm a")
    project.shell("echo >>src/word.h")
    assert ("ro", "project") in project.draft("git", "status")
    assert project.confined("touch", "src/main.c").returncode == 1


def test_tar(project):
    os.symlink("../../secrets/key", "src/link")
    settings = project.draft("tar", "--numeric-owner", "--owner=0", "--group=0",
                             "-cf", "out/src.tar", "src")
    assert settings == [("rw", "project/out"), ("ro", "project/src"), ("net", "none")]


def test_a_link_that_the_run_makes_grants_only_what_is_read_through_it(project):
    script = "ln -s ../data out/d; ln -s ../../secrets/key out/k; touch -h out/k; cat out/d/in.json"
    first = Trace(project.backend, "--draft", "../draft.ini", "--", "sh", "-c", script, prefix=project.prefix)
    project.shell("rm out/*")
    assert project.confined("sh", "-c", script).stdout == first.output == '{"n": 42}\n'
    assert project.hides("out/k") and project.hides("data/unused")


def test_python(project):
    project.draft("python3", "-B", "job.py")
    assert Path("out/made").read_text() == "84\n"
    assert project.hides("data/unused") and project.hides("src/main.c")


@pytest.fixture
def servers():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\nserved\n")

    pair = [http.server.HTTPServer(("127.0.0.1", 0), Handler) for _ in range(2)]
    for server in pair:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield [server.server_port for server in pair]
    for server in pair:
        server.shutdown()
        server.server_close()


def test_curl(project, servers):
    need("curl")
    if run("heptad", "run", "--net=host", "--tcp-connect=1", "--", "true").returncode:
        pytest.skip("needs Landlock's port rules")
    settings = project.draft("curl", "-sS", "--noproxy", "*", f"http://127.0.0.1:{servers[0]}/")
    assert settings[-3:] == [("net", "host"), ("tcp-connect", str(servers[0])), ("tcp-bind", "none")]
    assert project.confined("curl", "-s", f"http://127.0.0.1:{servers[1]}/").returncode == 7


def test_talking_to_itself_needs_no_network(project):
    script = "import socket; s = socket.create_server(('127.0.0.1', 0))\n" \
        "socket.create_connection(s.getsockname())"
    assert ("net", "none") in project.draft("python3", "-IBSc", script)


def test_links_interpreters_and_awkward_names(project):
    project.shell("""mkdir ../tools; cp /bin/sh ../tools/real; ln -s real ../tools/hop; ln -s ../tools via
        printf '#!%s/via/hop\\ncat data/a*\\n' "$PWD" >run; chmod +x run""")
    name = 'data/a "b" ;#c\nrw = secrets'
    Path(name).write_text("text\n")
    project.draft("sh", "-c", 'cat "$0"; ./run', name)


def test_many_files_become_their_folder(project):
    project.shell("mkdir many; cd many; touch $(seq 40)")
    assert ("ro", "project/many") in project.draft("sh", "-c", "cat $(seq -f many/%g 39)")


def test_temporary_files_get_a_private_folder(project):
    project.shell("mkdir ../work; touch ../work/other")
    assert ("tmp", "work") in project.draft("sh", "-c", "echo >../work/t; rm ../work/t; rm $(mktemp)")
    assert project.hides("../work/other")


def test_a_rename_between_folders(project):
    project.draft("python3", "-IBSc", "import os; open('data/t', 'w'); os.rename('data/t', 'out/t')")


def test_calls_beyond_the_default(project):
    script = "import ctypes; print(ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(256)) >= 0)"
    assert [value for key, value in project.draft("python3", "-IBSc", script) if key == "allow-call"] \
        in (["adjtimex"], ["clock_adjtime"])


@both_backends
def test_a_failed_run_is_noted(backend):
    assert Trace(backend, "--draft", "x.ini", "--", "false").status == 1
    assert "ended with status 1" in Path("x.ini").read_text()


@both_backends
def test_a_command_that_never_ran_replaces_no_draft(backend):
    Path("x.ini").write_text("kept")
    assert Trace(backend, "--draft", "x.ini", "--", "no-such-program").status == 127
    assert Path("x.ini").read_text() == "kept"
