"""The run file's format. A change to a released one needs a new FORMAT_VERSION, and a step in migrations.py."""

FORMAT_VERSION = 3
APPLICATION_ID = int.from_bytes(b"LkHv")

OBSERVATIONS_VIEW = """
CREATE VIEW observations AS
SELECT d.url AS source_url,
       json_extract(o.value, '$[0]') AS raw_href,
       json_extract(o.value, '$[1]') AS resolved_url,
       json_extract(o.value, '$[2]') AS anchor,
       json_extract(o.value, '$[3]') AS context,
       json_extract(o.value, '$[4]') AS context_kind,
       json_extract(o.value, '$[5]') AS heading,
       json_extract(o.value, '$[6]') AS region,
       json_extract(o.value, '$[7]') AS internal,
       d.observed_at,
       json_extract(o.value, '$[8]') AS type,
       json_extract(o.value, '$[9]') AS element,
       json_extract(o.value, '$[10]') AS attribute,
       json_extract(o.value, '$[11]') AS rel,
       json_extract(o.value, '$[12]') AS position,
       json_extract(o.value, '$[13]') AS line,
       json_extract(o.value, '$[14]') AS syntax_rejection,
       (SELECT t.key FROM spellings s JOIN targets t ON t.id = s.target_id
        WHERE s.url IN (json_extract(o.value, '$[1]'),
                        substr(json_extract(o.value, '$[1]'), 1, instr(json_extract(o.value, '$[1]'), '#') - 1))
        ORDER BY length(s.url) DESC LIMIT 1) AS fetch_key,
       json_extract(o.value, '$[18]') AS anchor_start,
       coalesce(json_extract(o.value, '$[20]'), 0) AS ignored,
       coalesce(json_extract(o.value, '$[21]'), '[]') AS cited_by,
       json_extract(o.value, '$[22]') AS page_number
FROM documents d JOIN contents c ON c.document_id = d.id, json_each(c.occurrences) o;
"""

# The columns of `pages` that SQL cannot work out. A run file gets them when its crawl ends.
PAGE_COLUMNS = """
CREATE TABLE page_columns (
    url TEXT PRIMARY KEY,
    click_depth INTEGER,
    inlinks INTEGER,
    indexable INTEGER,
    description TEXT,
    h1 TEXT,
    bytes INTEGER,
    in_sitemap INTEGER,
    not_indexable_because TEXT,
    reached_from TEXT
);
"""

PAGES_VIEW = """
CREATE VIEW pages AS
SELECT url, depth, status, content_type,
       json_extract(facts, '$.title') AS title,
       json_extract(facts, '$.canonical_url') AS canonical_url,
       json_extract(facts, '$.encoding') AS encoding,
       CASE WHEN render_reason IS NULL THEN 'fetch' ELSE 'render' END AS method,
       render_reason, render_note, sha256, observed_at, link_count,
       click_depth, inlinks, indexable, description, h1, bytes, in_sitemap, not_indexable_because, reached_from
FROM documents LEFT JOIN page_columns USING (url) WHERE kind = 'page';
"""

# The bytes of the pages that were not parsed in full. It is never part of a run file, whose pages all are.
PAGE_BYTES = """
CREATE TABLE {}.page_bytes (
    document_id INTEGER PRIMARY KEY,
    explained INTEGER NOT NULL,
    survey BLOB,  -- until the page has its records
    original BLOB NOT NULL
)
"""

SCHEMA = f"""
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- One row for each fetch key.
CREATE TABLE targets (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    outside INTEGER NOT NULL,  -- named in full, on a folder's host but outside its path
    url TEXT NOT NULL,         -- the first spelling seen, which is the one requested
    in_scope INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    sources INTEGER NOT NULL DEFAULT 0,  -- the Source flags
    state TEXT NOT NULL,       -- found, admitted or done
    seq INTEGER,               -- its place in crawl order
    skipped TEXT,
    error TEXT,
    detail TEXT,
    status INTEGER,
    final_url TEXT,
    content_type TEXT,
    redirects TEXT NOT NULL DEFAULT '[]',
    fragment TEXT,
    challenge INTEGER NOT NULL DEFAULT 0,
    unread TEXT,
    document_id INTEGER REFERENCES documents,
    unknown TEXT,              -- why the result says nothing about the URL itself
    throttled INTEGER NOT NULL DEFAULT 0,
    accepted INTEGER NOT NULL DEFAULT 0,
    cached INTEGER NOT NULL DEFAULT 0,
    code TEXT,
    stand_in TEXT,
    near_miss TEXT,
    robots_tag TEXT,
    link_header TEXT,
    UNIQUE (key, outside)
);
CREATE INDEX waiting_targets ON targets (depth, key) WHERE state = 'found';
CREATE INDEX admitted_targets ON targets (seq) WHERE state = 'admitted';

-- One row for each way in which pages wrote a target, less the fragment.
CREATE TABLE spellings (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    outside INTEGER NOT NULL,
    shown TEXT NOT NULL,
    target_id INTEGER NOT NULL REFERENCES targets,
    UNIQUE (url, outside)
);

-- In crawl order.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,
    shown TEXT NOT NULL,
    kind TEXT NOT NULL,
    depth INTEGER NOT NULL,
    status INTEGER NOT NULL,
    content_type TEXT,
    render_reason TEXT,
    render_note TEXT,
    sha256 TEXT NOT NULL,
    observed_at TEXT NOT NULL,
    record_count INTEGER NOT NULL,
    link_count INTEGER NOT NULL,
    facts TEXT NOT NULL,
    file TEXT,  -- in a folder, its path as the user would type it
    version BLOB  -- MessagePack: the ETag and Last-Modified, and what else a later crawl must match to use it
);

-- JSON as the parser packed it, so that committing a page costs the same for ten records as for a thousand.
CREATE TABLE contents (
    document_id INTEGER PRIMARY KEY REFERENCES documents,
    fragment_ids TEXT NOT NULL,
    blocks TEXT NOT NULL,
    profile BLOB,  -- MessagePack
    occurrences TEXT NOT NULL,
    text BLOB  -- a packed `PageText`, for text directives
);

-- One row for each document and spelling in it.
CREATE TABLE edges (
    document_id INTEGER NOT NULL REFERENCES documents,
    spelling_id INTEGER NOT NULL REFERENCES spellings,
    links INTEGER NOT NULL,  -- how many of the places are `a` or `area`
    places BLOB NOT NULL     -- JSON: [index among the document's occurrences, anchor if it is a link]
);

-- What each single request gave, so that no redirect requests it again.
CREATE TABLE hops (url TEXT PRIMARY KEY, answer BLOB NOT NULL) WITHOUT ROWID;

-- What became of each page that a fetch landed on, for later URLs that land there too.
CREATE TABLE landings (key TEXT PRIMARY KEY, outcome BLOB NOT NULL) WITHOUT ROWID;

{PAGE_COLUMNS}

{PAGES_VIEW}

{OBSERVATIONS_VIEW}

CREATE VIEW destinations AS
SELECT key AS fetch_key, url, in_scope, depth, status, final_url, content_type, redirects,
       CASE WHEN state = 'done' THEN skipped ELSE 'interrupted' END AS skipped, error, detail
FROM targets;
"""
