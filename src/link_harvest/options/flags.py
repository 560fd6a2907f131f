"""Messages name flags as `crawl` has them. Other commands, and the service, know some by other names."""

import re
from collections.abc import Mapping

# Not inside a URL or a quoted value, which may hold the same letters.
_FLAG = re.compile(r"(?<![\w'/-])--[a-z]+(?:-[a-z]+)*")


def with_flags_renamed(message: str, names: Mapping[str, str]) -> str:
    return _FLAG.sub(lambda flag: names.get(flag[0], flag[0]), message)
