from pathlib import Path
from xml.etree import ElementTree

import pytest


def rows_of(text):
    return [[int(cell) for cell in line.split("|")[1].split()] for line in text.splitlines() if "|" in line]


@pytest.mark.parametrize("text", ["(4,8):(8,1)", "(_4,_8):(_8,_1)", " (4, 8) : (8, 1)\r\n", "(4,(2,4)):(8,(1,2))"])
def test_prints_the_offsets(tilework, text):
    assert rows_of(tilework.run("layout", text).stdout) == [[8 * i + j for j in range(8)] for i in range(4)]


def test_shows_banks_and_what_a_swizzle_does_to_them(tilework):
    tile = "(32,32):(32,1)"
    assert "32-way down a column, none along a row" in tilework.run("layout", tile, "--banks", 4).stdout
    swizzled = tilework.run("layout", tile, "--banks", 4, "--swizzle", "5,0,5").stdout
    assert "none down a column, none along a row" in swizzled
    assert rows_of(swizzled)[32:] == [[i ^ j for j in range(32)] for i in range(32)]
    assert swizzled == tilework.run("layout", f"Sw<5,0,5> o _0 o {tile}", "--banks", 4).stdout


def test_writes_svg_whose_title_stays_text(tilework):
    text = "Sw<1,0,1> o 0 o (2,2):(100,1000)"
    assert tilework.run("layout", text, "-o", "picture.svg").returncode == 0
    words = [element.text for element in ElementTree.parse("picture.svg").iterfind(".//{*}text")]
    assert {text, "100", "1000", "1100"} <= set(words)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["(4,8):(8,1"], "character 11"),
        (["(4,8):(8)"], "nested alike"),
        (["(4,0)"], "must be positive"),
        (["(100000,100000)"], "at most 65536"),
        (["(" * 5000], "fewer parentheses"),
        (["(4,8)", "--banks", 3], "--banks"),
        (["(4,8)", "--swizzle", "3,0,1"], "swizzle"),
    ],
)
def test_a_bad_layout_gets_one_line_and_leaves_the_output_alone(tilework, arguments, cause):
    Path("picture.svg").write_text("earlier")
    assert cause in tilework.refusal(2, "layout", *arguments, "-o", "picture.svg")
    assert Path("picture.svg").read_text() == "earlier"
