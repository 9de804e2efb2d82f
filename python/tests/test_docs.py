"""Every Python example in the documentation runs."""

import doctest
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

import velo

# A page says so where an example needs what a test cannot have.
EXAMPLE = re.compile(r"(?<!<!-- not run -->\n)```python\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize(
    "page",
    ["docs/python.md", "docs/clusters.md", "docs/liboqs.md", "docs/lab.md", "docs/instances.md"],
)
def test_a_pages_examples_run_in_order(page):
    examples = EXAMPLE.findall((ROOT / page).read_text())
    assert examples
    Path("examples.py").write_text("\n".join(examples))
    subprocess.run([sys.executable, "examples.py"], check=True)


def test_the_example_goes_from_a_new_decoder_to_a_figure():
    runpy.run_path(str(ROOT / "python/examples/new_decoder.py"), run_name="__main__")
    assert Path("new_decoder.pdf").read_bytes().startswith(b"%PDF")
    failures = {(it.decoder, it.r): it.failures for it in velo.dfr.load("new_decoder.json")}
    assert 0 < failures["python", 9643] < failures["bgf", 9643]


@pytest.mark.parametrize("module", [velo, velo.dfr])
def test_docstring_examples_hold(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_every_public_name_has_a_docstring_and_is_in_the_manual():
    manual = "".join((ROOT / f"docs/{page}.md").read_text() for page in ["python", "instances"])
    for module in [velo, velo.dfr]:
        for name in module.__all__:
            assert getattr(module, name).__doc__, name
            assert re.search(rf"[`.]{name}\b", manual), name
