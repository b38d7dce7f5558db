import json

import pytest

from superlevel.formats.models import raw


@pytest.fixture(params=["directly", "in bulk"])
def file(tmp_path, request, monkeypatch):
    """Writes a file. Every test that reads one does so in both of the ways that there are."""
    if request.param == "in bulk":
        monkeypatch.setattr(raw, "_SMALL", 0)

    def write(name, content):
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return write
