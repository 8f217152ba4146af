"""Small files of each format, built here so that none is kept as a binary."""

import io
import zipfile
from email.message import EmailMessage

import xlsxwriter


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def pdf(*pages, picture=0):
    """A page of None is blank, as a scan's is to a reader of text. `picture` is its width."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for text in pages:
        content = f"BT /F1 12 Tf 20 700 Td ({text}) Tj ET" if text else "0 0 9 9 re f"
        if picture:
            image = "BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI"
            content = f"q {picture} 0 0 {picture} 0 0 cm {image} Q {content}"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def docx(body, footnotes=""):
    spaces = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
            "word/footnotes.xml": f"<w:footnotes {spaces}>{footnotes}</w:footnotes>",
        }
    )


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def workbook(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(
        buffer, {"default_date_format": "dd/mm/yy", "in_memory": True}
    ) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


def message(subject="Plans", body="We meet on Monday."):
    mail = EmailMessage()
    mail["From"], mail["To"] = "Café <cafe@example.org>", "a@example.org, b@example.org"
    mail["Subject"], mail["Date"] = subject, "Wed, 15 Jan 2020 23:30:00 -0800"
    mail.set_content(body, charset="iso-8859-1", cte="quoted-printable")
    return mail


def load_file(*rows):
    return "".join("\x14".join(f"þ{cell}þ" for cell in row) + "\r\n" for row in rows)


def skips(collection):
    return {note.example: note.what for note in collection.notes if note.kind == "skipped"}


def texts(collection):
    return collection.texts.take(slice(None)).to_list()
