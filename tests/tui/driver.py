# SPDX-License-Identifier: 0BSD
"""Runs a program on a real pty, and reads its screen through a terminal emulator."""
from __future__ import annotations

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
import time
from pathlib import Path
from typing import Callable, Optional, Sequence

import pyte

UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
HOME, END, F1 = "\x1b[H", "\x1b[F", "\x1bOP"
ENTER, TAB, ESC, BACKSPACE = "\r", "\t", "\x1b", "\x7f"
CTRL_C, CTRL_U, CTRL_Z = "\x03", "\x15", "\x1a"

# Runs a command where, as in a default container, no user namespace can be made.
NO_NAMESPACES = ["wall", "--errno", "unshare:1", "--errno-if", "clone:1:0:0x10000000",
                 "--errno", "clone3:38", "--"]

# The deadline only ends a test that has failed.
PATIENCE_S = int(os.environ.get("HEPTAD_PATIENCE", 60))


class Screen(pyte.Screen):
    """pyte 0.8 leaves a line behind when a blank one should move up into its place."""

    def delete_lines(self, count: Optional[int] = None) -> None:
        for row in range(self.lines):
            self.buffer.setdefault(row, self.buffer[row])
        super().delete_lines(count)


def stream_for(screen: Screen) -> Callable[[bytes], None]:
    """pyte also lacks CSI S and CSI T, which scroll the region between the margins."""
    def scroll(move: Callable[[int], None]) -> Callable[[int], None]:
        def from_the_top(count: int) -> None:
            x, y = screen.cursor.x, screen.cursor.y
            screen.cursor.y = screen.margins.top if screen.margins else 0
            move(count)
            screen.cursor.x, screen.cursor.y = x, y
        return from_the_top

    class Stream(pyte.ByteStream):
        csi = {**pyte.ByteStream.csi, "S": "scroll_up", "T": "scroll_down"}

    screen.scroll_up, screen.scroll_down = scroll(screen.delete_lines), scroll(screen.insert_lines)
    return Stream(screen).feed


def take_terminal() -> None:
    os.setsid()
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Terminal:
    def __init__(self, argv: Sequence[object], size: tuple[int, int] = (80, 24),
                 **env: Optional[str]) -> None:
        """`env` changes the environment; None removes a variable."""
        self.master, self.slave = os.openpty()
        self.screen = Screen(*size)
        self.feed = stream_for(self.screen)
        self.raw = b""
        self.resize(*size)
        self.modes_before = self.modes()
        merged = {**os.environ, "TERM": "screen", "LC_ALL": "C.UTF-8", "NO_COLOR": None, "LINES": None,
                  "COLUMNS": None, **env}
        self.process = subprocess.Popen(
            [str(word) for word in argv], stdin=self.slave, stdout=self.slave, stderr=self.slave,
            env={name: value for name, value in merged.items() if value is not None},
            preexec_fn=take_terminal)

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self.process.poll() is None:
                os.killpg(self.process.pid, signal.SIGHUP)
                self.wait_exit()
        finally:
            self.process.kill()
            os.close(self.master)
            os.close(self.slave)

    def modes(self) -> list[object]:
        return termios.tcgetattr(self.slave)

    def resize(self, columns: int, rows: int) -> None:
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def read(self, seconds: float) -> bool:
        if not select.select([self.master], [], [], seconds)[0]:
            return False
        data = os.read(self.master, 65536)
        self.raw += data
        self.feed(data)
        return True

    @property
    def text(self) -> str:
        return "".join(line.rstrip() + "\n" for line in self.screen.display)

    @property
    def prose(self) -> str:
        """The screen as one line, so that a phrase is found wherever it was wrapped."""
        return " ".join(self.text.split())

    def until(self, condition: Callable[[], object], what: str) -> Terminal:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting for {what}:\n{self.text}"
            self.read(0.02)
        return self

    def see(self, *patterns: str) -> Terminal:
        """Waits until the screen matches every one of the regular expressions."""
        return self.until(lambda: all(re.search(pattern, self.prose) or re.search(pattern, self.text, re.M)
                                      for pattern in patterns), repr(patterns))

    def gone(self, pattern: str) -> Terminal:
        return self.until(lambda: not re.search(pattern, self.prose), f"{pattern!r} to go")

    def send(self, data: str | bytes) -> Terminal:
        rest = data.encode() if isinstance(data, str) else data
        while rest:
            rest = rest[os.write(self.master, rest[:2048]):]
            self.read(0)
        return self

    def unread(self) -> int:
        select.select([self.slave], [], [], 0)  # makes the kernel deliver what it has queued
        return struct.unpack("i", fcntl.ioctl(self.slave, termios.FIONREAD, b"\0" * 4))[0]

    def press(self, *keys: str) -> Terminal:
        """Sends each key once the one before it has been read, as a person would."""
        for key in keys:
            self.send(key).until(lambda: not self.unread(), "the key to be read")
        return self

    def paste(self, text: str | bytes) -> Terminal:
        body = text.encode() if isinstance(text, str) else text
        return self.press("\x1b[200~").send(body).press("\x1b[201~")

    def select(self, label: str) -> Terminal:
        """Finds the row that holds `label`."""
        self.press("/").see("^Find:").paste(label).press(ENTER)
        return self.gone("Find:").see(f"^>.*{re.escape(label)}")

    def answer(self, question: str, text: str) -> Terminal:
        """Types into a row of the Launch screen's form."""
        self.select(question).press(ENTER).see("letters are text").press(CTRL_U).paste(text).press(ENTER)
        return self.gone("letters are text")

    def save_as(self, name: str) -> Terminal:
        return self.press("w").see("^Save as:").press(CTRL_U).paste(name).press(ENTER)

    def wait_exit(self) -> int:
        self.until(lambda: self.process.poll() is not None, "the program to exit")
        while self.read(0):
            pass
        return self.process.returncode

    def attributes(self) -> str:
        """A letter for each cell: R reversed, B bold, else the colour's initial; ! is bold red."""
        def letter(cell: pyte.screens.Char) -> str:
            colour = {"default": " ", "brown": "y"}.get(cell.fg, cell.fg[0])
            if cell.reverse or cell.data == " ":
                return "R" if cell.reverse else " "
            return {" ": "B", "r": "!"}.get(colour, colour.upper()) if cell.bold else colour

        rows = (self.screen.buffer[row] for row in range(self.screen.lines))
        return "".join("".join(letter(row[column]) for column in range(self.screen.columns)).rstrip() + "\n"
                       for row in rows)

    def restored(self) -> bool:
        """Whether the modes, the screen, the cursor and pasting are as they were."""
        def undone(on: bytes, off: bytes) -> bool:
            return self.raw.rfind(off) >= self.raw.rfind(on)

        return (self.modes() == self.modes_before and undone(b"\x1b[?1049h", b"\x1b[?1049l")
                and undone(b"\x1b[?2004h", b"\x1b[?2004l") and undone(b"\x1b[?25l", b"\x1b[?25h"))


def process_status(pid: int) -> dict[str, str]:
    lines = Path(f"/proc/{pid}/status").read_text(errors="replace").splitlines()
    return {name: value.strip() for name, value in (line.split(":", 1) for line in lines)}
