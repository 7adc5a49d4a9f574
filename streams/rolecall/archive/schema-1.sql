-- Version 1 of the archive, as docs/archive.md describes it. A later version is a new file that alters this one.

CREATE TABLE conversations (
    number INTEGER PRIMARY KEY,  -- see row_ids.py
    conversation_id TEXT NOT NULL UNIQUE,
    channel TEXT NOT NULL,
    revision INTEGER NOT NULL,
    title TEXT,
    programme TEXT COLLATE NOCASE,
    date TEXT,
    source TEXT,
    genre TEXT NOT NULL,
    language TEXT NOT NULL,
    leader TEXT,
    utterances INTEGER NOT NULL,
    words INTEGER NOT NULL
);
CREATE INDEX conversations_by_programme ON conversations (programme);
CREATE INDEX conversations_by_channel ON conversations (channel);

-- The words by which a list of conversations is narrowed: those of the id, title, source and names, folded.
CREATE TABLE conversation_words (
    number INTEGER PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    words TEXT NOT NULL
);

CREATE TABLE speakers (
    conversation_id TEXT NOT NULL REFERENCES conversations (conversation_id) ON DELETE CASCADE,
    speaker TEXT NOT NULL,
    name TEXT,
    title TEXT,
    role TEXT NOT NULL,
    confidence REAL NOT NULL,
    talk_time REAL NOT NULL,
    times_estimated INTEGER NOT NULL,
    words INTEGER NOT NULL,
    turns INTEGER NOT NULL,
    first_seq INTEGER,
    person TEXT,
    found_person TEXT,  -- who the name alone says that it is, before any joining or parting
    plain_name TEXT,  -- that person's name without a title
    folded_name TEXT,  -- this speaker's name without a title, case or accents
    PRIMARY KEY (conversation_id, speaker)
) WITHOUT ROWID;
CREATE INDEX speakers_by_person ON speakers (person, role, talk_time, plain_name, found_person, folded_name)
    WHERE person IS NOT NULL;

CREATE TABLE topics (
    conversation_id TEXT NOT NULL REFERENCES conversations (conversation_id) ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    start REAL,
    "end" REAL,
    times_estimated INTEGER NOT NULL,
    speaker TEXT,
    title TEXT,
    keywords TEXT NOT NULL,
    PRIMARY KEY (conversation_id, seq)
) WITHOUT ROWID;

CREATE TABLE speech (
    id INTEGER PRIMARY KEY,  -- the conversation's number, and then 18 bits for the utterance's position
    seq INTEGER NOT NULL,
    speaker TEXT,
    merged_label TEXT,  -- the label that the source gave, where that was merged into `speaker`
    start REAL,
    "end" REAL,
    opens TEXT,
    topic_seq INTEGER,
    advert INTEGER NOT NULL,
    text TEXT NOT NULL,
    index_text TEXT  -- what is indexed, where that differs from `text`
);
CREATE VIEW speech_to_index AS SELECT id, coalesce(index_text, text) AS text FROM speech;
CREATE VIRTUAL TABLE speech_index USING fts5 (
    text, content = speech_to_index, content_rowid = id, columnsize = 0,
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);
-- Merging segments less often makes filling a tenth faster, and searches do not notice.
INSERT INTO speech_index (speech_index, rank) VALUES ('automerge', 16);

CREATE VIEW utterances AS
SELECT c.conversation_id, u.seq, u.start, u."end", u.speaker, s.name, s.role, s.person, t.title AS topic, u.topic_seq,
    u.advert, u.text, u.id
FROM speech u
JOIN conversations c ON c.number = u.id >> 18 AND u.id BETWEEN c.number << 18 AND (c.number << 18) + 262143
LEFT JOIN speakers s ON s.conversation_id = c.conversation_id AND s.speaker = u.speaker
LEFT JOIN topics t ON t.conversation_id = c.conversation_id AND t.seq = u.topic_seq;

CREATE VIEW people AS
SELECT person,
    (SELECT plain_name FROM speakers WHERE person = s.person
     GROUP BY plain_name ORDER BY max(found_person = person) DESC, count(*) DESC, length(plain_name) DESC, plain_name
     LIMIT 1) AS name,
    count(DISTINCT conversation_id) AS conversations, sum(talk_time) AS talk_time
FROM speakers s WHERE person IS NOT NULL GROUP BY person;

-- What it takes to show a conversation whole, to label it again, and to know it when it is added again.
CREATE TABLE analyses (
    conversation_id TEXT PRIMARY KEY REFERENCES conversations (conversation_id) ON DELETE CASCADE,
    added_revision INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    file_digest TEXT,  -- of the file's path, by which it is known after an edit
    content_digest TEXT,  -- of the file's content, by which it is known under another name
    statements TEXT NOT NULL,
    labels TEXT NOT NULL
);
CREATE INDEX analyses_by_file ON analyses (file_digest) WHERE file_digest IS NOT NULL;
CREATE INDEX analyses_by_content ON analyses (content_digest) WHERE content_digest IS NOT NULL;

CREATE TABLE corrections (
    number INTEGER PRIMARY KEY,
    conversation_id TEXT NOT NULL,
    from_labels_file INTEGER NOT NULL,
    event TEXT NOT NULL
);
CREATE INDEX corrections_by_conversation ON corrections (conversation_id);

-- The joinings and partings of users. An empty cell fits anything. Of the rules that fit, the highest number wins.
CREATE TABLE person_rules (
    number INTEGER PRIMARY KEY,
    found_person TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    programme TEXT NOT NULL COLLATE NOCASE,
    conversation_id TEXT NOT NULL,
    speaker TEXT NOT NULL,
    person TEXT NOT NULL
);
CREATE INDEX person_rules_by_found_person ON person_rules (found_person);

CREATE TABLE erased (id_digest TEXT PRIMARY KEY) WITHOUT ROWID;
