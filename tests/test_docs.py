import re
import runpy
from pathlib import Path

import pytest

import boltzscape as bs

ROOT = Path(__file__).parent.parent
PAGES = [
    *ROOT.glob("*.md"),
    *(p for d in ("docs", "figures", "config") for p in (ROOT / d).glob("*.md")),
]


def test_the_api_reference_is_current():
    made = runpy.run_path(str(ROOT / "docs/make_api.py"))
    assert made["page"]() == made["PAGE"].read_text(encoding="utf-8"), "run docs/make_api.py"
    assert all(getattr(bs, name).__doc__ for name in bs.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_model_pages_example_runs():
    (code,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/model.md").read_text("utf-8"), re.DOTALL
    )
    names = {}
    exec(code, names)
    assert names["found"].machine.J.shape == (10, 2)


def test_the_citation_has_this_version():
    assert f"version: {bs.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
