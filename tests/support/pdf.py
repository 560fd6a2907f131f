"""Writes small PDF files, line by line."""

from dataclasses import dataclass

CHARACTER = 0.6  # the width of each character of Courier, in font sizes


@dataclass
class Text:
    """A line in Courier. `links` maps a part of it to a URL, or to the bytes of an action."""

    text: str
    x: float = 72
    y: float | None = None  # default: the next line
    size: float = 10
    links: dict | None = None
    bold: bool = False


IMAGE = b"q 100 0 0 100 72 600 cm BI /W 1 /H 1 /CS /G /BPC 8 ID \0 EI Q"


def pdf(*pages, trailer="", catalog=""):
    """Each page is a list of `Text`s, strings for plain lines, and bytes for raw content."""
    fonts = " ".join(
        f"/F{number} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>"
        for number, name in enumerate(("Courier", "Courier-Bold"))
    )
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog}>>".encode(),
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>".encode(),
    ]
    for page in pages:
        content, annotations = _page(page)
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << {fonts} >> >> "
            f"/Contents {len(objects) + 2} 0 R /Annots [{annotations}] >>".encode()
        )
        objects.append(b"<< /Length %d >>\nstream\n%s\nendstream" % (len(content), content))
    data, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = f"trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(data)}\n%%EOF\n"
    return data + b"xref\n0 %d\n" % size + table + end.encode()


def _page(items):
    content, annotations, y = [], [], 712
    for item in items:
        if isinstance(item, bytes):
            content.append(item)
            continue
        line = Text(item) if isinstance(item, str) else item
        y = y - 12 if line.y is None else line.y
        content.append(f"BT /F{line.bold:d} {line.size} Tf {line.x} {y} Td <{line.text.encode().hex()}> Tj ET".encode())
        for part, url in (line.links or {}).items():
            left = line.x + line.text.index(part) * CHARACTER * line.size
            box = f"{left} {y - 2} {left + (len(part) or 5) * CHARACTER * line.size} {y + line.size - 1}"
            action = url.decode() if isinstance(url, bytes) else f"/S /URI /URI <{url.encode().hex()}>"
            annotations.append(f"<< /Subtype /Link /Rect [{box}] /A << {action} >> >>")
    return b"\n".join(content), " ".join(annotations)
