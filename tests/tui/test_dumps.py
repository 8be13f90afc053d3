# SPDX-License-Identifier: 0BSD
"""Saved reports in, whole screens out. HEPTAD_UPDATE_DUMPS=1 rewrites the dumps, and docs/tui.md."""
import os
import re

import pytest

from support import ROOT
from tui.driver import DOWN, ENTER, Terminal

HERE = ROOT / "tests/tui"
UPDATE = os.environ.get("HEPTAD_UPDATE_DUMPS")

# name: the file to open, the keys to press, and what differs from a UTF-8 colour terminal of 80x24.
DUMPS = {
    "planes": ("container.json", [], {}),
    "planes-evidence": ("container.json", [ENTER, "a"], {}),
    "planes-wide": ("container.json", [DOWN], {"size": (132, 20)}),
    "planes-small": ("container.json", [], {"size": (60, 16)}),
    "planes-ascii": ("container.json", [], {"LC_ALL": "C"}),
    "planes-monochrome": ("container.json", [], {"NO_COLOR": "1"}),
    "diagnose": ("mount.json", [], {}),
    "diagnose-wide": ("mount.json", [], {"size": (140, 24)}),
    "diagnose-fixes": ("mount.json", ["f"], {}),
    "diagnose-monochrome": ("mount.json", [], {"TERM": "vt100", "LC_ALL": "C"}),
    "launch": ("build.ini", [], {}),
}


@pytest.mark.parametrize("name", DUMPS)
def test_screen(name, monkeypatch):
    saved, keys, options = DUMPS[name]
    path = HERE / f"dumps/{name}.txt"
    monkeypatch.chdir(HERE / "saved")
    with Terminal(["heptad", "--open", saved], **options) as heptad:
        def dump():
            return heptad.text + "=" * heptad.screen.columns + "\n" + heptad.attributes()

        heptad.see("Quit|Back").press(*keys)
        if UPDATE:
            while heptad.read(1):
                pass
            path.write_text(dump(), encoding="utf-8")
        expected = path.read_text(encoding="utf-8")
        heptad.until(lambda: dump() == expected, f"{path.name} (HEPTAD_UPDATE_DUMPS=1 rewrites it)")


def screen_of(name):
    return re.split("^=+\n", (HERE / f"dumps/{name}.txt").read_text(encoding="utf-8"), flags=re.M)


def test_monochrome_loses_only_colour():
    (text, attributes), (coloured_text, colours) = screen_of("planes-monochrome"), screen_of("planes")
    assert text == coloured_text
    assert set(attributes) == set("BR \n") < set(colours)
    assert set(screen_of("diagnose-monochrome")[1]) == set("BR \n")
    assert screen_of("planes-ascii")[0].isascii()


def test_the_manual_shows_these_dumps():
    manual = ROOT / "docs/tui.md"
    text = manual.read_text(encoding="utf-8")
    fresh, count = re.subn(r"(<!-- dump: (\S+) -->\n```text\n).*?(?=```)",
                           lambda match: match[1] + screen_of(match[2])[0], text, flags=re.S)
    if UPDATE:
        manual.write_text(fresh, encoding="utf-8")
    assert count and manual.read_text(encoding="utf-8") == fresh
