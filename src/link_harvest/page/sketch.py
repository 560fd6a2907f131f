"""Sketches a text as hashes of its word shingles, so that two texts can be compared without keeping either.

The hashes are stored in run files, so the words, the shingles and the hash must stay as they are.
"""

import struct
from zlib import crc32

from link_harvest.patterns import lazy_pattern

# A longer text keeps its smallest hashes. Those are a random sample, and every text draws the same one.
SKETCH_SIZE = 512

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words, so each character counts as one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = lazy_pattern(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_ASCII_WORDS = bytes(byte if chr(byte).isalnum() else 32 for byte in range(256))


def words_of(text: str) -> list[bytes]:
    """Splits a text into words, without case or punctuation, which a new typesetter may change."""
    if text.isascii():
        return text.lower().encode().translate(_ASCII_WORDS).split()
    return " ".join(_WORD.findall(text.casefold())).encode().split()


def sketch_of(words: list[bytes]) -> bytes:
    """Returns the smallest hashes of every four consecutive words. A shorter text is one shingle."""
    shingles = zip(words, words[1:], words[2:], words[3:], strict=False) if len(words) > 3 else filter(None, [words])
    hashes = sorted(set(map(crc32, map(b" ".join, shingles))))[:SKETCH_SIZE]
    return struct.pack(f"<{len(hashes)}I", *hashes)


def hashes_of(sketch: bytes) -> tuple[int, ...]:
    """Returns a sketch's hashes, smallest first."""
    return struct.unpack_from(f"<{len(sketch) // 4}I", sketch)
