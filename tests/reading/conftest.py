import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes under the test's folder, and give the path."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def small_blocks(monkeypatch):
    """Blocks of a few bytes, so that small files meet every boundary."""
    for module in ("files", "decoding"):
        monkeypatch.setattr(f"topoi.reading.{module}.BATCH_BYTES", 64)
    monkeypatch.setattr("topoi.reading.decoding.HEAD_BYTES", 32)
