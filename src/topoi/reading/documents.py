"""Files that hold one document each: plain text, HTML, XML, DOCX and PDF."""

import io
import re
from collections.abc import Iterator
from contextlib import closing
from threading import Lock
from typing import Any

from topoi.reading.decoding import decoded, line_feeds
from topoi.reading.files import OLD_OFFICE, check_package, failing_as
from topoi.reading.job import ROOM, Document, Job, Unreadable

_OUR_REPORT = re.compile(rb"""<meta\s+name=["']?generator["']?\s+content=["']?topoi\b""", re.I)
DEEPEST_HTML = 50_000
LARGEST_WORD_BODY = (128 << 20) * min(ROOM, 8)
_SELF_CLOSING = "a|br|col|dd|dt|hr|img|input|li|link|meta|option|p|path|td|th|tr|wbr"
_UNSEEN = {"head", "script", "style", "template", "noscript", "svg", "iframe", "select"}
_RUN = re.compile("([\x01-\x03][ \x01-\x03]*)")
_BREAKS = {
    **dict.fromkeys(
        ["address", "article", "aside", "blockquote", "dl", "fieldset", "figure", "footer", "form",
         "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "main", "nav", "ol", "p", "pre",
         "section", "table", "ul"], "\x02"),
    **dict.fromkeys(
        ["caption", "center", "dd", "details", "div", "dt", "figcaption", "legend", "li", "summary",
         "tr"], "\x01"),
    **dict.fromkeys(["td", "th", "button"], " "),
}  # fmt: skip
_WORD_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tab stops, a text box's second copy, what was deleted or moved away, and reading aids.
_WORD_UNSEEN = {"pPr", "rPr", "Fallback", "del", "moveFrom", "rt"}
_UNSPACED = "[\u3001-\u30ff\u3400-\u9fff]"
_PLAIN_WORD = rf"{_UNSPACED}|\b[^\W\d_]+\b(?![-_.]?\d)"
LONGEST_STAMPS = 300  # characters on one page
_PDFIUM = Lock()  # the library is not thread-safe


def parse_text(data: bytes, name: str, job: Job) -> Document:
    return Document(decoded(data, name, job), {})


def parse_html(data: bytes, name: str, job: Job) -> Document:
    if _OUR_REPORT.search(data, 0, 4096):
        raise Unreadable("a topoi report")
    text, title = visible_text(decoded(data, name, job))
    return Document(text, {"title": title} if title else {})


def visible_text(html: str) -> tuple[str, str]:
    """A page's text as a browser lays it out, and its title."""
    from selectolax.lexbor import LexborHTMLParser

    if len(html) > 3 * DEEPEST_HTML:  # parsing takes time that grows with the square of the depth
        tags = re.findall(f"<(/?)(?!(?:{_SELF_CLOSING})\\b)[a-z]", html, re.IGNORECASE)
        if len(tags) - 2 * tags.count("/") > DEEPEST_HTML:
            raise Unreadable(f"it leaves more than the limit of {DEEPEST_HTML:,} HTML tags open")
    page = LexborHTMLParser(html)
    heading = page.tags("title")
    title = " ".join(heading[0].text().split()) if heading else ""
    # \x01 asks for a new line and \x02 for a new paragraph; \x03 and \x04 are kept blanks.
    parts: list[str] = []
    waiting: list[Any] = [page.root]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            parts.append(node)
        elif node.is_text_node:
            parts.append(node.text_content)
        elif (tag := node.tag) == "br":
            parts.append("\x03")
        elif not node.is_element_node or tag in _UNSEEN or _is_hidden(node.attributes):
            continue
        elif tag == "pre":
            kept = node.text().strip("\n").replace("\n", "\x03").replace(" ", "\x04")
            parts.append(f"\x02{kept}\x02")
        else:
            parts.append(_BREAKS.get(tag, ""))
            waiting += [parts[-1], *reversed(list(node.iter(include_text=True)))]
    text = "".join(parts)
    for blank in "\t\n\r\f":
        text = text.replace(blank, " ")
    while "  " in text:
        text = text.replace("  ", " ")
    pieces = _RUN.split(text)
    pieces[::2] = [words.rstrip(" ") for words in pieces[::2]]
    pieces[1::2] = map(_line_breaks, pieces[1::2])
    return "".join(pieces).replace("\x04", " ").strip(), title


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    style = attributes.get("style")
    return "hidden" in attributes or bool(style and re.search(r"display\s*:\s*none", style))


def _line_breaks(run: str) -> str:
    return "\n\n" if "\x02" in run or run.count("\x03") > 1 else "\n"


def parse_xml(data: bytes, name: str, job: Job) -> Document:
    from xml.etree import ElementTree

    text = decoded(data, name, job).lstrip()
    with failing_as("not readable XML"):
        root = ElementTree.fromstring(text)
    for element in root.iter():
        # Where a parent has no words of its own, its children are fields and not inline marks.
        if not any(t and t.strip() for t in (element.text, *(child.tail for child in element))):
            for child in element:
                child.tail = "\n"
    return Document(re.sub(r"\n\s+", "\n", "".join(root.itertext())).strip(), {})


def parse_docx(data: bytes, name: str, job: Job) -> Document:
    """The body in reading order, with its tables and text boxes, then the notes."""
    import zipfile
    from xml.etree import ElementTree

    if data.startswith(OLD_OFFICE):
        raise Unreadable("it needs a password, or is an old Word file. Save it again as DOCX")
    with failing_as("not a readable DOCX file"), zipfile.ZipFile(io.BytesIO(data)) as package:
        check_package(package, len(data))
        pattern = r"word/(document\d*|footnotes|endnotes)\.xml"
        names = sorted(part for part in package.namelist() if re.fullmatch(pattern, part))
        if sum(package.getinfo(part).file_size for part in names) > LARGEST_WORD_BODY:
            raise Unreadable(f"its XML is past the limit of {LARGEST_WORD_BODY >> 20} MB. Split it")
        roots = [ElementTree.fromstring(package.read(part)) for part in names]
        if not roots:
            raise Unreadable("not a readable DOCX file (it has no document part)")
        if any(re.search(r"(?i)^word/(embeddings/.|a\w*chunk)", p) for p in package.namelist()):
            job.skip(f"{name}: embedded files", "they are not read. Save them beside it")
        return Document("".join(text for root in roots for text in _word_text(root)).strip(), {})


def _word_text(element: Any) -> Iterator[str]:
    tag = element.tag.rpartition("}")[2]
    if tag == "t":
        yield element.text or ""
    elif tag in _WORD_MARKS:
        yield _WORD_MARKS[tag]
    elif tag == "sdt" and element.find("{*}sdtPr/{*}showingPlcHdr") is not None:
        pass  # a form's field that nobody filled in
    elif tag not in _WORD_UNSEEN:
        yield "\n" if tag == "txbxContent" else ""
        for child in element:
            yield from _word_text(child)
        if tag == "p" and not _is_joined(element):
            yield "\n"


def _is_joined(paragraph: Any) -> bool:
    """Whether its end was deleted, with changes tracked."""
    first = next(iter(paragraph), None)
    return (
        first is not None
        and first.tag.endswith("}pPr")
        and any(mark.tag.endswith("}del") for mark in first.iter())
    )


def parse_pdf(data: bytes, name: str, job: Job) -> Document:
    """Pages are parted by form feeds."""
    import pypdfium2

    pages: list[str] = []
    scans: list[int] = []
    with _PDFIUM, failing_as("not a readable PDF"), closing(_opened_pdf(data)) as pdf:
        if pdf.count_attachments():
            job.skip(f"{name}: attached files", "they are not read. Save them beside it")
        for number in range(len(pdf)):
            try:
                with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
                    text = layer.get_text_range()
                    scans += [number] * _is_scan(page, text)
                    pages.append(text)
            except pypdfium2.PdfiumError:
                pages.append("")
    blank = sum(not page.strip() for page in pages)
    if blank == len(pages):
        raise Unreadable("a PDF with no text, probably a scan. Run OCR on it")
    if scans and blank + sum(bool(pages[n].strip()) for n in scans) == len(pages):
        # A line that every page repeats, such as CONFIDENTIAL, is a stamp too.
        lines = [_unnumbered(page) for page in pages]
        if not any(lines) or (len(pages) > 1 and all(each == lines[0] for each in lines)):
            stamp = " ".join(next(filter(str.strip, pages)).split())[:60]
            raise Unreadable(
                f"a PDF with no text but stamps such as {stamp!r}, probably a scan. Run OCR on it"
            )
    if scans:
        job.skip(
            f"{name}: the pictures on {len(scans):,} of {len(pages):,} pages",
            "those pages have little or no text, and may be scans. Run OCR on it",
        )
    if blank:
        job.note("input", "PDF page with no text", name, blank)
    # PDFium marks the hyphen of a word broken over two lines, and has already joined the lines.
    text = re.sub("[\x02\ufffe]", _hyphen, line_feeds("\f".join(pages)))
    # It also takes the gaps in justified Chinese and Japanese for spaces.
    return Document(re.sub(f" (?<={_UNSPACED} )(?={_UNSPACED})", "", text), {})


def _is_scan(page: Any, text: str) -> bool:
    """Whether a page is a picture with only numbers on it, or a large one with a few words."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    if len(text) > LONGEST_STAMPS:
        return False
    boxes = [image.get_bounds() for image in page.get_objects([FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    is_large = 2 * area > page.get_width() * page.get_height()
    return bool(boxes) and (is_large or not _unnumbered(text))


def _unnumbered(text: str) -> set[str]:
    """A page's lines without their digits, and without those like "DOJ-0001" or "Page 2 of 9"."""
    return {
        re.sub(r"\d", "", line).strip()
        for line in text.splitlines()
        if len(re.findall(_PLAIN_WORD, line)) > (2 if re.search(r"\d", line) else 0)
    }


def _opened_pdf(data: bytes) -> Any:
    import pypdfium2

    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise Unreadable("it needs a password. Save a copy without one") from None
        raise


def _hyphen(mark: re.Match[str]) -> str:
    """The one in "Anglo-Saxon" belongs to the word."""
    before, after = mark.string[mark.start() - 1], mark.string[mark.end() : mark.end() + 1]
    return "-" if before.islower() and after.isupper() else ""
