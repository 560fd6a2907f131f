"""Sets the limits that keep one bad page or server from costing the run. docs/limits.md explains each."""

MAX_PAGE_BYTES = 50 * 1024 * 1024
MAX_PAGE_LINKS = 500_000
MAX_NESTING = 512
MAX_CONTEXT_CHARS = 500
MAX_REDIRECTS = 20
MAX_URL_CHARS = 8192
MAX_SEGMENT_REPEATS = 8
MAX_HEAD_BYTES = 256 * 1024  # a response's status line and headers, as in Chromium
MAX_ROBOTS_BYTES = 500 * 1024
MAX_RETRY_AFTER_SECONDS = 60
MAX_RENDER_SAMPLES = 10
WHOLE_SITE_PAGES = 100_000
MAX_RST_CHARS = 2_000_000
MAX_MARKDOWN_TOKENS = 1_000_000
