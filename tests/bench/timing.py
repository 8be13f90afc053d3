# SPDX-License-Identifier: 0BSD
"""Times a command beside its peer, in turns, so that both meet the same machine."""
import os
import statistics
import time

HEPTAD = os.environ.get("HEPTAD", "build/heptad")
BWRAP = "bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev".split()
FIND = "find /usr/include -type f".split()
QUIET = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1)]


def elapsed_ms(argv: list[str]) -> float:
    # The kernel tears namespaces down in the background, which the next run should not pay for.
    time.sleep(0.005)
    start = time.perf_counter()
    if os.waitpid(os.posix_spawnp(argv[0], argv, os.environ, file_actions=QUIET), 0)[1]:
        raise SystemExit(f"{' '.join(argv)} failed")
    return (time.perf_counter() - start) * 1000


def compare(label: str, ours: list[str], peer: list[str], rounds: int, limit: float) -> None:
    pairs = [(elapsed_ms([HEPTAD, *ours]), elapsed_ms(peer)) for _ in range(rounds)]
    heptad, other = (statistics.median(column) for column in zip(*pairs))
    print(f"{label}: heptad {heptad:.1f} ms, {peer[0]} {other:.1f} ms, ratio {heptad / other:.2f} "
          f"(at most {limit:g})", flush=True)
