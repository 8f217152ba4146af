"""Messages and mailboxes."""

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.parser import BytesFeedParser
from email.utils import parsedate_to_datetime
from itertools import chain

from topoi.reading.decoding import decoded, line_feeds
from topoi.reading.documents import parse_docx, parse_pdf, visible_text
from topoi.reading.files import LARGEST, File, failing_as
from topoi.reading.formats import why_not_attached
from topoi.reading.job import BATCH_BYTES, Document, Job, Piece, Unreadable, check_length

_FIELDS = {"sender": "from", "to": "to", "cc": "cc", "bcc": "bcc", "subject": "subject"}
# A body line may begin with "From " too, so a time or a usual header has to follow.
_ENVELOPE = re.compile(
    rb"\nFrom (?:[^\n]{0,300}\d:\d\d[^\n]{0,60}\n(?=>?[\w-]{1,80}:[ \t\r\n])"
    rb"|[^\n]{0,300}\n(?=(?i:from|return-path|received|date|message-id|x-[\w-]{1,80}): ))"
)
_ENVELOPE_BYTES = 1000  # more than it can match and look ahead
_DOCX = "vnd.openxmlformats-officedocument.wordprocessingml.document"
_PARSERS = {"pdf": parse_pdf, "x-pdf": parse_pdf, "docx": parse_docx, _DOCX: parse_docx}
_WESTERN = ("iso-8859-1", "windows-1252")
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W\d_]+")
_STUB_WORDS = 80  # distinct ones, in the longest "View this email in your browser"
_SIGNATURES = ("pgp-signature", "pkcs7-signature", "x-pkcs7-signature")


def split_mailbox(file: File, job: Job) -> Iterator[Piece]:
    """Bytes are not decoded here, because each message has an encoding of its own."""
    held, count = bytearray(b"\n"), 0
    for block in chain(file.blocks(), [b"\nFrom -\nFrom: "]):
        block = block if b"\n" in block else block.replace(b"\r", b"\n")
        unsearched = bytes(held[-_ENVELOPE_BYTES:]) + block.removeprefix(b"\xef\xbb\xbf")
        held[-_ENVELOPE_BYTES:], *messages = _ENVELOPE.split(unsearched)
        if len(held) > LARGEST["eml"]:
            raise Unreadable(f"it has a message past the limit of {LARGEST['eml'] >> 20} MB")
        if messages:
            messages, held = [bytes(held), *messages[:-1]], bytearray(messages[-1])
        for message in filter(bytes.strip, messages):
            unescaped = re.sub(rb"\n>(>*From )", rb"\n\1", message)
            yield Piece(f"{file.name}#{count}", "eml", unescaped, file.name)
            count += 1


def parse_message(data: bytes, name: str, job: Job) -> Document:
    """The subject, the body and the readable attachments; the other headers become fields."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = decoded(data, name, job).encode()
    attachments: list[str] = []
    with failing_as("not a readable message"):
        message = _message(data.removeprefix(b"\xef\xbb\xbf").lstrip())
        fields = {field: _header(message, header, name, job) for field, header in _FIELDS.items()}
        parts = [fields["subject"] or "", *_texts(message, attachments, name, job)]
        fields["date"] = _header(message, "date", name, job)
        fields["message_id"] = _header(message, "message-id", name, job)
    with suppress(ValueError, TypeError, OverflowError):
        fields["date"] = parsedate_to_datetime(fields["date"] or "").isoformat(" ")
    fields["attachments"] = ", ".join(attachments) or None
    text = "\n\n".join(line_feeds(part).lstrip("\n").rstrip() for part in parts if part.strip())
    return Document(text, fields)


def _message(data: bytes) -> Message:
    # The default policy parses every header that it touches, at five times the cost.
    parser = BytesFeedParser()
    for start in range(0, len(data), BATCH_BYTES):  # what it is fed takes four bytes a character
        parser.feed(data[start : start + BATCH_BYTES])
    return parser.close()


def _header(message: Message, header: str, name: str, job: Job) -> str | None:
    values = (
        _unfolded(value, name, job) for key, value in message.raw_items() if key.lower() == header
    )
    return ", ".join(filter(None, values)) or None


def _unfolded(value: str, name: str, job: Job) -> str:
    if not value.isascii():
        value = _text(value.encode("utf-8", "surrogateescape"), None, name, job)

    def words(run: re.Match[str]) -> str:
        try:
            return "".join(
                _text(data, charset, name, job) for data, charset in decode_header(run[0])
            )
        except (MessageError, binascii.Error, AttributeError, TypeError):
            return run[0]

    word = r"=\?[^? ]{1,40}\?[bqBQ]\?[^?]{0,2000}\?="
    return re.sub(f"{word}(?: ?{word})*", words, " ".join(value.split()))


def _text(data: bytes, charset: str | None, name: str, job: Job) -> str:
    """In the charset that the message states, unless that is missing or wrong."""
    # Mail programs say Latin-1 when they mean its Windows superset, or UTF-8.
    for stated in ["utf-8", "cp1252"] if charset in _WESTERN else filter(None, [charset]):
        with suppress(LookupError, ValueError):
            return data.decode(stated)
    try:
        return decoded(data, name, job)
    except Unreadable:
        job.note("guess", "bytes that are not text replaced", name)
        return data.decode("utf-8", "replace")


def _texts(part: Message, attachments: list[str], name: str, job: Job) -> Iterator[str]:
    kind, subtype = part.get_content_maintype(), part.get_content_subtype()
    if part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        if subtype == "alternative":
            yield from _fullest(children, attachments, name, job)
            return
        for child in children:
            yield (_header(child, "subject", name, job) or "") if kind == "message" else ""
            yield from _texts(child, attachments, name, job)
        return
    filename = _unfolded(part.get_filename() or "", name, job)
    attachments.extend([filename] if filename else [])
    if transfer := part["content-transfer-encoding"]:  # the library knows no spaces after it
        part.replace_header("content-transfer-encoding", str(transfer).strip())
    data = part.get_payload(decode=True)
    is_text = kind in ("text", "multipart") or filename.lower().endswith((".txt", ".md", ".csv"))
    # Many programs send every file as application/octet-stream, so its name comes first.
    parser = _PARSERS.get(filename.lower().rpartition(".")[2]) or _PARSERS.get(subtype)
    shown = f"{name}: {filename or part.get_content_type()}"
    if parser and isinstance(data, bytes):
        try:
            yield parser(data, shown, job).text
        except Unreadable as error:
            job.skip(shown, str(error))
    elif is_text and isinstance(data, bytes) and subtype != "rtf":
        check_length(len(data))
        text = _text(data, part.get_content_charset(), name, job)
        yield visible_text(text)[0] if subtype == "html" else text
    elif subtype not in _SIGNATURES:
        job.skip(shown, why_not_attached(filename, part.get_content_type()))


def _fullest(versions: list[Message], attachments: list[str], name: str, job: Job) -> list[str]:
    """The plain version of a body, unless it lacks what the formatted one says."""
    kept: list[str] = []
    for version in sorted(versions, key=lambda each: each.get_content_type() != "text/plain"):
        if not "".join(kept).strip():
            kept = list(_texts(version, attachments, name, job))
        elif version.is_multipart() or version.get_content_subtype() == "html":
            try:
                other = list(_texts(version, attachments, name, job))
            except Unreadable as error:
                job.skip(f"{name}: its HTML version", str(error))
                continue
            ours, theirs = _words(kept), _words(other)
            # Versions differ a little, but one with parts may also hold a short attachment.
            if len(theirs - ours) <= (0 if version.is_multipart() else len(theirs) / 10):
                continue
            if len(theirs) > len(ours) or 2 * len(ours & theirs) > len(ours):
                kept = other
            elif len(ours) <= _STUB_WORDS or version.is_multipart():  # either may be the message
                kept += other
    return kept


def _words(texts: list[str]) -> set[str]:
    return set(_WORD.findall(re.sub(r"(?:https?|mailto|cid):[!-~]+", "", " ".join(texts).lower())))
