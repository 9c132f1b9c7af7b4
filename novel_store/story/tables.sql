-- The index of a book. All of it follows from memory/deltas/ and manuscript/.
CREATE TABLE sources (name TEXT PRIMARY KEY, stamp TEXT, since INTEGER, sha256 TEXT);

CREATE INDEX sources_by_since ON sources (since);

CREATE TABLE rows (
    id INTEGER PRIMARY KEY, ref TEXT, kind TEXT, subject TEXT, key TEXT, value TEXT, object TEXT, believer TEXT,
    extra TEXT, quote TEXT, paragraph INTEGER, since INTEGER, until INTEGER, terms TEXT,
    slot TEXT, standing TEXT, topic TEXT
);
CREATE INDEX rows_by_slot ON rows (slot, until);
CREATE INDEX rows_by_since ON rows (since);
CREATE INDEX rows_by_until ON rows (until) WHERE until < 1099511627776;
CREATE INDEX rows_by_ref ON rows (ref);
CREATE INDEX rows_by_kind ON rows (kind, until);
CREATE INDEX entries ON rows (standing, until) WHERE standing IS NOT NULL;
CREATE INDEX knowers ON rows (topic, until) WHERE topic IS NOT NULL;
-- The first few rows that have each word. A word with more is too common to recall anything.
CREATE TABLE row_terms (term TEXT, row INTEGER, PRIMARY KEY (term, row)) WITHOUT ROWID;

CREATE TABLE links (entity TEXT, until INTEGER, row INTEGER, pull INTEGER);
CREATE INDEX links_by_entity ON links (entity, until, row);
CREATE INDEX links_that_pull ON links (entity, until, row, pull) WHERE pull;
CREATE INDEX links_by_row ON links (row);

-- The words by which each of an entity's rows can be recalled.
CREATE TABLE link_terms (entity TEXT, term TEXT, row INTEGER, PRIMARY KEY (entity, term, row)) WITHOUT ROWID;

-- The sentences that read each slot.
CREATE TABLE reliances (slot TEXT, since INTEGER, paragraph INTEGER, quote TEXT);
CREATE INDEX reliances_by_slot ON reliances (slot, since);

CREATE TABLE names (folded TEXT, name TEXT, entity TEXT, since INTEGER, until INTEGER, probe TEXT);
CREATE INDEX names_by_folded ON names (folded);

CREATE TABLE chapters (since INTEGER PRIMARY KEY, title TEXT, summary TEXT, habits TEXT, sha256 TEXT);
CREATE TABLE recaps (
    since INTEGER PRIMARY KEY, mark INTEGER, replaced INTEGER, arc TEXT, arc_basis INTEGER, volume TEXT, volume_basis INTEGER
);
CREATE TABLE unconfirmed (ref TEXT PRIMARY KEY, since INTEGER, item TEXT);
CREATE TABLE confirmed (ref TEXT, since INTEGER);
CREATE TABLE dismissed (complaint TEXT, since INTEGER);
CREATE INDEX dismissed_by_complaint ON dismissed (complaint);
CREATE TABLE files (shelf TEXT, folded TEXT, name TEXT, path TEXT, sha256 TEXT, since INTEGER);

-- Files that were last seen to hold no hand edit, so that they need not be read again.
CREATE TABLE clean (path TEXT PRIMARY KEY, stamp TEXT);

-- The first use of each sentence in the book.
CREATE TABLE sentences (hash INTEGER PRIMARY KEY, since INTEGER, paragraph INTEGER);
-- The terms of each piece of a chapter or an extra, and where the pieces lie in its text.
CREATE VIRTUAL TABLE pieces USING fts5 (terms, content = '', columnsize = 0, detail = none, tokenize = 'porter ascii');
CREATE TABLE layouts (number INTEGER PRIMARY KEY, layout BLOB);
-- No record keeps an extra's text, so it is kept here as it was indexed.
CREATE TABLE extras (number INTEGER PRIMARY KEY, path TEXT, stamp TEXT, follows INTEGER, text TEXT);
