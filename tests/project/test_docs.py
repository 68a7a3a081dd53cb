import doctest
import re
from pathlib import Path

import pytest
import surface

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", [page for page in PAGES if ">>>" in page.read_text()], ids=lambda page: page.name)
def test_python_examples_print_what_they_show(page):
    failed, attempted = doctest.testfile(str(page), module_relative=False, optionflags=doctest.ELLIPSIS)
    assert attempted > 0
    assert failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)$", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_cpp_examples_compile():
    """Each is the body of a function, which may use what `snippets.hpp` declares in the namespace of its page."""
    includes, functions = [f'#include "{Path(__file__).with_name("snippets.hpp")}"'], []
    for page in PAGES:
        text = page.read_text()
        for block in re.finditer(r"^```cpp\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
            line, space = text.count("\n", 0, block.start(1)) + 1, "in_" + page.stem.lower().replace("-", "_")
            includes += re.findall(r"^#include .*", block[1], re.MULTILINE)
            body = re.sub(r"^#include .*", "", block[1], flags=re.MULTILINE)
            functions.append(f'namespace {space} {{ void line_{line}() {{\n#line {line} "{page.name}"\n{body}}}}}')
    assert len(functions) > 10
    surface.require_compiles("\n".join(includes + functions))


def test_the_flags_in_shell_examples_exist(build):
    known = {line.split()[-1] for line in surface.flags(build)}
    calls = re.findall(r"tilework (?:solve|eig|svd|layout|profile|info) [^`#\n]*", "".join(map(Path.read_text, PAGES)))
    used = {flag for call in calls for flag in re.findall(r"(?<=[ \[])--?[a-z][a-z-]*", call)}
    assert len(used) > 10
    assert used <= known
