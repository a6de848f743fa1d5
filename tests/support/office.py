"""Workbooks in the formats that no Python library here writes, and LibreOffice to make and open others."""

import io
import shutil
import struct
import subprocess
import zipfile

from tests.support.browsing import require


def converted(path, ending):
    """The file as LibreOffice saves it. It may run any formula that it finds."""
    folder = path.parent / "converted"
    command = [
        require(shutil.which("soffice"), "LibreOffice"),
        f"-env:UserInstallation={(folder / 'profile').as_uri()}",
    ]
    command += ["--infilter=CSV:44,34,76"] * (path.suffix == ".csv")
    subprocess.run(
        [*command, "--headless", "--convert-to", ending, "--outdir", folder, path], check=True, capture_output=True
    )
    return (folder / f"{path.stem}.{ending}").read_bytes()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return buffer.getvalue()


def ods(rows_xml):
    table = f'<table:table table:name="S">{rows_xml}</table:table>'
    content = f"<office:document-content><office:spreadsheet>{table}</office:spreadsheet></office:document-content>"
    manifest = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<m/>"}
    return zipped(manifest | {"content.xml": content})


def xlsb(cells):
    """`cells` maps (row, column), in order, to a number or a text."""

    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    sheet = record(129) + record(148, bytes(16)) + record(145)
    for (row, column), value in cells.items():
        sheet += record(0, struct.pack("<I", row) + bytes(13))
        start = struct.pack("<II", column, 0)
        sheet += (
            record(6, start + text(value)) if isinstance(value, str) else record(5, start + struct.pack("<d", value))
        )
    book = (
        record(131)
        + record(143)
        + record(156, bytes(8) + text("rId1") + text("S"))
        + record(144)
        + record(157, bytes(26))
        + record(132)
    )
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    relation = f'<Relationships><Relationship Id="rId1" Type="{kinds}/%s" Target="%s"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": relation % ("officeDocument", "xl/workbook.bin"),
            "xl/workbook.bin": book,
            "xl/_rels/workbook.bin.rels": relation % ("worksheet", "worksheets/sheet1.bin"),
            "xl/worksheets/sheet1.bin": sheet + record(146) + record(130),
        }
    )
