"""Reads the records of WARC archives."""

from link_harvest.retrieve import decompression

HEAD_BYTES = 4096


def starts_an_archive(head: bytes) -> bool:
    if head.startswith(decompression.GZIP_MAGIC):
        try:
            head = decompression.decompress(head, "gzip", 16, head_only=True)
        except decompression.BrokenCompressionError:
            return False
    return head.startswith((b"WARC/1.", b"WARC/0."))


def has_archive_extension(name: str) -> bool:
    return name.lower().endswith((".warc", ".warc.gz"))
