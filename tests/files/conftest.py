import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text, in which `|` ends a line, or bytes; and give the path."""

    def save(contents, name="patterns.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        text = isinstance(contents, str)
        path.write_bytes(contents.replace("|", "\n").encode() if text else contents)
        return path

    return save
