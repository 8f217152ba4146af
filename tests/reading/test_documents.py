from datetime import date

import pytest
from reading.samples import docx, message, paragraph, pdf, skips, texts

from topoi import TopoiError, read
from topoi.reading.sources import collect

FRENCH = "Le café était très animé ce matin-là.\nPrès de l'église, on déjeunait déjà.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
def test_text_in_any_encoding(save, encoding):
    assert texts(collect(save("a.txt", FRENCH.replace("\n", "\r\n"), encoding))) == [FRENCH]


def test_a_long_book_with_few_accents(save):
    book = "It was a dark night, and the rain fell.\n" * 8000 + "They met at the café, tête-à-tête."
    assert texts(collect(save("a.txt", book, "latin-1"))) == [book]


def test_html_gives_what_a_browser_shows(save):
    page = (
        "<title>T</title><style>p{}</style><h1>Head</h1><p>un<b>broken</b>\n &amp; one<br>two"
        "<script>x()</script><!-- no --><div style='display: none'>no</div>"
        "<ul><li>a<li>b</ul><table><tr><td>c<td>d</table><pre>e\n  f</pre>"
    )
    assert read(save("a.html", page)).rows() == [
        ("a.html", "Head\n\nunbroken & one\ntwo\n\na\nb\n\nc d\n\ne\n  f", "T")
    ]


def test_xml_parts_fields_but_not_inline_marks(save):
    assert texts(collect(save("a.xml", "<d><t>One</t><p>un<i>broken</i></p></d>"))) == [
        "One\nunbroken"
    ]


def test_docx_has_its_tables_insertions_and_footnotes(save):
    body = (
        f"{paragraph('First')}<w:tbl><w:tr><w:tc>{paragraph('Cell')}</w:tc></w:tr></w:tbl>"
        "<w:p><w:del><w:r><w:delText>old</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>new</w:t><w:tab/><w:t>end</w:t></w:r></w:ins></w:p>"
    )
    path = save("a.docx", docx(body, paragraph("Note")))
    assert texts(collect(path)) == ["First\nCell\nnew\tend\nNote"]


def test_pdf_pages_are_parted_by_form_feeds(save):
    assert texts(collect(save("a.pdf", pdf("One", None, "Three")))) == ["One\f\fThree"]


def test_attached_documents_are_read(save):
    mail = message("Terms", "Attached.")
    mail.add_attachment(pdf("First draft"), maintype="application", subtype="pdf")
    unnamed = {"maintype": "application", "subtype": "octet-stream"}
    mail.add_attachment(docx(paragraph("Second draft")), filename="B.DOCX", **unnamed)
    mail.add_attachment(b"%PDF-1.4 torn", filename="c.pdf", **unnamed)
    found = collect(save("a.eml", bytes(mail)))
    assert texts(found) == ["Terms\n\nAttached.\n\nFirst draft\n\nSecond draft"]
    assert "not a readable PDF" in skips(found)["a.eml: c.pdf"]


def test_a_message_with_parts(save):
    mail = message("Crème brûlée", "Déjà vu.")
    mail.add_alternative("<p>Déjà vu.</p>", subtype="html")
    mail.add_attachment("Attached 笔记", filename="notes.txt", cte="base64")
    mail.add_attachment(b"\x89PNG", maintype="image", subtype="png", filename="photo.png")
    mail.add_attachment(message("Older", "Forwarded words."))
    found = collect(save("a.eml", bytes(mail)))
    assert texts(found) == [
        "Crème brûlée\n\nDéjà vu.\n\nAttached 笔记\n\nOlder\n\nForwarded words."
    ]
    assert found.table.select("sender", "to", "date", "attachments").row(0) == (
        "Café <cafe@example.org>",
        "a@example.org, b@example.org",
        date(2020, 1, 15),
        "notes.txt, photo.png",
    )
    assert list(skips(found)) == ["a.eml: photo.png"]


def test_a_message_in_html_with_a_wrong_charset(save):
    head = "Subject: Hi\nContent-Type: text/html; charset=unknown-8bit\n\n"
    assert texts(collect(save("a.eml", head + "<p>très</p><p>bon"))) == ["Hi\n\ntrès\n\nbon"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_mailbox_is_cut_only_at_envelopes(save, small_blocks, ending):
    body = "From the manual\nhttps://example.org\n\n>From here on\n"
    one = "From a at b  Tue Jan  2 23:56:34 2018\nFrom: a\nSubject: S{}\n\n" + body + "\n"
    path = save("Inbox", "".join(one.format(n) for n in range(40)).replace("\n", ending))
    expected = [f"S{n}\n\n{body.replace('>', '').strip()}" for n in range(40)]
    assert texts(collect(path)) == expected


def test_html_nested_past_the_limit_is_refused(save):
    with pytest.raises(TopoiError, match="tags open"):
        collect(save("a.html", "<div>" * 60_000))
