"""Every Python example in the documentation runs."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

import velo

# A page says so where an example needs what a test cannot have.
EXAMPLE = re.compile(r"(?<!<!-- not run -->\n)```python\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize("page", ["docs/python.md", "docs/clusters.md", "docs/liboqs.md"])
def test_a_pages_examples_run_in_order(page):
    examples = EXAMPLE.findall((ROOT / page).read_text())
    assert examples
    Path("examples.py").write_text("\n".join(examples))
    subprocess.run([sys.executable, "examples.py"], check=True)


@pytest.mark.parametrize("module", [velo, velo.dfr])
def test_docstring_examples_hold(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_every_public_name_has_a_docstring_and_is_in_the_manual():
    manual = (ROOT / "docs/python.md").read_text()
    for module in [velo, velo.dfr]:
        for name in module.__all__:
            assert getattr(module, name).__doc__, name
            assert re.search(rf"[`.]{name}\b", manual), name
