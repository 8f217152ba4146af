"""The HTML around the data: our script and style, the chart library, and the page's policy."""

import base64
import hashlib
import html
import re
from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files

import platformdirs

from topoi.errors import TopoiError
from topoi.files import replacing

GENERATOR = '<meta name="generator" content="topoi">'

_STYLES = ("base.css", "topics.css", "reading.css")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.M)


def frame(title: str) -> tuple[bytes, bytes]:
    """What comes before the parts of data, and what comes after."""
    scripts = [_chart_library(), _own_script()]
    hashes = (base64.b64encode(hashlib.sha256(each.encode()).digest()).decode() for each in scripts)
    allowed = " ".join(f"'sha256-{each}'" for each in hashes)
    policy = (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    before = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
{GENERATOR}
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(title)}</title>
<link rel="icon" href="data:,">
<style>{"".join(map(_asset, _STYLES))}</style>
</head>
<body>
<header></header>
<main tabindex="-1"><p class="absent">Opening… This page needs JavaScript.</p></main>
<footer></footer>
"""
    after = "".join(f'<script type="module">{each}</script>\n' for each in scripts)
    return before.encode(errors="replace"), f"{after}</body>\n</html>\n".encode()


def _asset(name: str) -> str:
    return files("topoi.reporting").joinpath("assets", name).read_text("utf-8")


def _own_script() -> str:
    """Our modules as one, each after those that it imports: a lone file can import nothing."""
    sources: dict[str, str] = {}

    def add(name: str) -> None:
        source = _asset(name)
        for needed in _IMPORT.findall(source):
            if needed not in sources:
                add(needed)
        sources[name] = re.sub(r"^export ", "", _IMPORT.sub("", source), flags=re.M)

    add("main.js")
    return "\n".join(sources.values())


def _chart_library() -> str:
    """Vega and Vega-Lite, from vl-convert. Bundling them is slow, so the result is cached."""
    cached = platformdirs.user_cache_path("topoi") / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return cached.read_text("utf-8")
    import vl_convert

    # A browser hashes a script after it has made its line ends plain.
    library = vl_convert.javascript_bundle().replace("\r\n", "\n")  # type: ignore[call-arg]
    with suppress(OSError, TopoiError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as file:
            file.write(library.encode())
    return library
