import re
from pathlib import Path

import pytest

from app.settings import Feed, Settings, Signals
from regions.topology import Local

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SETTINGS = (ROOT / "docs" / "settings.md").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_every_setting_is_documented_with_its_default():
    assert [name for name in Settings.model_fields if f"`EVERFEED_{name.upper()}`" not in SETTINGS] == []
    for section, model in (("feed", Feed), ("signals", Signals), ("local", Local)):
        for name, field in model.model_fields.items():
            assert f"| `{section}.{name}` | {field.default} |".lower() in SETTINGS.lower()
